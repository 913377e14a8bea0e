"""The kernel against autograd on the torch model, and its random draws against their laws."""

import copy
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models import Doc2VecTask, Word2VecTask
from hf_models.kernels.windows import END_OF_TEXT, Sampler, alias_table, draw_windows, in_bits
from hf_models.kernels.word2vec import OBJECTIVES, learn
from hf_models.models.word2vec.features import feature_of, join_features
from hf_models.models.word2vec.layout import network_of, workspace_for, write_back

TEXTS = [[f"w{random.Random(i * j).randrange(40)}" for j in range(1, 31)] for i in range(1, 5)]
NO_PARAGRAPHS = np.zeros(0, np.int64)


def random_task(architecture, **settings):
    task_class = Doc2VecTask if architecture in ("dm", "dbow") else Word2VecTask
    settings = {"dim": 21, "min_count": 1, "sample": 0, **settings}
    task = task_class.build(TEXTS, architecture=architecture, **settings)
    for parameter in task.model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return task


def kernel_changes(model, windows, rate, threads=1):
    moved, network = copy.deepcopy(model), network_of(model, threads)
    loss = learn(network, workspace_for(network, model.config), windows, rate, 0.0, False)
    write_back(network, moved)
    pairs = zip(model.named_parameters(), moved.parameters(), strict=True)
    return loss, {name: (new - old).detach() for (name, old), new in pairs}


def batch_of(task, windows):
    return join_features([feature_of(windows, task.model.config.window, task.tokenizer.no_word)])


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("architecture", ["skipgram", "cbow", "dbow", "dm"])
@pytest.mark.parametrize(("negatives", "threads"), [(3, 1), (8, 2)])
def test_one_step_equals_autograd(architecture, objective, negatives, threads):
    task, rate = random_task(architecture, objective=objective, negatives=negatives), 0.002
    for position in (0, 12, 45):
        windows = task.steps(TEXTS).draw(position, position + 1, seed=position)
        batch = batch_of(task, windows)
        task.model.zero_grad()
        loss = task.model(**batch).loss
        loss.backward()
        found, changes = kernel_changes(task.model, windows, rate, threads)
        assert found == pytest.approx(loss.item(), rel=1e-5)
        inputs = (batch["input_ids"] != task.tokenizer.no_word).sum() + (architecture == "dm")
        for name, parameter in task.model.named_parameters():
            # A row that is part of a mean takes the mean's whole step.
            share = inputs if task.model.config.averages and name != "output.weight" else 1
            wanted = -share * parameter.grad
            # Past six outputs, the later ones meet inputs that have already moved a little.
            assert (changes[name] / rate - wanted).norm() < 0.01 * wanted.norm()


def test_each_ngram_takes_its_words_step():
    task, rate = random_task("skipgram", max_ngram=3, window=1), 0.01
    windows = task.steps(TEXTS).draw(0, 1, seed=0)
    task.model(**batch_of(task, windows)).loss.backward()
    rows = task.tokenizer.ngrams.rows(TEXTS[0][1])
    change = kernel_changes(task.model, windows, rate)[1]["words.weight"]
    torch.testing.assert_close(change, -rate * len(rows) * task.model.words.weight.grad)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow", "dbow", "dm"])
@pytest.mark.parametrize(
    "settings", [{"window": 2}, {"window": 25, "negatives": 200}, {"max_ngram": 4}]
)
def test_the_loss_of_many_steps_is_the_models(architecture, settings):
    task = random_task(architecture, **settings)
    windows = task.steps(TEXTS).draw(0, 200, seed=1)
    wanted = task.model(**batch_of(task, windows), num_items_in_batch=1).loss.item()
    assert kernel_changes(task.model, windows, 0.0)[0] == pytest.approx(wanted, rel=1e-5)


def test_many_steps_add_up_to_the_gradient():
    task, rate = random_task("skipgram", window=9), 1e-4
    windows = task.steps(TEXTS).draw(0, 200, seed=1)
    task.model(**batch_of(task, windows), num_items_in_batch=1).loss.backward()
    changes = kernel_changes(task.model, windows, rate)[1]
    for name, parameter in task.model.named_parameters():
        assert (changes[name] / rate + parameter.grad).norm() < 0.02 * parameter.grad.norm()


def test_the_draws_follow_their_distributions():
    weights, keep, count = np.array([5, 3, 1.5, 0.5]), np.array([0.25, 0.5, 1, 1]), 40_000
    sampler = Sampler(in_bits(keep), alias_table(weights), 4, 5)
    ids = np.tile(np.arange(4, dtype=np.int32), count)
    windows = draw_windows(ids, 0, len(ids), NO_PARAGRAPHS, sampler, 7)
    assert np.bincount(windows.words) / count == pytest.approx(keep, abs=0.01)
    noise = np.bincount(windows.noise.ravel()) / windows.noise.size
    assert noise == pytest.approx(weights / weights.sum(), abs=0.003)
    reaches = np.bincount(windows.targets - windows.starts)[1:] / len(windows.targets)
    assert reaches == pytest.approx([0.25] * 4, abs=0.01)


@given(st.lists(st.integers(-2, 20), max_size=40), st.integers(1, 6), st.integers(0, 99))
def test_windows_stay_in_their_texts_and_cover_them(marks, window, seed):
    """Each word's id is its text's number, so that a window shows which texts it touches."""
    marks = np.array(marks, np.int32)
    ids = np.where(marks < 0, marks, (marks == END_OF_TEXT).cumsum()).astype(np.int32)
    sampler = Sampler(in_bits(np.ones(41)), alias_table(np.ones(41)), window, 0)
    words, targets, starts, ends, *_ = draw_windows(ids, 0, len(ids), NO_PARAGRAPHS, sampler, seed)
    assert words.tolist() == ids[ids >= 0].tolist()
    assert targets.tolist() == [i for i, word in enumerate(words) if (words == word).sum() > 1]
    for target, start, end in zip(targets, starts, ends, strict=True):
        assert set(words[start:end]) == {words[target]}
        assert target - window <= start < end - 1 <= target + window


def test_stretches_lose_no_pair_at_their_edges():
    task = random_task("dbow", window=1, objective="hierarchical")
    steps = task.steps(TEXTS)
    whole = batch_of(task, steps.draw(0, 200, 0))
    parts = [batch_of(task, steps.draw(start, start + 7, 0)) for start in range(0, 124, 7)]
    for name in ("input_ids", "labels", "paragraph_ids"):
        assert torch.equal(torch.cat([part[name] for part in parts]), whole[name])
    assert whole["paragraph_ids"].tolist() == np.repeat(range(4), 30).tolist()
