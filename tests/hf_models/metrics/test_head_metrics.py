import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from hf_models import metrics


@pytest.mark.parametrize(
    ("answer", "references", "f1", "exact_match"),
    [
        ("The Cat's  hat.", ["a dog", "cats hat"], 100, 100),
        ("red red hat", ["red hat box", "hat"], 200 / 3, 0),
        ("theatre", ["atre"], 0, 0),
        ("", [], 100, 100),
        ("hat", [], 0, 0),
        ("", ["hat", "the"], 0, 0),
    ],
)
def test_answers_are_scored_by_squad_s_rules(answer, references, f1, exact_match):
    scores = metrics.load("answer_f1").compute(predictions=[answer], references=[references])
    assert (scores["f1"], scores["exact_match"]) == pytest.approx((f1, exact_match))


def test_a_string_in_place_of_a_list_of_references_is_refused():
    with pytest.raises(ValueError, match="list of references"):
        metrics.load("answer_f1").compute(predictions=["a cat"], references=["a cat"])


@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 2), min_size=1))
def test_classes_are_scored_as_by_scikit_learn(pairs):
    found, right = zip(*pairs, strict=True)
    scores = metrics.load("label_accuracy").compute(predictions=found, references=right)
    assert scores["score"] == pytest.approx(100 * accuracy_score(right, found))
    assert scores["macro_f1"] == pytest.approx(100 * f1_score(right, found, average="macro"))
