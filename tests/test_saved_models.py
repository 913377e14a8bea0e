"""Models that earlier releases saved. Their weights are random, and their outputs were kept."""

import json
from pathlib import Path

import pytest
from transformers import pipeline

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", ["tagger-1", "tagger-2-linear", "tagger-2-window", "ner-2"])
def test_a_saved_model_gives_what_it_gave(name):
    expected = json.loads((SAVED / name / "expected.json").read_text(encoding="utf-8"))
    found = pipeline("sequence-tagging", model=str(SAVED / name))(expected.pop("text"))
    (annotations,) = expected.values()
    assert found == [pytest.approx(one, abs=1e-3) for one in annotations]
