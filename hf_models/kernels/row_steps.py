"""Gradients and optimizer steps for the few rows of a large table that a batch has touched."""

import numpy as np

from .compilation import kernel


@kernel
def scatter_rows(
    size: int, rows: np.ndarray, weights: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """A table of `size` rows, to whose row rows[i, j] is added weights[j] * values[i]."""
    table = np.zeros((size, values.shape[1]), np.float32)
    for i in range(len(rows)):
        for j in range(len(weights)):
            total, value, weight = table[rows[i, j]], values[i], weights[j]
            for k in range(len(total)):
                total[k] += weight * value[k]
    return table


@kernel
def add_gradients(
    sums: np.ndarray, places: np.ndarray, touched: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    """Add each value to sums[places[row] - 1]. touched[0] counts the rows, which follow it."""
    for i, row in enumerate(rows):
        if not places[row]:
            touched[0] += 1
            places[row], touched[touched[0]] = touched[0], row
        total, value = sums[places[row] - 1], values[i]
        for k in range(len(total)):
            total[k] += value[k]


@kernel
def step_rows(
    table: np.ndarray,
    moments: np.ndarray,
    sums: np.ndarray,
    places: np.ndarray,
    touched: np.ndarray,
    step: int,
    rate: float,
    memory: float,
    epsilon: float,
) -> None:
    """RMSProp with one second moment for a row. The sums, places and count start afresh.

    moments: [rows, 2], each row's mean square and the step at which that was last true.
    """
    correction = 1 - memory**step
    for i in range(touched[0]):
        row, gradient = touched[i + 1], sums[i]
        square = np.float32(0)
        for k in range(len(gradient)):
            square += gradient[k] * gradient[k]
        kept = moments[row, 0] * memory ** (step - moments[row, 1])
        moments[row, 0], moments[row, 1] = kept + (1 - memory) * square / len(gradient), step
        scale = np.float32(rate / (np.sqrt(moments[row, 0] / correction) + epsilon))
        weights = table[row]
        for k in range(len(gradient)):
            weights[k] -= scale * gradient[k]
            gradient[k] = 0
        places[row] = 0
    touched[0] = 0
