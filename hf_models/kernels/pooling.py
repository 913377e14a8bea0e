"""Texts' vectors from a table of word vectors, without the cost of torch's many small calls."""

import numpy as np

from .compilation import kernel


@kernel
def pool_rows(
    table: np.ndarray,
    weights: np.ndarray,
    component: np.ndarray,
    ids: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """Each text's weighted mean, less its part along `component`. A weight of 0 is not counted."""
    pooled = np.zeros((len(lengths), table.shape[1]), np.float32)
    total, start = np.empty(table.shape[1]), 0
    for text, length in enumerate(lengths):
        total.fill(0)
        count, along = 0, 0.0
        for word in ids[start : start + length]:
            weight = np.float64(weights[word])
            if weight > 0:
                count += 1
                for i in range(len(total)):
                    total[i] += weight * table[word, i]
        for i in range(len(total)):
            along += total[i] * component[i]
        for i in range(len(total)):
            pooled[text, i] = (total[i] - along * component[i]) / max(count, 1)
        start += length
    return pooled
