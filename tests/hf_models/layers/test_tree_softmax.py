from itertools import combinations

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.tree_softmax import TreeSoftmax, huffman_parents

some_counts = st.lists(st.integers(1, 50), min_size=2, max_size=6)


def tree_for(counts):
    layer = TreeSoftmax(len(counts), 3)
    layer.parents.copy_(torch.from_numpy(huffman_parents(np.array(counts))))
    return layer


def least_cost(counts):
    """Over every binary tree."""
    merges = (
        [counts[i] + counts[j], *(c for k, c in enumerate(counts) if k not in (i, j))]
        for i, j in combinations(range(len(counts)), 2)
    )
    return min((rest[0] + least_cost(rest) for rest in merges), default=0)


@given(some_counts)
def test_the_paths_are_the_shortest(counts):
    assert (tree_for(counts).paths() >= 0).sum(dim=1).numpy() @ counts == least_cost(counts)


@given(some_counts)
def test_the_probabilities_sum_to_one(counts):
    layer = tree_for(counts)
    torch.nn.init.normal_(layer.weight)
    losses = layer(torch.randn(1, 2, 3).expand(len(counts), 2, 3), torch.arange(len(counts)))
    torch.testing.assert_close((-losses).exp().sum(dim=0), torch.ones(2))
