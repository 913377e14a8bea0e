"""A softmax over many words that touches only the nodes on the target's path."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels.tree import children_gradients, choose_children
from .packed import PackedModule, to_numpy
from .tree import TreeIndex, index_tree


class _Structure(PackedModule):
    """Remembers a tree's index through training, which does not change the tree."""

    def train(self, mode: bool = True) -> "_Structure":
        return nn.Module.train(self, mode)


class TreeSoftmax(PackedModule):
    """P(word) is the product of a softmax over each node's children on the way down to the word.

    Each node but the root has a row of `weight`, and a bias that is added to a fixed `prior`,
    so that weight decay leads back to that. In a `binary` tree each inner node
    has a row instead, for its second child, and the first child's logit is 0 (Morin and Bengio
    2005). `parents` is described in tree.py.
    """

    sparse = False
    """Whether the gradient of `weight` lists only the rows that were touched."""

    def __init__(self, words: int, size: int, inner_nodes: int = 0, binary: bool = False) -> None:
        super().__init__()
        self.words, nodes = words, 2 * words - 2 if binary else words + inner_nodes
        self.weight = nn.Parameter(torch.zeros(words - 1 if binary else nodes, size))
        self.bias = None if binary else nn.Parameter(torch.zeros(nodes))
        self.prior = None if binary else nn.Buffer(torch.zeros(nodes))
        self.parents = nn.Buffer(torch.zeros(nodes, dtype=torch.int64))
        self._structure = _Structure()

    def index(self) -> TreeIndex:
        return self._structure.packed(self._lay_out, self.parents)[0]

    def tables(self) -> Any:
        """The index, as tensors on the layer's device."""
        return self._structure.packed(self._lay_out, self.parents)[1]

    @torch.inference_mode(False)  # Training may use what a prediction laid out.
    def _lay_out(self) -> tuple[TreeIndex, Any]:
        index = index_tree(to_numpy(self.parents), self.words)
        tables: list[Any] = [torch.from_numpy(array).to(self.parents) for array in index]
        return index, TreeIndex(*tables)

    def rows(self, nodes: Tensor) -> Tensor:
        return nn.functional.embedding(nodes, self.weight, sparse=self.sparse)

    def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
        """hidden: [steps, inputs, size]. labels: [steps]. Returns -log p, [steps, inputs]."""
        tables, tree = self.tables(), self.index()
        nodes = tables.paths[labels]
        tops = tables.ranks[nodes[:, :1]].expand(hidden.shape[:2]).flatten()
        logits = self.top_logits(hidden.flatten(0, 1))
        losses = nn.functional.cross_entropy(logits, tops, reduction="none").view(hidden.shape[:2])
        if nodes.shape[1] == 1:
            return losses
        if self.bias is None or hidden.shape[1] > 1 or not self.runs_on_kernels(hidden):
            return losses + self._lower_losses(hidden, nodes[:, 1:])
        paths = to_numpy(nodes)
        items, depths = np.nonzero(paths[:, 1:] >= 0)
        choices = np.stack([items, paths[items, depths + 1], paths[items, depths]], axis=1)
        choices = choices[np.argsort(choices[:, 2], kind="stable")]
        lower = _LowerLosses.apply(
            hidden[:, 0], self.weight, self._biases(), tree, choices, self.sparse
        )
        result: Tensor = losses + lower[:, None]
        return result

    def top_logits(self, hidden: Tensor) -> Tensor:
        """[rows, size] -> [rows, the root's children]"""
        tops = self.tables().children[self.index().starts[-2] :]
        if self.bias is None or not self.is_predicting(self.weight):
            return nn.functional.linear(hidden, *self._weights_of(tops))
        return self.packed_linear(
            hidden, lambda: self._weights_of(tops), self.weight, self.bias, self.parents
        )

    def _biases(self) -> Tensor:
        assert self.bias is not None
        assert self.prior is not None
        return self.bias + self.prior

    def _weights_of(self, nodes: Tensor) -> tuple[Tensor, Tensor]:
        if self.bias is not None:
            return self.rows(nodes), self._biases()[nodes]
        is_second = self.tables().ranks[nodes]
        weights = self.rows(self.parents[nodes] - self.words) * is_second[..., None]
        return weights, weights.new_zeros(nodes.shape)

    def _lower_losses(self, hidden: Tensor, paths: Tensor) -> Tensor:
        """No shape depends on the labels, so a GPU is never waited for."""
        tables, is_used = self.tables(), paths >= 0
        nodes = paths.where(is_used, tables.children[:1])
        parents = self.parents[nodes]
        firsts, ends = tables.starts[parents][..., None], tables.starts[parents + 1][..., None]
        widest = int(np.diff(self.index().starts[:-1]).max())
        places = firsts + torch.arange(widest, device=paths.device)
        weights, biases = self._weights_of(tables.children[places.minimum(ends - 1)].flatten(1))
        logits = (weights @ hidden.mT + biases[..., None]).unflatten(1, places.shape[1:])
        logits = logits.masked_fill((places >= ends)[..., None], -torch.inf)
        chosen = tables.ranks[nodes][..., None].expand(-1, -1, hidden.shape[1])
        losses = nn.functional.cross_entropy(logits.transpose(1, 2), chosen, reduction="none")
        return (losses * is_used[..., None]).sum(dim=1)

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        """[rows, size] -> [rows, words]. A word that is not in the tree has minus infinity."""
        tables, nodes = self.tables(), len(self.parents)
        lower, tops = tables.children.tensor_split([int(self.index().starts[-2])])
        parents = self.parents[lower]
        logits = nn.functional.linear(hidden, *self._weights_of(lower)).T.float()
        peaks = logits.new_zeros(nodes, len(hidden)).scatter_reduce(
            0, parents[:, None].expand_as(logits), logits.detach(), "amax", include_self=False
        )
        logits = logits - peaks[parents]
        sums = torch.zeros_like(peaks).index_add(0, parents, logits.exp())
        # The extra last row is for the -1 that pads a path.
        steps = logits.new_zeros(nodes + 1, len(hidden))
        steps[lower] = logits - sums[parents].log()
        steps[tops] = self.top_logits(hidden).float().log_softmax(dim=1).T
        paths = tables.paths
        totals = sum((steps[level] for level in paths.T[1:]), steps[paths[:, 0]])
        return totals.masked_fill(paths[:, :1] < 0, -torch.inf).T


class _LowerLosses(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        hidden: Tensor,
        weight: Tensor,
        bias: Tensor,
        tree: TreeIndex,
        choices: np.ndarray,
        sparse: bool,
    ) -> Tensor:
        arrays, rest = (to_numpy(hidden), to_numpy(weight)), (tree.starts, tree.children, choices)
        losses, slopes = choose_children(*arrays, to_numpy(bias), *rest)
        ctx.arguments, ctx.sparse = (*arrays, *rest, slopes), sparse
        return torch.from_numpy(losses)

    @staticmethod
    def backward(ctx: Any, scales: Tensor) -> Any:
        found = children_gradients(*ctx.arguments, to_numpy(scales))
        of_hidden, rows, of_rows, of_biases = map(torch.from_numpy, found)
        shape = ctx.arguments[1].shape
        of_weight = torch.sparse_coo_tensor(rows[None], of_rows, shape, check_invariants=False)
        of_bias = torch.zeros(shape[0]).index_copy_(0, rows, of_biases)
        of_weight = of_weight if ctx.sparse else of_weight.to_dense()
        return of_hidden, of_weight, of_bias, None, None, None
