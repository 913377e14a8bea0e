"""Hashing the beginnings and ends of words into the rows of an embedding table."""

import numpy as np

from .compilation import kernel


@kernel
def hash_affixes(
    chars: np.ndarray, counts: np.ndarray, sizes: np.ndarray, buckets: int
) -> np.ndarray:
    """[words, sizes]: the bucket of each word's first `size` letters, or last if it is negative.

    The marks that open and close each word in `chars` are not letters. Saved models depend on
    this hash, which is 32-bit FNV-1a over the size and the character ids.
    """
    rows = np.empty((len(counts), len(sizes)), np.int64)
    start = 0
    for word in range(len(counts)):
        first, end = start + 1, start + counts[word] - 1
        for column, size in enumerate(sizes):
            begin = first if size > 0 else max(first, end + size)
            value = ((0x811C9DC5 ^ (size & 0xFF)) * 0x01000193) & 0xFFFFFFFF
            for position in range(begin, min(begin + abs(size), end)):
                value = ((value ^ chars[position]) * 0x01000193) & 0xFFFFFFFF
            rows[word, column] = value % buckets
        start += counts[word]
    return rows
