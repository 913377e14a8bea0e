"""Another library's linear layers on our int16 kernel, tuned by low-rank changes (Hu et al. 2022).

Weights that stay fixed are packed once and need no gradient, which more than halves a step.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels import matmul
from ..kernels.tile import HAS_FAST_INT16
from .packed import PackedModule, packed_product, to_numpy
from .rounding import rounded_products

RANK = 16


class Adapter(nn.Module):
    """It is never saved: its layer saves the sum of both, as a plain weight."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.down = nn.Parameter(weight.new_empty(RANK, inputs).uniform_(-1, 1) / inputs**0.5)
        self.up = nn.Parameter(weight.new_zeros(outputs, RANK))
        self.may_have_learnt = False

    def _save_to_state_dict(self, *_: Any, **__: Any) -> None:
        pass

    def _load_from_state_dict(self, *_: Any, **__: Any) -> None:
        self.up.data.zero_()


class PackedLinear(PackedModule, nn.Linear):
    """Made by `pack_linear_layers`. Its state dict is that of the layer that it replaces."""

    adapter: Adapter | None

    def forward(self, inputs: Tensor) -> Tensor:
        is_fixed = not self.weight.requires_grad or self.is_predicting(self.weight)
        is_quick = self.allow_int16 and HAS_FAST_INT16 and self.runs_on_kernels(inputs)
        rows = inputs.reshape(-1, self.in_features)
        if is_fixed and is_quick:
            sources = [self.weight] if self.bias is None else [self.weight, self.bias]
            outputs = _Product.apply(rows, self.packed(lambda: _Matrices(*sources), *sources))
        else:
            # On the CPU only this is rounded, since attention's gradient would be slower.
            with rounded_products(rows.device, self.allow_int16 and self.training and rows.is_cpu):
                outputs = nn.functional.linear(rows, self.weight, self.bias)
            outputs = outputs.to(rows.dtype) if rows.is_cpu else outputs
        if adapter := self.adapter:
            adapter.may_have_learnt |= torch.is_grad_enabled()
            if adapter.may_have_learnt:
                outputs = torch.addmm(outputs, rows @ adapter.down.T, adapter.up.T)
        result: Tensor = outputs.view(*inputs.shape[:-1], self.out_features)
        return result

    def train(self, mode: bool = True) -> "PackedLinear":
        return super().train(mode) if self.weight.requires_grad else nn.Module.train(self, mode)

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        if self.adapter and self.adapter.may_have_learnt:
            merged = torch.addmm(self.weight, self.adapter.up, self.adapter.down)
            destination[f"{prefix}weight"] = merged.detach()


def pack_linear_layers(network: nn.Module) -> None:
    """In place, so that ties, hooks and names all hold."""
    for module in list(network.modules()):
        if type(module) is nn.Linear:
            module.__class__ = PackedLinear
            module.register_module("adapter", None)


class _Matrices:
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self._weight = to_numpy(weight)
        self._bias = np.zeros(len(weight), np.float32) if bias is None else to_numpy(bias)

    @cached_property
    def forward(self) -> tuple[matmul.PackedMatrix, np.ndarray]:
        return matmul.pack(self._weight.T, int16=True), self._bias

    @cached_property
    def backward(self) -> tuple[matmul.PackedMatrix, np.ndarray]:
        return matmul.pack(self._weight, int16=True), np.zeros(self._weight.shape[1], np.float32)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, matrices: _Matrices) -> Tensor:
        context.matrices = matrices
        return packed_product(inputs, *matrices.forward).contiguous()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return packed_product(gradient.float(), *context.matrices.backward), None
