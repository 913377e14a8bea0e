"""Weighted sums of a table's rows, with the same weights for each sum."""

from typing import Any

import torch
from torch import Tensor, nn

from ..kernels.row_steps import scatter_rows
from .packed import to_numpy


def weighted_rows(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    """table: [any, size]. rows: [sums, terms]. weights: [terms], constants. -> [sums, size]"""
    if table.requires_grad and table.is_cpu and table.dtype == torch.float32:
        result: Tensor = _WeightedRows.apply(table, rows, weights)
        return result
    return _sums(table, rows, weights)


def _sums(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    shares = weights.expand_as(rows).contiguous()
    return nn.functional.embedding_bag(rows, table, mode="sum", per_sample_weights=shares)


class _WeightedRows(torch.autograd.Function):
    """torch's own backward pass sorts the rows first, and takes five times as long."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
        ctx.arguments = len(table), to_numpy(rows), to_numpy(weights)
        return _sums(table.detach(), rows, weights)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return torch.from_numpy(scatter_rows(*ctx.arguments, to_numpy(gradient))), None, None
