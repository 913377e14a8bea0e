"""Layers whose weights are laid out once for the CPU kernels, and again when they change."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels import matmul
from ..kernels.tile import HAS_FAST_INT16

T = TypeVar("T")


def to_numpy(tensor: Tensor) -> np.ndarray:
    """A contiguous array for the kernels; a view when the tensor is on the CPU already."""
    return tensor.contiguous().numpy(force=True)


class PackedModule(nn.Module):
    allow_int16 = False
    _packed: tuple[object, Any] | None = None

    def runs_on_kernels(self, weight: Tensor) -> bool:
        return weight.is_cpu and weight.dtype == torch.float32

    def is_predicting(self, weight: Tensor) -> bool:
        return not (self.training or torch.is_grad_enabled()) and self.runs_on_kernels(weight)

    def pack(self, matrix: Tensor) -> matmul.PackedMatrix:
        return matmul.pack(matrix.numpy(force=True), self.allow_int16 and HAS_FAST_INT16)

    def packed(self, build: Callable[[], T]) -> T:
        """What `build` returned last time, unless a parameter has changed since."""
        state = _versions(self)
        if self._packed is None or self._packed[0] != (state, self.allow_int16):
            with torch.autocast("cpu", enabled=False):
                self._packed = (state, self.allow_int16), build()
        result: T = self._packed[1]
        return result

    def train(self, mode: bool = True) -> Self:
        # Fused optimizers write to parameters without raising their versions.
        if mode:
            self._packed = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}


def _versions(module: Any) -> list[object]:
    # `parameters()` takes longer than a short sentence's arithmetic.
    own = [
        (p.data_ptr(), p.is_inference() or p._version)
        for p in module._parameters.values()
        if p is not None
    ]
    return [own, *map(_versions, module._modules.values())]


def affine(inputs: Tensor, matrix: matmul.PackedMatrix, bias: np.ndarray) -> Tensor:
    out = np.empty((inputs.shape[0], matmul.padded(len(bias))), np.float32)
    matmul.affine(to_numpy(inputs), matrix, bias, out)
    return torch.from_numpy(out[:, : len(bias)])


class Affine(PackedModule):
    """[rows, inputs] -> [rows, outputs]. It predicts with packed weights."""

    bias: Tensor

    def matrix(self) -> Tensor:
        """[outputs, inputs]"""
        raise NotImplementedError

    def forward(self, inputs: Tensor) -> Tensor:
        if self.is_predicting(self.bias):
            packed = self.packed(lambda: (self.pack(self.matrix().T), to_numpy(self.bias)))
            return affine(inputs, *packed)
        return nn.functional.linear(inputs, self.matrix(), self.bias)


class Projection(Affine):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs).uniform_(-1, 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def matrix(self) -> Tensor:
        return self.weight
