"""What every comparison of texts shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...errors import InputError

References = Sequence[Sequence[str]]
"""For each prediction, its references."""

MAX_SEGMENT_LENGTH = 500_000
"""An edit distance takes time as the square of the length."""

_SEGMENTS_IN_BLOCK = 256
_LAYOUT = "give a list of strings, and for each of them one reference or a list of references."


class Scorer(ABC):
    """A corpus's scores follow from sums over its segments, which lets them be resampled."""

    def statistics(self, predictions: Sequence[str], references: References) -> np.ndarray:
        """[segments, any]"""
        if not predictions:
            raise InputError("There are no segments to score; give at least one.")
        starts = range(0, len(predictions), _SEGMENTS_IN_BLOCK)
        blocks = (slice(start, start + _SEGMENTS_IN_BLOCK) for start in starts)
        if max(map(len, chain(predictions, *references))) > MAX_SEGMENT_LENGTH:
            limit = f"{MAX_SEGMENT_LENGTH:,} characters"
            raise InputError(f"A segment has over {limit}; split it into sentences or paragraphs.")
        return np.concatenate([self._measure(predictions[b], references[b]) for b in blocks])

    @abstractmethod
    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray: ...

    @abstractmethod
    def scores(self, totals: list[Any]) -> dict[str, Any]:
        """`score` and its details, from the sum of the segments' statistics."""

    @abstractmethod
    def signature(self, reference_count: int | str) -> str:
        """The settings that a score depends on."""

    def compute(self, predictions: Sequence[str], references: References) -> dict[str, Any]:
        return self.summary(self.statistics(predictions, references), references)

    def summary(self, statistics: np.ndarray, references: References) -> dict[str, Any]:
        counts = set(map(len, references))
        signature = self.signature(counts.pop() if len(counts) == 1 else "var")
        return {**self.scores(statistics.sum(axis=0).tolist()), "signature": signature}


def checked_segments(predictions: Any, references: Any) -> tuple[list[str], list[list[str]]]:
    for name, given in (("predictions", predictions), ("references", references)):
        if not _is_list(given):
            raise InputError(f"{name} is a {type(given).__name__}; {_LAYOUT}")
    texts = list(predictions)
    listed = [list(one) if _is_list(one) else [one] for one in references]
    if len(texts) != len(listed):
        counts = f"{len(texts)} predictions and {len(listed)} entries in references"
        raise InputError(f"There are {counts}; {_LAYOUT}")
    if not all(listed) or not all(isinstance(text, str) for text in chain(texts, *listed)):
        raise InputError(f"A prediction or a reference is missing, or is no string; {_LAYOUT}")
    return texts, listed


def _is_list(value: Any) -> bool:
    return not isinstance(value, str | bytes | Mapping) and isinstance(value, Iterable)


def pairs(predictions: Sequence[Any], references: Sequence[Sequence[Any]]) -> Iterator[Any]:
    """Each prediction with each of its references."""
    for prediction, own in zip(predictions, references, strict=True):
        yield from ((prediction, reference) for reference in own)


def best_rows(rows: np.ndarray, merits: Any, references: References) -> np.ndarray:
    """Of the rows for `pairs`, each prediction's first with the highest merit."""
    counts = np.array(list(map(len, references)))
    order = np.lexsort((-np.asarray(merits), np.repeat(np.arange(len(counts)), counts)))
    return rows[order[np.cumsum(counts) - counts]]
