import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from seqeval.scheme import IOBES, Entities
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from hf_models import InputError, NerTask
from hf_models.entities import entities_of
from hf_models.models.labelling import prediction
from hf_models.models.labelling.passage import Passage
from hf_models.models.ner.features import BlendingSet
from hf_models.models.ner.tagset import EntityTagset

TAGSET = EntityTagset(["A", "B"])


@pytest.fixture
def ner(trained_ner):
    return NerTask.from_pretrained(trained_ner / "nnlp_ner")


@pytest.fixture
def records(root):
    return NerTask.read(root / "sample" / "train.iob2")


def is_allowed(path):
    return all(TAGSET.allowed[a, b] for a, b in itertools.pairwise([-1, *path, -1]))


def test_the_allowed_paths_are_those_that_seqeval_reads_whole():
    for path in itertools.product(range(len(TAGSET.tags)), repeat=3):
        (entities,) = Entities([[TAGSET.tags[tag] for tag in path]], IOBES).entities
        assert is_allowed(path) == (sum(e.end - e.start for e in entities) == sum(map(bool, path)))
        if is_allowed(path):
            found = TAGSET.entities(torch.tensor(path).numpy())
            assert found == [(e.start, e.end, e.tag) for e in entities]


@pytest.mark.parametrize(
    "tags",
    ["I-A I-A B-A O I-B", "B-A I-A B-A O B-B", "B-A E-A S-A O S-B", "B-A L-A U-A O U-B"],
)
def test_every_scheme_gives_the_same_labels(tags):
    labels = TAGSET.labels({"words": [*"abcde"], "ner": tags.split()})
    assert [TAGSET.tags[label] for label in labels] == ["B-A", "E-A", "S-A", "O", "S-B"]


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"]), min_size=1), st.randoms())
def test_hiding_tags_never_rules_out_the_truth(tags, random):
    truth = TAGSET.labels({"words": tags, "ner": tags})
    hidden = [tag if random.random() < 0.6 else None for tag in tags]
    assert is_allowed(truth)
    for true, label in zip(truth, TAGSET.labels({"words": tags, "ner": hidden}), strict=True):
        assert label == true or TAGSET.tag_sets[label - len(TAGSET.tags), true]


def test_the_pipeline_gives_grouped_entities(trained_ner):
    tag = pipeline("sequence-tagging", model=str(trained_ner / "nnlp_ner"))
    entities = tag(" Anna  Berg flew to New York.")
    assert [(e["entity_group"], e["word"], e["start"], e["end"]) for e in entities] == [
        ("PER", "Anna  Berg", 1, 11),
        ("LOC", "New York", 20, 28),
    ]
    assert all(0.3 < entity["score"] <= 1 for entity in entities)
    assert [e["word"] for e in tag("Anna" + "\r\n" * 1000 + "Omar")] == ["Anna", "Omar"]
    assert tag([[], ["in", "Oslo"]]) == [[], tag("in Oslo")]
    with pytest.raises(InputError, match="from 1 to 1000"):
        tag("Anna", n_best=10**9)


@pytest.mark.parametrize("taken", [(), (1,)])
def test_a_confidence_is_the_share_of_all_alternatives_with_that_entity(ner, taken):
    passage = Passage.from_words(["Anna", "Marsh", "Greenfield"])._replace(taken=taken)
    (ranking,), (best,) = ner.alternatives([passage], 1000), ner.annotate([passage])
    assert sum(one["score"] for one in ranking) == pytest.approx(1, abs=1e-4)
    assert best
    for entity in best:
        score = entity.pop("score")
        share = sum(one["score"] for one in ranking if entity in one["entities"])
        assert score == pytest.approx(share, abs=1e-4)


