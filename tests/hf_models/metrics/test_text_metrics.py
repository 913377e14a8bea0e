import importlib
import itertools
import sys
from types import SimpleNamespace

import evaluate
import jiwer
import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer, SnowballStemmer
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from transformers import EvalPrediction

from hf_models import Bpe, InputError, metrics
from hf_models.metrics.comparison.resampling import intervals, paired_p_values
from hf_models.metrics.comparison.stems import _SNOWBALL, stemmer_for

NAMES = ["bleu", "chrf", "rouge", "wer", "meteor"]
WORDS = ["the", "The", "cat", "cats", "running", "runs", "a", "big", "large", "3.5", "1-2", "it's"]
SIGNS = [" ", " ", " ", "  ", ".", ",", "\t", "\n", "-\n", "&amp;", "(", "\u2028", "\xa0"]
segment = st.lists(st.sampled_from([f"{word} " for word in WORDS] + WORDS + SIGNS), max_size=12)
segment = segment.map("".join)
corpora = st.lists(st.tuples(segment, st.lists(segment, min_size=1, max_size=3)), min_size=1)
MODULES = {name: metrics.load(name) for name in NAMES}


def compute(name, corpus, **options):
    predictions, references = zip(*corpus, strict=True)
    return MODULES[name].compute(predictions=predictions, references=references, **options)


def in_sacrebleu(metric, corpus):
    predictions, references = zip(*corpus, strict=True)
    score = metric.corpus_score(predictions, list(itertools.zip_longest(*references)))
    return score, str(metric.get_signature())


class Thesaurus:
    """Stands in for WordNet."""

    def __init__(self, *group):
        self.group = group

    def ensure_loaded(self):
        if not self.group:
            raise LookupError

    def synsets(self, word):
        lemmas = [SimpleNamespace(name=name.__str__) for name in self.group]
        return [SimpleNamespace(lemmas=lambda: lemmas)] if word in self.group else []


@given(corpora, st.booleans(), st.sampled_from(["13a", "intl", "char", "zh", "none"]))
def test_bleu_equals_sacrebleu(corpus, lowercase, tokenize):
    ours = compute("bleu", corpus, lowercase=lowercase, tokenize=tokenize)
    theirs, signature = in_sacrebleu(sacrebleu.BLEU(lowercase, tokenize=tokenize), corpus)
    assert ours.pop("signature") == signature
    assert ours == {name: getattr(theirs, name) for name in ours}


@given(corpora, st.sampled_from([1, 2]), st.sampled_from([0, 2]), st.booleans(), st.booleans())
def test_chrf_equals_sacrebleu(corpus, beta, word_order, lowercase, whitespace):
    options = {"word_order": word_order, "lowercase": lowercase, "whitespace": whitespace}
    ours = compute("chrf", corpus, beta=beta, **options)
    theirs, signature = in_sacrebleu(sacrebleu.CHRF(beta=beta, **options), corpus)
    assert (ours["score"], ours["signature"]) == (theirs.score, signature)
    assert ours["chrf3"] == in_sacrebleu(sacrebleu.CHRF(beta=3, **options), corpus)[0].score


@given(corpora, st.booleans())
def test_rouge_equals_rouge_score(corpus, use_stemmer):
    ours = compute("rouge", corpus, use_stemmer=use_stemmer, max_order=3)
    peer = RougeScorer(["rouge1", "rouge2", "rouge3", "rougeL"], use_stemmer)
    theirs = [peer.score_multi(references, prediction) for prediction, references in corpus]
    for name in peer.rouge_types:
        found = [ours[f"{name}_precision"], ours[f"{name}_recall"], ours[name]]
        assert found == pytest.approx(100 * np.mean([one[name] for one in theirs], axis=0))


@pytest.mark.parametrize(
    ("prediction", "reference", "score"),
    [
        ("Η γάτα κοιμάται.", "Η γάτα κοιμάται.", 100),
        ("Η γάτα τρώει", "η γάτα κοιμάται", 200 / 3),
        ("बिल्ली सोती है", "बिल्ली खाती है", 200 / 3),
        ("猫在睡觉", "猫在吃饭", 50),
        ("cafe\u0301", "café", 100),
    ],
)
def test_rouge_reads_any_script(prediction, reference, score):
    assert compute("rouge", [(prediction, reference)])["score"] == pytest.approx(score)


@given(st.lists(st.tuples(segment, segment), min_size=1))
def test_error_rates_equal_jiwer(corpus):
    predictions, references = map(list, zip(*corpus, strict=True))
    ours, theirs = compute("wer", corpus), jiwer.process_words(references, predictions)
    assert ours["score"] == pytest.approx(100 * theirs.wer)
    assert ours["cer"] == pytest.approx(100 * jiwer.cer(references, predictions))
    for name in ("substitutions", "deletions", "insertions", "hits"):
        assert ours[name] == getattr(theirs, name)


def test_the_error_rate_takes_the_closest_reference():
    assert compute("wer", [("a b c d", ["x", "a b c e", "a"])])["score"] == 25
    assert compute("wer", [("a b", ["a b c d e", ""])])["score"] == 60


def test_options_are_checked_and_can_be_defaults():
    bleu = metrics.load("bleu", lowercase=True)
    bleu.add(prediction="A b c d", reference="a b c d")
    for options, message in [({"lowercas": 1}, "did you mean"), ({"lang": "zho"}, "shortest")]:
        with pytest.raises(InputError, match=message):
            bleu.compute(**options)
    assert bleu.compute()["score"] == pytest.approx(100)


