import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import scheme as schemes
from seqeval.metrics import classification_report

from hf_models import metrics

PREFIXES = {"IOB2": "BI", "IOBES": "BIES", "BILOU": "BILU"}


@st.composite
def taggings(draw):
    scheme = draw(st.sampled_from(list(PREFIXES)))
    tag = st.sampled_from(["O", *(f"{p}-{t}" for p in PREFIXES[scheme] for t in ("A", "b-c"))])
    pair = st.tuples(tag, tag) | tag.map(lambda one: (one, one))
    sentences = draw(st.lists(st.lists(pair, max_size=12), max_size=4))
    single = {"IOB2": "B-A", "IOBES": "S-A", "BILOU": "U-A"}[scheme]
    sides = ([[single], *([p[side] for p in s] for s in sentences)] for side in (0, 1))
    return scheme, *sides


@given(taggings())
def test_it_equals_seqeval_in_strict_mode(case):
    scheme, predictions, references = case
    ours = metrics.load("entity_f1").compute(
        predictions=predictions, references=references, scheme=scheme
    )
    options = {"mode": "strict", "scheme": getattr(schemes, scheme), "zero_division": 0}
    theirs = classification_report(references, predictions, output_dict=True, **options)
    del theirs["macro avg"], theirs["weighted avg"]
    assert theirs.keys() == {"micro avg", *ours["types"]}
    for label, part in {"micro avg": ours, **ours["types"]}.items():
        found = [part[name] / 100 for name in ("precision", "recall", "score")]
        assert [*found, part["entities"]] == pytest.approx(list(theirs[label].values()))


def score(prediction, reference, **options):
    return metrics.load("entity_f1").compute(
        predictions=[prediction.split()], references=[reference.split()], **options
    )["score"]


def test_the_scheme_is_found_or_asked_for():
    assert score("B-A I-A O I-A", "B-A I-A O O") == score("S-A B-A", "S-A O") == 100
    with pytest.raises(ValueError, match="IOB1"):
        score("I-A O", "I-A O")
    assert score("I-A I-A B-A", "I-A I-A O", scheme="IOB1") == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("predictions", "references"),
    [(["O"], ["O"]), ([["O"]], [["O", "O"]]), ([["O"]], []), ([["PER"]], [["O"]])],
)
def test_other_layouts_are_refused(predictions, references):
    with pytest.raises(ValueError, match=r"list of tags|same sentences|not an entity tag"):
        metrics.load("entity_f1").compute(predictions=predictions, references=references)
