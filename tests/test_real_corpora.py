"""These run when NNLP_CORPORA names a folder laid out like the assets in project.yml."""

import json
import os
from pathlib import Path

import pytest
import spacy
from transformers import pipeline

from hf_models import NerTask, metrics, read_conllu
from hf_models.corpora.segments import read_aligned
from hf_models.corpora.text import read_lines


@pytest.fixture
def corpora():
    if "NNLP_CORPORA" not in os.environ:
        pytest.skip("NNLP_CORPORA is not set")
    return Path(os.environ["NNLP_CORPORA"])


@pytest.mark.parametrize(
    ("name", "sentences", "words"),
    [
        ("uner_danish_ddt/da_ddt-ud-train.iob2", 4383, 80_378),
        ("uner_english_ewt/en_ewt-ud-dev.iob2", 2001, 25_149),
        ("wnut17/wnut17train.conll", 3394, 62_730),
        ("wnut17/emerging.dev.conll", 1009, 15_733),
        ("wnut17/emerging.test.annotated", 1287, 23_394),
        ("ewt_nner/en_ewt_nn_train.conll", 12_543, 204_609),
    ],
)
def test_entity_corpora_are_read_whole(corpora, name, sentences, words):
    if not (paths := list(corpora.glob(f"{name}*"))):
        pytest.skip(f"there is no {name}")
    records = NerTask.read(*paths)
    assert (len(records), NerTask.count_words(records)) == (sentences, words)


@pytest.fixture
def sequoia(corpora):
    folder = corpora / "ud_french_sequoia"
    return {split: next(folder.glob(f"*-{split}.conllu*")) for split in ("train", "dev")}


def test_a_brief_run_on_french(sequoia, nnlp, tmp_path):
    assert sum(len(sentence["words"]) for sentence in read_conllu(sequoia["train"])) == 50_502
    model = tmp_path / "fr"
    options = ["--lang=fr", "--set=epochs=3", "--set=evaluations=1"]
    assert nnlp("train", "tagger", sequoia["train"], "--output", model, *options).exit_code == 0
    assert json.loads(nnlp("evaluate", model, sequoia["dev"], "--json").stdout)["score"] > 92

    nlp = spacy.load(model)
    doc = nlp("Il parle du projet au maire.")
    assert [doc[2].pos_, doc[4].pos_] == ["ADP", "ADP"]
    lines = [line for _, line in read_lines(sequoia["dev"])]
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    theirs = pipeline("sequence-tagging", model=str(model / "nnlp_tagger"))(texts)
    assert list(map(nlp.get_pipe("nnlp_tagger").annotations, nlp.pipe(texts))) == theirs


@pytest.mark.parametrize(
    ("system", "bleu", "chrf"),
    [
        ("online-A.0", 20.8, 52.0),
        ("online-B.0", 26.7, 56.3),
        ("online-F.0", 15.5, 49.3),
        ("LIUM-NMT.4900", 26.6, 55.9),
    ],
)
def test_the_published_wmt17_scores(corpora, system, bleu, chrf):
    names = f"{system}.en-de", "reference.de"
    files = [next(corpora.glob(f"wmt17_en_de/newstest2017.{name}*"), None) for name in names]
    if not all(files):
        pytest.skip("The WMT17 outputs are not among the corpora")
    texts = dict(zip(("predictions", "references"), read_aligned(*files), strict=True))
    scores = [metrics.load(name).compute(**texts)["score"] for name in ("bleu", "chrf")]
    assert [round(score, 1) for score in scores] == [bleu, chrf]
