"""The best answer among the windows on a context."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...tokenization.windows import Window

LONGEST_ANSWER = 30
"""In pieces. It is less than a window's margin, so every such span lies whole in a window."""


class Reading(NamedTuple):
    window: Window
    logits: np.ndarray
    """[the window's pieces, 2]: for an answer to start at each, and to end there."""
    none: float
    """The summed logits of the first token, which stands for no answer."""


class Answer(NamedTuple):
    first: int
    last: int
    score: float


def best_answer(readings: Sequence[Reading], is_usable: np.ndarray, may_abstain: bool) -> Answer:
    """Its score is its probability among all spans. No answer has a `first` of -1.

    `is_usable` is False for the pieces that no answer starts or ends in, such as white space.
    """
    tables = [_span_logits(reading, is_usable) for reading in readings]
    table = np.concatenate(tables)
    none = min(reading.none for reading in readings) if may_abstain else -np.inf
    best = table.max(initial=none)
    if best == -np.inf:
        return Answer(-1, -1, 0.0)
    score = float(1 / (np.exp(table - best).sum() + np.exp(none - best)))
    if best == none:
        return Answer(-1, -1, score)
    first, extra = divmod(int(table.argmax()), LONGEST_ANSWER)
    return Answer(first, first + extra, score)


def _span_logits(reading: Reading, is_usable: np.ndarray) -> np.ndarray:
    """[kept pieces, LONGEST_ANSWER]: by a span's first piece, and by its length less one."""
    window = reading.window
    starts, ends = np.where(is_usable[window.read, None], reading.logits, -np.inf).T
    ends = np.append(ends, np.full(LONGEST_ANSWER, -np.inf))
    following = np.lib.stride_tricks.sliding_window_view(ends, LONGEST_ANSWER)
    return np.asarray(starts[window.kept(), None] + following[window.kept()])
