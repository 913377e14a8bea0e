import json
from functools import cache

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_models.tokenization.splitting import WordSplitter
from spacy_nnlp.splitting import make_doc, splitting_rules

FRAGMENTS = """don't can't a.m. U.S. e.g. z.B. l'eau aujourd'hui peut-être -t-il Dr. 10km 3.5 $ %
( ) " ' . , ... - -- / :) :-( <3 ; ! ? http://a.org/b?c=d me@x.org Word word ALL 's İ'de ° C"""
PIECES = [*FRAGMENTS.split(), *[" "] * 12, "\n", "  ", "\t", "\xa0"]


blank = cache(spacy.blank)


@cache
def tokenizers(lang):
    theirs = blank(lang).tokenizer
    return theirs, WordSplitter(json.loads(json.dumps(splitting_rules(theirs))))


@pytest.mark.parametrize("lang", ["en", "de", "fr", "tr", "es", "xx"])
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_saved_rules_split_as_spacy_does(lang, text):
    theirs, ours = tokenizers(lang)
    assert ours.spans(text) == [(t.idx, t.idx + len(t)) for t in theirs(text) if not t.is_space]


@pytest.mark.parametrize("lang", ["en", "fr", "xx"])
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 2, 40, 270])), max_size=5))
def test_long_runs_split_as_spacy_does(lang, runs):
    text, nlp = "".join(piece * min(n, 270 // len(piece)) for piece, n in runs), blank(lang)
    ours, theirs = make_doc(nlp, text), nlp.make_doc(text)
    assert [(t.text, t.whitespace_) for t in ours] == [(t.text, t.whitespace_) for t in theirs]
    assert make_doc(blank("en"), f"can't {text}")[1].norm_ == "not"


@pytest.mark.parametrize("run", ["=", "(", "'s", "a:", ".", "😀"])
def test_a_long_run_is_searched_in_linear_time(run):
    splitter, searched = WordSplitter(splitting_rules(blank("en").tokenizer)), []

    def counting(search):
        return lambda text: searched.append(len(text)) or search(text)

    for name in ("_prefix", "_suffix", "_is_url"):
        setattr(splitter, name, counting(getattr(splitter, name)))
    text = "a" + run * 20_000
    assert "".join(splitter.split_chunk(text)) == text
    assert sum(searched) < 100 * len(text)


def test_a_tokenizer_that_runs_code_has_no_rules():
    tokenizer = spacy.blank("en").tokenizer
    tokenizer.token_match = lambda text: None
    assert splitting_rules(tokenizer) is None
    assert splitting_rules(spacy.blank("zh").tokenizer) is None