@given(corpora, st.sampled_from(["en", "de", "tr"]))
def test_meteor_equals_nltk(corpus, lang):
    stemmers = {"en": PorterStemmer(), "de": SnowballStemmer("german")}
    stemmer, words = stemmers.get(lang, SimpleNamespace(stem=str)), sacrebleu.BLEU().tokenizer

    def split(text):
        return words(text.rstrip()).split()

    theirs = [
        meteor_score(list(map(split, own)), split(text), stemmer=stemmer, wordnet=Thesaurus())
        for text, own in corpus
    ]
    ours = compute("meteor", corpus, lang=lang)
    assert ours["score"] == pytest.approx(100 * np.mean(theirs))
    assert f"stages:{'exact+stem' if lang in stemmers else 'exact'}|" in ours["signature"]


@pytest.mark.parametrize("lang", ["en", *_SNOWBALL])
@given(word=st.text("aeisynßäáéœøı'’1лёال", min_size=1, max_size=6))
def test_words_with_one_stem_have_one_initial(lang, word):
    _, stem, initial = stemmer_for(lang)
    assert initial(stem(word)) == initial(word)


def test_synonyms_count_only_when_asked_for(monkeypatch):
    pair, thesaurus = ("a big fat cat", "a fat vast cats"), Thesaurus("big", "vast", "very_big")
    monkeypatch.setitem(vars(sys.modules["nltk.corpus"]), "wordnet", thesaurus)
    ours = compute("meteor", [pair], synonyms=True)
    theirs = meteor_score([pair[1].split()], pair[0].split(), wordnet=thesaurus)
    assert ours["score"] == pytest.approx(100 * theirs)
    assert "exact+stem+synonym" in ours["signature"]
    assert compute("meteor", [pair])["score"] < ours["score"]
    monkeypatch.setitem(vars(sys.modules["nltk.corpus"]), "wordnet", Thesaurus())
    with pytest.raises(InputError, match="downloader wordnet"):
        compute("meteor", [pair], synonyms=True)


@pytest.mark.parametrize("name", NAMES)
def test_every_way_to_feed_a_module_agrees(name):
    corpus = [("the big cat runs fast", ["the big cat runs", "a cat"]), ("", "a cat")] * 200
    whole = compute(name, corpus)
    by_path = evaluate.load(importlib.import_module(f"hf_models.metrics.{name}").__file__)
    for module in (metrics.load(name), by_path):
        module.add(prediction=corpus[0][0], reference=corpus[0][1])
        module.add_batch(predictions=[""], references=["a cat"])
        predictions, references = zip(*corpus[2:], strict=True)
        assert module.compute(predictions=predictions, references=references) == whole
    # The empty prediction was scored.
    assert whole["score"] != compute(name, corpus[:1])["score"]


def test_modules_combine():
    combined = evaluate.combine([metrics.load(name) for name in NAMES])
    combined.add("a b c d", "a b c d")
    scores = combined.compute()
    assert [round(scores[f"{name}_score"]) for name in NAMES] == [100, 100, 100, 0, 99]
    assert combined.compute(["a b c d"], ["a b c d"]) == scores


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (["a", "b", "c"], [["a", "b", "c"]], "3 predictions and 1 entries"),
        ("abc", ["a", "b", "c"], "predictions is a str"),
        (["a", "b", "c"], "abc", "references is a str"),
        ([["a", "b"]], ["a b"], "no string"),
        (["a"], [[]], "missing"),
        ([], [], "no segments"),
    ],
)
def test_a_wrong_layout_is_refused(name, predictions, references, message):
    with pytest.raises(InputError, match=message):
        MODULES[name].compute(predictions=predictions, references=references)


def test_the_trainers_ids_are_decoded():
    tokenizer = Bpe.train(["a b c d e"]).tokenizer
    ids = tokenizer(["a b c d e", "A b"], padding=True, return_tensors="np")["input_ids"]
    labels = tokenizer(["a b c d e", "a b"], padding=True, return_tensors="np")["input_ids"]
    output = EvalPrediction(ids, np.where(labels == tokenizer.pad_token_id, -100, labels))
    scores = metrics.for_trainer(tokenizer, "wer", bleu={"lowercase": True})(output)
    assert scores == pytest.approx({"wer": 100 / 7, "bleu": 100})


def mean(totals):
    return [totals[0] / totals[1]]


def test_the_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(size=2000)
    ((low, high),) = intervals(np.column_stack([values, np.ones(2000)]), mean, 2000, seed=0)
    margin = 1.96 * values.std() / 2000**0.5
    assert [low, high] == pytest.approx([values.mean() - margin, values.mean() + margin], abs=5e-3)


def test_the_paired_test_equals_enumeration():
    first, second = np.random.default_rng(1).random((2, 9, 2)) + 0.5

    def gap(swaps):
        swapped = np.array(swaps)[:, None]
        sides = np.where(swapped, second, first), np.where(swapped, first, second)
        return abs(mean(sides[0].sum(axis=0))[0] - mean(sides[1].sum(axis=0))[0])

    exact = np.mean([gap(s) >= gap([0] * 9) for s in itertools.product([0, 1], repeat=9)])
    assert paired_p_values(first, second, mean, 20_000, seed=0) == pytest.approx([exact], abs=0.01)
    assert paired_p_values(first, first, mean, 100, seed=0) == [1]
