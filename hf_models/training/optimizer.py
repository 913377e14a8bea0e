"""The optimizer that both trainers use."""

from typing import Any

import torch

from .schedule import ADAM_BETAS


def adamw(model: torch.nn.Module, **options: Any) -> torch.optim.AdamW:
    """Fused AdamW. Made after the model has moved to its device."""
    return torch.optim.AdamW(model.parameters(), **{"betas": ADAM_BETAS, "fused": True, **options})
