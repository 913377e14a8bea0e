import copy
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from hf_models import Word2VecTask, train_vectors
from hf_models.layers.crf import CRF
from hf_models.layers.tree import frequency_parents
from hf_models.layers.tree_softmax import TreeSoftmax
from hf_models.models.ner.tagset import EntityTagset
from hf_models.models.word2vec.features import feature_of, join_features

TEXTS = ["dogs cats bark nap dogs", "tea milk sugar tea coffee"] * 6
COMPILE = """
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from hf_models.kernels.gpu import crf, word2vec

def build(kernel, kinds, **constants):
    kinds = [*kinds.split(), *["constexpr"] * len(constants)]
    source = ASTSource(kernel, dict(zip(kernel.arg_names, kinds, strict=True)), constants)
    assert triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm["cubin"]

for flag in (False, True):
    build(crf._sweep, "*fp32 " * 3 + "*i64 *i64 *fp32 i32 i32", block=32, takes_best=flag)
    kinds = "*fp32 " * 5 + "*i32 " * 5 + "i32 i32 i32 fp32"
    build(word2vec._descend, kinds, most_inputs=16, block=128, averages=flag, is_nce=flag)
build(crf._trace, "*fp32 " * 3 + "*i64 " * 3 + "i32", block=32)
"""


def chains():
    tagset = EntityTagset(["A", "B"])
    return [
        (CRF([1]), None),
        (CRF([1] * 70), None),
        (CRF([3, 1, 5, 2]), np.random.default_rng(0).random((2, 11)) < 0.5),
        (CRF(tagset.state_sizes, tagset.allowed), tagset.tag_sets),
    ]


@pytest.mark.parametrize(("crf", "tag_sets"), chains())
def test_the_crf_equals_the_cpu_s(device, crf, tag_sets):
    lengths, tags = np.array([3, 0, 1, 9, 4]), len(crf.states)
    crf.transitions.data.normal_(std=2)
    emissions, labels = (
        3 * torch.randn(17, tags),
        torch.randint(1 if crf.allowed is not None else tags, (17,)),
    )
    if tag_sets is not None:
        labels[::3], labels[5] = tags, -100
    results = []
    for place in ("cpu", device):
        layer, scores = (
            copy.deepcopy(crf).to(place),
            emissions.to(place, copy=True).requires_grad_(),
        )
        loss = layer.loss(scores, lengths, labels.to(place), tag_sets)
        found = loss, *torch.autograd.grad(loss, [scores, layer.transitions])
        with torch.no_grad():
            best = layer.decode(scores, lengths, temperature=1.5)
        spans = best.span_probabilities(np.array([0, 4, 6]), np.array([3, 8, 13]))
        results.append([*(one.cpu() for one in found), best.tags, best.marginals, spans])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_the_crf_waits_no_more_for_longer_sequences(device, count_waits):
    crf = CRF([2, 1]).to(device)

    def step(length):
        scores, labels = torch.randn(length, 3).to(device), torch.zeros(length).long().to(device)
        crf.decode(scores, np.array([length]))
        crf.loss(scores.requires_grad_(), np.array([length]), labels).backward()

    step(2)
    assert count_waits(lambda: step(2)) == count_waits(lambda: step(30)) > 0


def test_a_walk_down_the_tree_never_waits(device, count_waits):
    parents = frequency_parents(np.arange(60.0))
    layer = TreeSoftmax(60, 8, len(parents) - 60)
    layer.parents.copy_(torch.from_numpy(parents))
    layer.weight.data.normal_()
    hidden, labels = torch.randn(60, 1, 8), torch.arange(60)
    expected = layer(hidden, labels)
    layer, hidden, labels = layer.to(device), hidden.to(device), labels.to(device)
    torch.testing.assert_close(layer(hidden, labels).cpu(), expected)
    assert count_waits(lambda: layer(hidden, labels)) == 0


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("objective", ["negative", "nce"])
def test_word2vec_s_gradient_is_autograd_s(device, architecture, objective):
    from hf_models.kernels.gpu import word2vec

    settings = {"architecture": architecture, "objective": objective, "negatives": 3, "window": 2}
    task = Word2VecTask.build(TEXTS, dim=12, sample=0, **settings)
    weights, offsets = (
        [task.model.words.weight, task.model.output.weight],
        task.model.output.offsets,
    )
    tables = torch.cat([weight.data.normal_(std=0.5) for weight in weights]).to(device)
    drawn = task.steps(TEXTS).draw(0, 12, seed=0)
    batch = join_features([feature_of(drawn, 2, task.tokenizer.no_word)])
    loss = task.summed_loss(batch)
    if architecture == "cbow":  # Each word of a mean takes the mean's whole step.
        sizes = (batch["input_ids"] != task.tokenizer.no_word).sum(dim=1)
        steps = [{name: column[i : i + 1] for name, column in batch.items()} for i in range(10)]
        scaled = sum(size * task.summed_loss(one) for size, one in zip(sizes, steps, strict=True))
    expected = (
        torch.autograd.grad(
            scaled if architecture == "cbow" else loss, weights[0], retain_graph=True
        ),
        torch.autograd.grad(loss, weights[1]),
    )
    slopes, curvatures = torch.zeros_like(tables), tables.new_zeros(len(tables))
    windows = [torch.from_numpy(array).to(device) for array in (*drawn[:4], drawn.noise)]
    arrays = tables, offsets if offsets is None else offsets.to(device), slopes, curvatures
    losses = word2vec.add_gradients(*arrays, windows, 2, architecture == "cbow", 1.0)
    torch.testing.assert_close(losses.sum().cpu(), loss)
    torch.testing.assert_close(-slopes.cpu(), torch.cat([one for (one,) in expected]))


def test_word2vec_learns_there(device):
    task = Word2VecTask.build(TEXTS, dim=8, sample=0, negatives=2, window=3)
    task.model.to(device)
    losses = train_vectors(task, TEXTS, epochs=7, learning_rate=0.5)
    assert losses[-1] < 0.9 * losses[0]
    assert {word for word, _ in task.neighbours("tea", 3)} == {"milk", "sugar", "coffee"}


def test_the_kernels_compile_for_a_real_card(tmp_path):
    pytest.importorskip("triton")
    (tmp_path / "build.py").write_text(COMPILE)
    environment = {**os.environ, "TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    done = subprocess.run([sys.executable, tmp_path / "build.py"], env=environment, check=False)
    assert done.returncode == 0
