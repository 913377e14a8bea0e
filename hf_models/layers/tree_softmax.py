"""A softmax over many words that touches only the nodes on the target's path."""

import heapq

import numpy as np
import torch
from torch import Tensor, nn

from .packed import PackedModule, to_numpy


def huffman_parents(counts: np.ndarray) -> np.ndarray:
    """The `parents` of the binary tree whose paths are shortest on average."""
    heap = [(count, node) for node, count in enumerate(counts.tolist())]
    heapq.heapify(heap)
    parents = np.empty(2 * len(counts) - 2, np.int64)
    for node in range(len(counts), 2 * len(counts) - 1):
        (first_count, first), (second_count, second) = heapq.heappop(heap), heapq.heappop(heap)
        parents[first] = parents[second] = node
        heapq.heappush(heap, (first_count + second_count, node))
    return parents


class TreeSoftmax(PackedModule):
    """Hierarchical softmax over a binary tree (Morin and Bengio 2005).

    The words are the first nodes, the inner nodes follow, and the root is last. Each inner node
    has a row of `weight`, which gives the logit of its later child.
    """

    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(words - 1, size))
        self.parents = nn.Buffer(torch.zeros(2 * words - 2, dtype=torch.int64))

    def paths(self) -> Tensor:
        """[words, depth]: the decisions down to each word, padded with -1 at the front.

        A decision is twice the node's row, plus 1 if it goes to the later child.
        """
        return self.packed(self._trace_paths, self.parents)

    def _trace_paths(self) -> Tensor:
        parents, words = to_numpy(self.parents), len(self.weight) + 1
        root = len(parents)
        decisions = np.append(2 * (parents - words) + 1, -1).astype(np.int32)
        decisions[np.unique(parents, return_index=True)[1]] -= 1
        upward, nodes, levels = np.append(parents, root), np.arange(words), []
        while (nodes != root).any():
            levels.append(decisions[nodes])
            nodes = upward[nodes]
        with torch.inference_mode(False):  # Training may use the same tensor later.
            return torch.from_numpy(np.stack(levels[::-1], axis=1)).to(self.parents.device)

    def train(self, mode: bool = True) -> "TreeSoftmax":
        """The paths outlast training, which does not change the tree."""
        return nn.Module.train(self, mode)

    def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
        """hidden: [steps, inputs, size]. labels: [steps]. Returns -log p, [steps, inputs]."""
        paths = self.paths()[labels][:, None]
        logits = hidden @ nn.functional.embedding(paths[:, 0].clamp(min=0) >> 1, self.weight).mT
        return (nn.functional.softplus(logits * (1 - 2 * (paths & 1))) * (paths >= 0)).sum(dim=2)
