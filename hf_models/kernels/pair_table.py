"""A hash table from pairs of ids to a number: a trie's branches, or a list of merges."""

import numpy as np
from numpy import uint64

from .compilation import kernel, step

ABSENT = -1


@step
def _slot(table: np.ndarray, key: int) -> int:
    mask = len(table) - 1
    slot = np.int64((uint64(key) * uint64(0x9E3779B97F4A7C15)) >> uint64(32)) & mask
    while table[slot, 0] != key and table[slot, 0] != ABSENT:
        slot = (slot + 1) & mask
    return int(slot)


@step
def find(table: np.ndarray, left: int, right: int) -> int:
    """The pair's row in the list that the table was made from, or ABSENT."""
    return int(table[_slot(table, (np.int64(left) << 32) | right), 1])


@kernel
def pair_table(pairs: np.ndarray) -> np.ndarray:
    """pairs: [any, 2] int64."""
    size = 4
    while size < 4 * len(pairs):
        size *= 2
    table = np.full((size, 2), ABSENT, np.int64)
    for row in range(len(pairs)):
        key = (pairs[row, 0] << 32) | pairs[row, 1]
        slot = _slot(table, key)
        table[slot, 0], table[slot, 1] = key, row
    return table
