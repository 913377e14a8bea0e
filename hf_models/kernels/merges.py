"""BPE dropout (Provilkov, Emelianenko and Voita 2020), from a seed."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy import uint64

from .compilation import kernel
from .pair_table import ABSENT, find
from .random_draws import random_bits, uniform


class Merges(NamedTuple):
    ranks: np.ndarray
    """A pair table."""
    results: np.ndarray
    """The piece that each merge makes."""
    space: int
    """The symbol that starts a word."""


@kernel
def merge_with_dropout(
    symbols: np.ndarray, bounds: np.ndarray, merges: Merges, rate: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's ids, and their bounds.

    At each step every merge in a word is dropped at `rate`, and the best of the rest is made. The
    word is finished when none is left.
    """
    ids, id_bounds = symbols.copy(), np.zeros_like(bounds)
    following, preceding = np.arange(len(ids)) + 1, np.arange(len(ids)) - 1
    state, size = random_bits(uint64(seed))[1], 0
    # An entry is a merge's rank in its upper half, and its position in the lower.
    waiting = [np.int64(0) for _ in range(0)]
    dropped = waiting.copy()
    for number in range(len(bounds) - 1):
        start = bounds[number]
        while start < bounds[number + 1]:
            end = start + 1
            while end < bounds[number + 1] and symbols[end] != merges.space:
                rank = find(merges.ranks, symbols[end - 1], symbols[end])
                if rank != ABSENT:
                    heapq.heappush(waiting, (rank << 32) | (end - 1))
                end += 1
            dropped.clear()
            while len(waiting):
                entry = heapq.heappop(waiting)
                rank, left = entry >> 32, entry & 0xFFFFFFFF
                right = following[left]
                if ids[left] == ABSENT or right == end:
                    continue
                if find(merges.ranks, ids[left], ids[right]) != rank:
                    continue
                state, draw = uniform(state)
                if draw < rate:
                    dropped.append(entry)
                    continue
                while len(dropped):
                    heapq.heappush(waiting, dropped.pop())
                ids[left], ids[right] = merges.results[rank], ABSENT
                following[left] = following[right]
                if following[left] < end:
                    preceding[following[left]] = left
                for first in (preceding[left], left):
                    if first >= start and following[first] < end:
                        rank = find(merges.ranks, ids[first], ids[following[first]])
                        if rank != ABSENT:
                            heapq.heappush(waiting, (rank << 32) | first)
            while start < end:
                ids[size], start = ids[start], following[start]
                size += 1
        id_bounds[number + 1] = size
    return ids[:size], id_bounds
