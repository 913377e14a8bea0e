"""Label-smoothed cross-entropy and its gradient, made while the logits are in the cache."""

import numpy as np
from numpy import float32

from .activations import exp
from .compilation import kernel

_LOWEST = float32(-40)


@kernel
def smoothed_cross_entropy(logits: np.ndarray, labels: np.ndarray, smoothing: float) -> float:
    """The summed loss. The logits are replaced by its gradient."""
    loss, share = 0.0, float32(smoothing / logits.shape[1])
    for i in range(len(logits)):
        row, bits = logits[i], logits[i].view(np.int32)
        # Numbers from zero up order as their bits do, and an integer maximum vectorises.
        highest, lowest, summed = np.int32(-(2**31)), np.int32(2**31 - 1), float32(0)
        for j in range(len(row)):
            highest, lowest = max(highest, bits[j]), min(lowest, bits[j])
            summed += row[j]
        best = np.int32(highest if highest >= 0 else lowest).view(float32)
        loss -= (1 - smoothing) * row[labels[i]] + share * summed
        total = float32(0)
        for j in range(len(row)):
            row[j] = exp(max(row[j] - best, _LOWEST))
        for j in range(len(row)):
            total += row[j]
        loss += best + np.log(total)
        inverse = float32(1) / total
        for j in range(len(row)):
            row[j] = row[j] * inverse - share
        row[labels[i]] -= 1 - smoothing
    return loss