def test_forward_gives_the_entities_of_predict(trained_ner, ner, records):
    folder, words = trained_ner / "nnlp_ner", [sentence["words"] for sentence in records[:20]]
    model = AutoModelForTokenClassification.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    output = model(**tokenizer(words, is_split_into_words=True, return_tensors="pt"))
    tags = [[model.config.id2label[i] for i in row if i >= 0] for row in output.tags.tolist()]
    assert list(map(entities_of, tags)) == list(map(list, ner.predict(words)))


def test_windows_keep_entities_whole(ner, records, monkeypatch):
    words = [word for sentence in records for word in sentence["words"]]
    (whole,) = ner.predict([words])
    monkeypatch.setattr(prediction, "WINDOW", 100)
    assert list(ner.predict([["So"], words])[1]) == list(whole)
    monkeypatch.setattr(prediction, "WINDOW", 5)
    (short_sighted,) = ner.predict([words])
    assert all(a.end <= b.start for a, b in itertools.pairwise(short_sighted))


def test_unknown_words_are_neither_learnt_nor_scored(ner):
    unknown = {"words": ["Anna", "met", "Omar"], "ner": [None] * 3}
    ner.model.config.neighbour_weight = 0
    loss = ner.model.train()(**ner.collator([ner.encode(unknown)])).loss
    assert loss.item() == pytest.approx(0, abs=1e-5)
    scores = ner.evaluate([{**unknown, "ner": ["I-PER", "O", None]}])
    assert (scores["score"], scores["entities"]) == (100, 1)


def test_an_entity_with_an_unknown_end_is_not_scored(ner):
    words = ["Anna", "Berg", "met", "Omar"]
    for tags in (["B-PER", None], [None, "I-PER"]):
        record = {"words": words, "ner": [*tags, "O", "B-PER"]}
        assert ner.evaluate([record])["score"] == 100
        assert [outcome.is_right for outcome in ner.outcomes([record])] == [True]
    assert ner.evaluate([{"words": words, "ner": ["S-PER", None, "O", "O"]}])["entities"] == 1


def test_a_long_record_is_learnt_in_pieces_with_the_same_labels(ner, records):
    whole = {key: [value for s in records for value in s[key]] for key in ("words", "ner")}
    pieces = [features["labels"].tolist() for features in ner.training_set([whole])]
    assert max(map(len, pieces)) < 200
    assert list(itertools.chain(*pieces)) == ner.model.tagset.labels(whole)


def test_the_cost_of_a_miss_applies_to_entities_in_training_only(ner):
    def losses(tags):
        labels = torch.tensor(ner.model.tagset.labels({"words": tags, "ner": tags}))
        arguments = torch.zeros(2, len(ner.model.tagset.tags)), torch.tensor([2]).numpy(), labels
        return [ner.model.train(mode).summed_loss(*arguments).item() for mode in (True, False)]

    ner.model.config.miss_cost = 2
    assert len(set(losses(["O", None]))) == 1
    training, otherwise = losses(["O", "B-PER"])
    assert training > otherwise


def test_blending_keeps_the_tags_the_other_words_and_each_words_start():
    sentence = {"words": ["Anna", "met", "IBM", "Al"], "ner": ["B-X", "O", "B-X", "I-X"]}
    features = BlendingSet([sentence], lambda blended: blended, rate=0.5)
    drawn = [features[0] for _ in range(300)]
    assert all(one["ner"] == sentence["ner"] for one in drawn)
    assert [set(words) for words in zip(*(one["words"] for one in drawn), strict=True)] == [
        {"Anna", "Anbm", "Anl"},
        {"met"},
        {"IBM", "IBNA", "IBBM", "IBL"},
        {"Al"},
    ]


def test_a_corpus_needs_entities_written_as_tags():
    with pytest.raises(InputError, match="no entities"):
        NerTask.build([{"words": ["a"], "ner": ["O"]}])
    with pytest.raises(InputError, match="No word is tagged O"):
        NerTask.build([{"words": ["a", "b"], "ner": ["B-X", None]}])
    with pytest.raises(ValueError, match="such as B-PER"):
        NerTask.build([{"words": ["a"], "ner": [1]}])
