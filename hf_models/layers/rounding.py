"""Training in bfloat16 on the CPUs that multiply it in hardware, at several times the speed."""

from contextlib import nullcontext
from typing import Any

import torch

from ..kernels.lanes import FEATURES

HAS_FAST_BFLOAT16 = "+avx512bf16" in FEATURES


def rounded_products(is_wanted: bool) -> Any:
    """A context for the forward pass. It holds for one thread only."""
    is_quick = is_wanted and HAS_FAST_BFLOAT16
    return torch.autocast("cpu", torch.bfloat16) if is_quick else nullcontext()
