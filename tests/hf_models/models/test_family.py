"""The variants of the one network, as a tagger and as an entity recogniser."""

import numpy as np
import pytest
import torch

from hf_models import InputError, NerTask, TaggingTask
from hf_models.models.labelling.calibration import Outcome, fit_temperature
from hf_models.models.labelling.neighbours import NeighbourLoss
from hf_models.models.labelling.passage import Passage

VARIANTS = [
    {"word_dim": 0, "affix_buckets": 0},
    {"char_encoder": "none", "affix_buckets": 0},
    {"char_encoder": "none", "word_dim": 0},
    {"char_encoder": "rnn"},
    {"context": "window", "num_layers": 1},
    {"context": "elman"},
    {"context": "birnn", "num_layers": 3},
    {"output_layer": "softmax"},
    {"network": "linear"},
]


@pytest.fixture(params=[(TaggingTask, "dev.conllu"), (NerTask, "dev.iob2")], ids=["tagger", "ner"])
def corpus(request, root):
    task_class, name = request.param
    return task_class, task_class.read(root / "sample" / name)[:10]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_a_variant_learns_and_reloads(corpus, tiny, settings, tmp_path):
    task_class, records = corpus
    calm = {"dropout": 0.05, "word_dropout": 0, "min_word_count": 1}
    task = task_class.build(records, **{**tiny, **calm, **settings})
    batch = task.collator(list(map(task.encode, records)))
    optimizer = torch.optim.Adam(task.model.parameters(), 0.1 if "network" in settings else 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        task.model(**batch).loss.backward()
        optimizer.step()
    assert all(parameter.grad.any() for parameter in task.model.parameters())
    assert task.evaluate(records)["score"] > 90

    task.save_pretrained(tmp_path)
    passages = [Passage.from_words(words) for words in ([], *(r["words"] for r in records))]
    reloaded = task_class.from_pretrained(tmp_path)
    assert [reloaded.annotate([passage])[0] for passage in passages] == task.annotate(passages)
    assert [len(ranking) for ranking in reloaded.alternatives(passages[:2], 2)] == [1, 2]
    # float64 takes the path that a GPU takes.
    loss = reloaded.model(**batch).loss
    torch.testing.assert_close(reloaded.model.double()(**batch).loss, loss, atol=1e-4, rtol=0)


def test_neighbours_are_guessed_from_the_other_side_and_within_a_sequence():
    loss, states = NeighbourLoss(3, vocab_size=9), torch.randn(4, 6)
    ids, marks = torch.tensor([5, 1, 1, 7]), torch.tensor([2, 2, 3, 2])
    onward, backward = loss.next(states[:, :3]), loss.previous(states[:, 3:])
    guesses = torch.stack([onward[0], backward[1], onward[2], backward[3]])
    expected = torch.nn.functional.cross_entropy(
        guesses, torch.tensor([1, 5, 7, 0]), reduction="sum"
    )
    torch.testing.assert_close(loss(states, np.array([2, 0, 2]), ids, marks), expected)


def test_a_model_needs_some_input(sentences):
    with pytest.raises(InputError, match="no input"):
        TaggingTask.build(sentences, char_encoder="none", affix_buckets=0, word_dim=0)


def test_a_linear_score_counts_the_features_that_a_word_shares_with_a_tag():
    records = [{"words": ["walked", "Walks"], "xpos": ["past", "present"]}] * 3
    task = TaggingTask.build(records, network="linear")
    torch.nn.init.ones_(task.model.words.weight)
    words = [["walked", "WALKS", "waked"]]
    output = task.model.eval()(
        **task.tokenizer(words, is_split_into_words=True, return_tensors="pt")
    )
    # The form, the letter case, four prefixes and four suffixes.
    assert output.logits[0].tolist() == [[10, 4], [4, 9], [6, 2]]


@pytest.mark.parametrize("true_temperature", [0.7, 1, 2.6])
def test_calibration_finds_the_temperature_that_made_the_data(true_temperature):
    random = np.random.default_rng(0)
    logits = random.normal(2, 3, 20_000)
    is_right = random.random(len(logits)) < 1 / (1 + np.exp(-logits / true_temperature))

    def outcomes_at(temperature):
        pairs = zip(is_right, 1 / (1 + np.exp(-logits / temperature)), strict=True)
        return [Outcome([], 0, 0, "a" if right else "b", "a", chance) for right, chance in pairs]

    assert fit_temperature(outcomes_at) == pytest.approx(true_temperature, rel=0.05)
    assert fit_temperature(lambda _: []) == 1
