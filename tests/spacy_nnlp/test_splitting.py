import json
from functools import cache

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_models.tokenization import WordSplitter
from spacy_nnlp.splitting import splitting_rules

FRAGMENTS = """don't can't a.m. U.S. e.g. z.B. l'eau aujourd'hui peut-être -t-il Dr. 10km 3.5 $ %
( ) " ' . , ... - -- / :) :-( <3 ; ! ? http://a.org/b?c=d me@x.org Word word ALL 's İ'de ° C"""
PIECES = [*FRAGMENTS.split(), *[" "] * 12, "\n", "  ", "\t", "\xa0"]


@cache
def tokenizers(lang):
    theirs = spacy.blank(lang).tokenizer
    return theirs, WordSplitter(json.loads(json.dumps(splitting_rules(theirs))))


@pytest.mark.parametrize("lang", ["en", "de", "fr", "tr", "es", "xx"])
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_saved_rules_split_as_spacy_does(lang, text):
    theirs, ours = tokenizers(lang)
    assert ours.spans(text) == [(t.idx, t.idx + len(t)) for t in theirs(text) if not t.is_space]


def test_a_tokenizer_that_runs_code_has_no_rules():
    tokenizer = spacy.blank("en").tokenizer
    tokenizer.token_match = lambda text: None
    assert splitting_rules(tokenizer) is None
    assert splitting_rules(spacy.blank("zh").tokenizer) is None
