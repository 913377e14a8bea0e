"""The optimizers that both trainers use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..layers.tree_softmax import TreeSoftmax
from .muon import Muon
from .row_optimizer import RowAdamW
from .schedule import ADAM_BETAS


@contextmanager
def optimizing(
    name: str, model: torch.nn.Module, **options: Any
) -> Iterator[torch.optim.Optimizer]:
    """For a whole run. On the CPU, a tree's table is stepped only where a batch has touched it."""
    layer = getattr(model, "output", None)
    if name != "adamw" or not isinstance(layer, TreeSoftmax) or not layer.weight.is_cpu:
        yield make_optimizer(name, model, **options)
        return
    optimizer = RowAdamW(model.parameters(), layer, betas=ADAM_BETAS, fused=True, **options)
    try:
        yield optimizer
    finally:
        optimizer.release()


def make_optimizer(name: str, model: torch.nn.Module, **options: Any) -> torch.optim.Optimizer:
    """AdamW, Muon or AdaGrad, fused. Made after the model has moved to its device."""
    parameters = list(model.parameters())
    if name == "muon":
        return Muon(model, betas=ADAM_BETAS, fused=True, **options)
    if name == "adagrad":
        return torch.optim.Adagrad(parameters, fused=parameters[0].is_cpu, **options)
    return torch.optim.AdamW(parameters, betas=ADAM_BETAS, fused=True, **options)
