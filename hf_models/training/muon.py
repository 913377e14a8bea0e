"""Muon (Jordan et al. 2024): momentum whose singular values are all brought near one.

torch's own always works in bfloat16, which most CPUs run many times more slowly than float32.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from ..layers.rounding import rounded_products

_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.775, 2.0315
_ITERATIONS = 5
# Steps this large let AdamW's learning rate and weight decay serve for both (Liu et al. 2025).
_ADAM_STEP_SIZE = 0.2


class Muon(torch.optim.AdamW):
    """Muon for the weights of linear layers, and AdamW for the other parameters."""

    def __init__(self, model: nn.Module, **options: Any) -> None:
        tables = {m.weight for m in model.modules() if isinstance(m, nn.Embedding)}
        linear = {m.weight for m in model.modules() if isinstance(m, nn.Linear)} - tables
        groups = [[p for p in model.parameters() if (p in linear) == is_one] for is_one in (0, 1)]
        super().__init__([{"params": group} for group in groups], **options)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group, by_shape = self.param_groups[1], defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for shape, weights in by_shape.items():
            directions = _orthogonalised(torch.stack(list(map(self._direction, weights))))
            size = group["lr"] * _ADAM_STEP_SIZE * max(shape) ** 0.5
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(weights, directions.unbind(), alpha=-size)
        super().step()

    def _direction(self, weight: Any) -> Tensor:
        """Nesterov's. The gradient is used up, so that AdamW passes the weight over."""
        gradient, weight.grad = weight.grad, None
        if not (state := self.state[weight]):
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        direction: Tensor = gradient.lerp(
            state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM
        )
        return direction


def _orthogonalised(matrices: Tensor) -> Tensor:
    """[any, rows, columns], by Newton-Schulz iterations."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT.contiguous()).mT
    a, b, c = _QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    with rounded_products(matrices.device):
        for _ in range(_ITERATIONS):
            gram = matrices @ matrices.mT
            matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices.float()
