"""Temperature scaling (Guo et al. 2017), fitted to whether the predictions are right."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

_STEP = math.log(1.25)
_LOWEST, _HIGHEST = -3, 9
# Worth a few predictions, so that a dev set with no errors does not make the model sure of all.
_PULL_TO_ONE = 2.0
_FLOOR = 1e-6


class Outcome(NamedTuple):
    """A prediction for words[start:end] beside the corpus's label, or a label that was missed."""

    words: Sequence[str]
    start: int
    end: int
    gold: str | None
    predicted: str | None
    confidence: float = 0.0
    note: str = ""
    """What the corpus has there, when it has no label for exactly these words."""

    @property
    def is_right(self) -> bool:
        return self.gold == self.predicted


def fit_temperature(outcomes_at: Callable[[float], Sequence[Outcome]]) -> float:
    """The temperature at which confidences predict best, by log loss, what is right.

    It walks downhill on a grid, since each try runs the model, and ends on a parabola's vertex.
    """

    @cache
    def loss(steps: int) -> float:
        predictions = [o for o in outcomes_at(math.exp(steps * _STEP)) if o.predicted is not None]
        chances = np.array([o.confidence if o.is_right else 1 - o.confidence for o in predictions])
        return float(_PULL_TO_ONE * (steps * _STEP) ** 2 - np.log(chances + _FLOOR).sum())

    steps = 0
    for direction in (1, -1):
        while _LOWEST < steps < _HIGHEST and loss(steps + direction) < loss(steps):
            steps += direction
    if not _LOWEST < steps < _HIGHEST:
        return math.exp(steps * _STEP)
    below, above = (loss(steps + side) - loss(steps) for side in (-1, 1))
    return math.exp((steps + (below - above) / (2 * (below + above) or 1)) * _STEP)
