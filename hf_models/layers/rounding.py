"""Training in bfloat16 where the hardware multiplies it, at several times the speed."""

from contextlib import nullcontext
from typing import Any

import torch

from ..kernels.lanes import FEATURES


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and "+avx512bf16" in FEATURES


def rounded_products(device: torch.device, is_wanted: bool = True) -> Any:
    """A context for the forward pass. It holds for one thread only."""
    is_quick = is_wanted and has_fast_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16) if is_quick else nullcontext()
