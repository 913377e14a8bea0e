"""Confidence intervals and a paired test, from the statistics of segments."""

from collections.abc import Callable, Iterator

import numpy as np

Figures = Callable[[np.ndarray], list[float]]
"""From summed statistics to the scores that are reported."""

_WEIGHTS_IN_BLOCK = 2_000_000
_ROUNDING = 1e-9


def intervals(statistics: np.ndarray, figures: Figures, resamples: int, seed: int) -> np.ndarray:
    """[figures, 2]: the middle 95% of the scores of bootstrap samples (Koehn 2004)."""
    draw, size = np.random.default_rng(seed), len(statistics)
    scores: list[list[float]] = []
    for rows in _blocks(resamples, size):
        weights = [np.bincount(draw.integers(size, size=size), minlength=size) for _ in range(rows)]
        scores += map(figures, np.array(weights, float) @ statistics)
    return np.percentile(scores, [2.5, 97.5], axis=0).T


def paired_p_values(
    first: np.ndarray, second: np.ndarray, figures: Figures, trials: int, seed: int
) -> np.ndarray:
    """Two-sided, by approximate randomisation (Riezler and Maxwell 2005).

    Each trial swaps the two systems' outputs for a random half of the segments.
    """
    draw, totals = np.random.default_rng(seed), (first.sum(axis=0), second.sum(axis=0))

    def gap(moved: np.ndarray | int) -> np.ndarray:
        return np.abs(np.subtract(figures(totals[0] + moved), figures(totals[1] - moved)))

    gaps: list[np.ndarray] = []
    for rows in _blocks(trials, len(first)):
        swaps = draw.integers(2, size=(rows, len(first))).astype(float)
        gaps += map(gap, swaps @ (second - first))
    return ((np.array(gaps) >= gap(0) - _ROUNDING).sum(axis=0) + 1) / (trials + 1)


def _blocks(rows: int, width: int) -> Iterator[int]:
    step = max(_WEIGHTS_IN_BLOCK // width, 1)
    return (min(step, rows - start) for start in range(0, rows, step))
