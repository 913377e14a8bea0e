import inspect

import evaluate
import pytest

from hf_models import InputError, metrics

PREDICTIONS = [
    {"upos": ["NOUN", "VERB", "X"], "feats": ["A=1", "_", "_"]},
    {"upos": ["ADJ", "ADJ"], "feats": ["_", "A=2"]},
]
REFERENCES = [
    {"upos": ["NOUN", "VERB", None], "feats": ["A=1", "A=1", None]},
    {"upos": ["ADV", "ADJ"], "feats": ["_", None]},
]
EXPECTED = {"score": 50, "upos": 75, "feats": 200 / 3, "words": 4}


def test_columns_all_tags_and_unseen_words():
    scores = metrics.load("tag_accuracy").compute(
        predictions=PREDICTIONS, references=REFERENCES, unseen=[[True, False, True], [False, False]]
    )
    assert scores == pytest.approx({**EXPECTED, "unseen": 100, "unseen_words": 1})


def test_it_is_a_real_evaluate_module():
    metric = evaluate.load(inspect.getfile(type(metrics.load("tag_accuracy"))))
    for prediction, reference in zip(PREDICTIONS, REFERENCES, strict=True):
        metric.add(prediction=prediction, reference=reference)
    assert metric.compute() == pytest.approx(EXPECTED)
    combined = evaluate.combine([metrics.load("tag_accuracy")])
    assert combined.compute(PREDICTIONS, REFERENCES) == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    ("references", "message"),
    [
        (REFERENCES[:1], "2 predictions for 1"),
        (REFERENCES[::-1], "same words"),
        ([["NOUN"] * 3, ["ADJ"] * 2], "dict of columns"),
    ],
)
def test_a_mismatch_raises(references, message):
    with pytest.raises(ValueError, match=message):
        metrics.load("tag_accuracy").compute(predictions=PREDICTIONS, references=references)


def test_unknown_name():
    with pytest.raises(InputError, match="tag_accuracy"):
        metrics.load("tag_acuracy")
