"""Stepping through many sequences at once when they lie end to end, with no padding."""

from typing import NamedTuple

import numpy as np

from .compilation import inline

GROUP = 32
"""Sequences that advance together: enough to reuse the weights, few enough to stay in cache."""


class Sequences(NamedTuple):
    """Where each sequence starts in a flat array, longest first. Empty ones are left out."""

    starts: np.ndarray
    lengths: np.ndarray


def longest_first(lengths: np.ndarray, tokens: int) -> Sequences:
    # The kernels do not check their indices.
    if lengths.sum() != tokens:
        raise ValueError(f"The sequences' lengths add up to {lengths.sum()}, not {tokens}.")
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    return Sequences((lengths.cumsum() - lengths)[order], lengths[order])


@inline
def count_running(lengths: np.ndarray, step: int) -> int:
    """How many of these descending lengths reach past `step`."""
    running = len(lengths)
    while running and lengths[running - 1] <= step:
        running -= 1
    return running
