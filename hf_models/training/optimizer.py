"""The optimizers that both trainers use."""

from typing import Any

import torch

from .schedule import ADAM_BETAS


def make_optimizer(name: str, model: torch.nn.Module, **options: Any) -> torch.optim.Optimizer:
    """AdamW or AdaGrad, fused. Made after the model has moved to its device."""
    parameters = list(model.parameters())
    if name == "adagrad":
        return torch.optim.Adagrad(parameters, fused=parameters[0].is_cpu, **options)
    return torch.optim.AdamW(parameters, betas=ADAM_BETAS, fused=True, **options)
