from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.tree import huffman_parents, index_tree
from hf_models.layers.tree_softmax import TreeSoftmax

some_counts = st.lists(st.integers(1, 50), min_size=2, max_size=6)


def least_cost(counts):
    """Over every binary tree."""
    merges = (
        [counts[i] + counts[j], *(c for k, c in enumerate(counts) if k not in (i, j))]
        for i, j in combinations(range(len(counts)), 2)
    )
    return min((rest[0] + least_cost(rest) for rest in merges), default=0)


def with_tree(layer, parents):
    layer.parents.copy_(torch.as_tensor(parents))
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    return layer


def random_layer(seed, words=9, inner=4):
    """Each inner node has a word, and hangs from a later node."""
    draw, root = np.random.default_rng(seed), words + inner
    leaves = [*range(words, root), *draw.integers(words, root + 1, words - inner)]
    parents = [*leaves, *(draw.integers(node + 1, root + 1) for node in range(words, root))]
    return with_tree(TreeSoftmax(words, 5, inner), parents)


def by_definition(layer, hidden, node):
    parents, total = layer.parents.tolist(), 0
    while node < len(parents):
        siblings = [other for other, parent in enumerate(parents) if parent == parents[node]]
        logits = layer.weight[siblings] @ hidden + layer.bias[siblings]
        total, node = total + logits.log_softmax(0)[siblings.index(node)], parents[node]
    return total


@given(some_counts)
def test_huffman_paths_are_the_shortest(counts):
    paths = index_tree(huffman_parents(np.array(counts)), len(counts)).paths
    assert (paths >= 0).sum(axis=1) @ counts == least_cost(counts)


@given(some_counts)
def test_a_binary_trees_probabilities_sum_to_one(counts):
    size, hidden = len(counts), torch.randn(2, 3)
    layer = with_tree(TreeSoftmax(size, 3, binary=True), huffman_parents(np.array(counts)))
    losses = layer(hidden.expand(size, 2, 3), torch.arange(size))
    torch.testing.assert_close((-losses).exp().sum(dim=0), torch.ones(2))
    torch.testing.assert_close(layer.log_probabilities(hidden), -losses.T)


@pytest.mark.parametrize("path", ["kernel", "sparse kernel", "torch"])
@pytest.mark.parametrize("seed", range(5))
def test_losses_and_gradients_equal_the_definition(seed, path):
    layer, labels, scales = random_layer(seed), torch.randint(9, [12]), torch.rand(12)
    layer.sparse = path == "sparse kernel"
    layer.to(torch.float64 if path == "torch" else torch.float32)
    hidden = torch.randn(12, 5, dtype=layer.weight.dtype, requires_grad=True)
    wanted = torch.stack(
        [by_definition(layer, *pair) for pair in zip(hidden, labels.tolist(), strict=True)]
    )
    found = -layer(hidden[:, None], labels)[:, 0]
    whole = layer.log_probabilities(hidden)[range(12), labels].to(found)
    sources = hidden, layer.weight, layer.bias
    for result in (found, whole):
        torch.testing.assert_close(result, wanted, atol=1e-4, rtol=1e-4)
    ours, theirs = (torch.autograd.grad((one * scales).sum(), sources) for one in (found, wanted))
    torch.testing.assert_close([one.to_dense() for one in ours], list(theirs), atol=1e-4, rtol=1e-4)


def test_only_the_path_and_its_siblings_are_touched():
    layer = with_tree(TreeSoftmax(5, 3, 2), [7, 5, 5, 6, 6, 7, 7])
    layer.sparse = True
    layer(torch.randn(1, 1, 3), torch.tensor([1])).sum().backward()
    assert layer.weight.grad.coalesce().indices()[0].tolist() == [0, 1, 2, 5, 6]
