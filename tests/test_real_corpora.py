"""These run when NNLP_CORPORA names a folder laid out like the assets in project.yml."""

import json
import os
from pathlib import Path

import pytest
import spacy
from transformers import pipeline

from hf_models import read_conllu
from hf_models.corpora.text import read_lines


@pytest.fixture
def sequoia():
    if "NNLP_CORPORA" not in os.environ:
        pytest.skip("NNLP_CORPORA is not set")
    folder = Path(os.environ["NNLP_CORPORA"], "ud_french_sequoia")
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
