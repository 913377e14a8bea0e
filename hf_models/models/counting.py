"""Counting the n-grams of a stream of ids, by sorting."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernels.ngram import START


class Counts(NamedTuple):
    """The n-grams of one order, sorted as in a `Level`."""

    contexts: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    suffixes: np.ndarray
    """Each one's place, less its first word, among those of the order below."""


def count_ngrams(stream: np.ndarray, size: int, order: int) -> Iterator[Counts]:
    """Those of each order in turn. Every one of the `size` words is a unigram."""
    none = np.zeros(size, np.int32)
    yield Counts(none, np.arange(size, dtype=np.int32), np.bincount(stream, minlength=size), none)
    # The n-gram of the last order that ends at each place, or -1.
    ending, goes_on = stream.astype(np.int32), stream[1:] != START
    for _ in range(1, order):
        places = np.flatnonzero(goes_on & (ending[:-1] >= 0)) + 1
        keys = ending[places - 1].astype(np.int64) << 32 | stream[places]
        by_key = keys.argsort()
        keys, places = keys[by_key], places[by_key]
        is_new = np.diff(keys, prepend=-1) != 0
        firsts = np.flatnonzero(is_new)
        keys, counts = keys[firsts], np.diff(firsts, append=len(places))
        suffixes = ending[places[firsts]]
        yield Counts((keys >> 32).astype(np.int32), keys.astype(np.int32), counts, suffixes)
        ending = np.full(len(stream), -1, np.int32)
        ending[places] = is_new.cumsum(dtype=np.int32) - 1
