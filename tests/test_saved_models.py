"""Models that earlier releases saved. Their weights are random, and their outputs were kept."""

import json
from pathlib import Path

import pytest
from transformers import pipeline

from hf_models import EncoderTask, Subwords, TranslationTask
from hf_models.models.kinds import KINDS
from hf_models.models.labelling.passage import Passage

SAVED = Path(__file__).parent / "saved"


def expected_of(name):
    return json.loads((SAVED / name / "expected.json").read_bytes())


@pytest.mark.parametrize(
    "name",
    [
        "tagger-1",
        "tagger-2-linear",
        "tagger-2-window",
        "ner-2",
        "tagger-3-vectors",
        "tagger-bert-4",
        "ner-elmo-4",
    ],
)
def test_a_saved_model_gives_what_it_gave(name):
    expected = expected_of(name)
    found = pipeline("sequence-tagging", model=str(SAVED / name))(expected.pop("text"))
    (annotations,) = expected.values()
    assert found == [pytest.approx(one, abs=1e-3) for one in annotations]


@pytest.mark.parametrize("name", ["word2vec-3", "word2vec-3-ngrams", "doc2vec-3"])
def test_saved_vectors_give_what_they_gave(name):
    expected = expected_of(name)
    found = pipeline("sentence-embedding", model=str(SAVED / name))(expected["text"])
    assert found.tolist() == pytest.approx(expected["vector"], abs=1e-4)


@pytest.mark.parametrize("name", ["ngram-3", "soul-3"])
def test_a_saved_language_model_gives_what_it_gave(name):
    expected = expected_of(name)
    found = pipeline("lm-scoring", model=str(SAVED / name))(expected["text"])
    assert found["logprobs"] == pytest.approx(expected["logprobs"], abs=1e-3)


@pytest.mark.parametrize("name", ["bpe-3", "unigram-3"])
def test_saved_subwords_give_what_they_gave(name):
    expected = expected_of(name)
    subwords = Subwords.from_pretrained(SAVED / name)
    assert subwords.encode([expected["text"]]) == [expected["ids"]]
    assert subwords.decode([expected["ids"]]) == [expected["text"]]


@pytest.mark.parametrize("name", ["elmo-4", "cove-4", "bert-4", "xlm-4"])
def test_a_saved_encoder_gives_what_it_gave(name):
    expected = expected_of(name)
    passage = Passage.from_words(expected["text"].split())
    (rows,) = EncoderTask.from_pretrained(SAVED / name).predict([passage])
    assert rows[1].tolist() == pytest.approx(expected["vector"], abs=2e-3)


@pytest.mark.parametrize("name", ["textcat-4", "textcat-bert-4", "qa-4", "choice-4"])
def test_a_saved_head_gives_what_it_gave(name):
    expected = expected_of(name)
    task = KINDS[name.partition("-")[0]].task.from_pretrained(SAVED / name)
    (found,) = task.predict([expected["input"]])
    assert found == {n: pytest.approx(value, abs=1e-3) for n, value in expected["found"].items()}


def test_every_kind_has_a_saved_model():
    assert KINDS.keys() <= {path.name.partition("-")[0] for path in SAVED.iterdir()}


def test_a_saved_translator_gives_what_it_gave():
    expected = expected_of("translator-3")
    task = TranslationTask.from_pretrained(SAVED / "translator-3")
    loss = task.model(**task.collator(list(task.training_set([expected["pair"]])))).loss
    assert loss.item() == pytest.approx(expected["loss"], abs=1e-4)
