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


def packed_product(inputs: Tensor, matrix: matmul.PackedMatrix, bias: np.ndarray) -> Tensor:
    out = np.empty((inputs.shape[0], matmul.padded(len(bias))), np.float32)
    matmul.affine(to_numpy(inputs), matrix, bias, out)
    return torch.from_numpy(out[:, : len(bias)])


class PackedModule(nn.Module):
    allow_int16 = False
    _packed: tuple[object, Any] | None = None

    def runs_on_kernels(self, weight: Tensor) -> bool:
        return weight.is_cpu and weight.dtype == torch.float32

    def is_predicting(self, weight: Tensor) -> bool:
        return not (self.training or torch.is_grad_enabled()) and self.runs_on_kernels(weight)

    def pack(self, matrix: Tensor) -> matmul.PackedMatrix:
        return matmul.pack(matrix.numpy(force=True), self.allow_int16 and HAS_FAST_INT16)

    def packed(self, build: Callable[[], T], *sources: Tensor, key: object = None) -> T:
        """What `build` returned last time, unless its sources or `key` have changed since."""
        versions = [
            (source.data_ptr(), source.is_inference() or source._version) for source in sources
        ]
        state = versions, self.allow_int16, key
        if self._packed is None or self._packed[0] != state:
            with torch.autocast("cpu", enabled=False):
                self._packed = state, build()
        result: T = self._packed[1]
        return result

    def packed_linear(
        self, inputs: Tensor, weights: Callable[[], tuple[Tensor, Tensor]], *sources: Tensor
    ) -> Tensor:
        """`weights` gives an [outputs, inputs] matrix and a bias, made from the sources."""

        def build() -> tuple[matmul.PackedMatrix, np.ndarray]:
            matrix, bias = weights()
            return self.pack(matrix.T), to_numpy(bias)

        return packed_product(inputs, *self.packed(build, *sources))

    def train(self, mode: bool = True) -> Self:
        # Fused optimizers write to parameters without raising their versions.
        if mode:
            self._packed = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}


def set_precision(network: nn.Module, precision: str) -> None:
    """Predict in int16 on CPUs where that is faster ("auto"), or always in "float32"."""
    if precision not in ("auto", "float32"):
        raise ValueError(f"Unknown precision {precision!r}; choose auto or float32.")
    for module in network.modules():
        if isinstance(module, PackedModule):
            module.allow_int16 = precision == "auto"


def is_rounded(network: nn.Module) -> bool:
    """Whether its precision is "auto"."""
    return any(isinstance(one, PackedModule) and one.allow_int16 for one in network.modules())


class Affine(PackedModule):
    """[rows, inputs] -> [rows, outputs]. It predicts with packed weights."""

    weight: Tensor
    bias: Tensor

    def matrix(self) -> Tensor:
        """[outputs, inputs]"""
        raise NotImplementedError

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.is_predicting(self.bias):
            return nn.functional.linear(inputs, self.matrix(), self.bias)
        return self.packed_linear(
            inputs, lambda: (self.matrix(), self.bias), self.weight, self.bias
        )


class Projection(Affine):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs).uniform_(-1, 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def matrix(self) -> Tensor:
        return self.weight
