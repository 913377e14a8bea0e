"""The optimizers that both trainers use."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..errors import InputError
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
    optimizer = RowAdamW(
        _by_rate(model, options["lr"]), layer, betas=ADAM_BETAS, fused=True, **options
    )
    try:
        yield optimizer
    finally:
        optimizer.release()


def make_optimizer(name: str, model: torch.nn.Module, **options: Any) -> torch.optim.Optimizer:
    """AdamW, Muon or AdaGrad, fused. Made after the model has moved to its device."""
    groups = _by_rate(model, options.get("lr", 1.0))
    if name == "muon":
        if any(group["rate_share"] != 1 for group in groups):
            raise InputError("Muon would undo an encoder's pretraining; use nnlp.AdamW.v1.")
        return Muon(model, betas=ADAM_BETAS, fused=True, **options)
    if name == "adagrad":
        return torch.optim.Adagrad(groups, fused=groups[0]["params"][0].is_cpu, **options)
    return torch.optim.AdamW(groups, betas=ADAM_BETAS, fused=True, **options)


def _by_rate(model: torch.nn.Module, rate: float) -> list[dict[str, Any]]:
    """A pretrained encoder's parameters learn at their `rate_share` of the rate."""
    groups = defaultdict(list)
    for parameter in model.parameters():
        groups[getattr(parameter, "rate_share", 1)].append(parameter)
    return [{"params": p, "rate_share": share, "lr": share * rate} for share, p in groups.items()]
