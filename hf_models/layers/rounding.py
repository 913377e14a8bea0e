"""Training in bfloat16 where the hardware multiplies it, at several times the speed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..kernels.lanes import FEATURES

# Not cuDNN's, which makes a plan for each new shape, and our shapes change at every step.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# For the same reason, oneDNN's usual 1,024 plans would waste over a gigabyte.
_CPU_PLAN_CACHES = "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and "+avx512bf16" in FEATURES


@contextmanager
def rounded_products(device: torch.device, is_wanted: bool = True) -> Iterator[None]:
    """A context for the forward pass. It holds for one thread only."""
    if not (is_wanted and has_fast_bfloat16(device)):
        yield
        return
    for name in _CPU_PLAN_CACHES:
        os.environ.setdefault(name, "32")
    attention = sdpa_kernel(_ATTENTION) if device.type == "cuda" else nullcontext()
    with torch.autocast(device.type, torch.bfloat16), attention:
        yield
