"""Dropout by a hash of each value's place, so that the backward pass needs only the seed."""

import numpy as np
from numpy import float32, uint32

from .compilation import kernel


@kernel
def drop(values: np.ndarray, rate: float, seed: int, base: np.ndarray | None) -> np.ndarray:
    """The values after dropout, plus `base`. Both are flat."""
    out, threshold, scale = np.empty_like(values), uint32(rate * 2.0**32), float32(1 / (1 - rate))
    for i in range(len(values)):
        bits = uint32(uint32(uint32(i) * uint32(0x9E3779B1)) ^ uint32(seed))
        bits = uint32(uint32(bits ^ (bits >> uint32(16))) * uint32(0x85EBCA6B))
        bits = uint32(uint32(bits ^ (bits >> uint32(13))) * uint32(0xC2B2AE35))
        kept = values[i] * (scale if bits >= threshold else float32(0))
        out[i] = kept if base is None else kept + base[i]
    return out
