"""The one path from words to emission scores, for sentences of any number and length."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
from torch import Tensor

from ...tokenization.windows import overlapping
from ..threads import predict_in_threads

WINDOW = 1152
"""A longer sequence is read this many words at a time, so that memory stays bounded."""
_WORDS_IN_BATCH = 2048

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch(NamedTuple):
    """Sequences that lie end to end, each a sentence or a window of one with its margins."""

    emissions: Tensor
    lengths: np.ndarray
    positions: np.ndarray
    """Each token's place among the words of all the sentences."""
    kept: np.ndarray
    """False for the tokens in a margin, which belong to another window."""


class _Stretch(NamedTuple):
    words: Sequence[str]
    position: int
    keep_from: int
    keep_to: int


def map_batches(
    function: Callable[[Batch], Result], task: Any, sentences: Sequence[Sequence[str]]
) -> list[Result]:
    """`task` is a `LabellingTask`."""

    def run(windows: list[_Stretch]) -> Result:
        emissions, lengths = task.emissions([window.words for window in windows])
        starts = lengths.cumsum() - lengths
        shifts = np.array([window.position for window in windows]) - starts
        kept = np.ones(len(emissions), bool)
        for (words, _, keep_from, keep_to), at in zip(windows, starts.tolist(), strict=True):
            if keep_to - keep_from < len(words):
                kept[at : at + keep_from] = kept[at + keep_to : at + len(words)] = False
        positions = np.arange(len(kept)) + shifts.repeat(lengths)
        return function(Batch(emissions, lengths, positions, kept))

    return predict_in_threads(run, task.model, list(_batches(sentences)))


def whole_batches(items: Sequence[Item], size: Callable[[Item], int]) -> list[list[Item]]:
    """The items in order and uncut, in batches that are small enough to stay in the cache."""
    placed = zip(accumulate(map(size, items)), items, strict=True)
    groups = groupby(placed, key=lambda pair: pair[0] // _WORDS_IN_BATCH)
    return [[item for _, item in group] for _, group in groups]


def _batches(sentences: Sequence[Sequence[str]]) -> Iterator[list[_Stretch]]:
    batch: list[_Stretch] = []
    size = position = 0
    for words in sentences:
        for start, end, keep_from, keep_to in overlapping(len(words), WINDOW) if words else ():
            shown = words[start:end]
            batch.append(_Stretch(shown, position + start, keep_from - start, keep_to - start))
            size += end - start
            if size >= _WORDS_IN_BATCH:
                yield batch
                batch, size = [], 0
        position += len(words)
    if batch:
        yield batch
