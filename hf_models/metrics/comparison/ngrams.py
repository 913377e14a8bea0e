"""Counting the n-grams that texts share, for many texts at once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

Symbols = Sequence[str]
"""A list of words, or a string of characters."""


def clipped_matches(
    predictions: Sequence[Symbols], references: Sequence[Sequence[Symbols]], order: int
) -> np.ndarray:
    """[predictions, order]. An n-gram counts at most as often as one of the references has it."""
    texts = [*predictions, *chain.from_iterable(references)]
    counts = list(map(len, references))
    lengths = np.array(list(map(len, texts)))
    segments = np.arange(len(predictions))
    owners = np.repeat(np.concatenate([segments, np.repeat(segments, counts)]), lengths)
    # Side 0 is the prediction, and side k its k-th reference.
    sides = np.repeat([0] * len(counts) + [k for n in counts for k in range(1, n + 1)], lengths)
    ends, symbols = np.repeat(np.cumsum(lengths), lengths), _numbered(texts)

    matches = np.zeros((len(predictions), order), np.int64)
    starts, grams, base = np.arange(len(symbols)), owners, symbols.max(initial=0) + 1
    for size in range(order):
        fits = starts + size < ends[starts]
        starts = starts[fits]
        kinds, grams = np.unique(grams[fits] * base + symbols[starts + size], return_inverse=True)
        side = sides[starts]
        seen = [np.bincount(grams[side == k], minlength=len(kinds)) for k in range(max(counts) + 1)]
        shared = np.minimum(seen[0], np.maximum.reduce(seen[1:]))
        owner = np.empty(len(kinds), np.int64)
        owner[grams] = owners[starts]
        matches[:, size] = np.bincount(owner, shared, len(predictions))
        # Only a shared n-gram can start a longer one that is shared.
        lives = shared[grams] > 0
        starts, grams = starts[lives], grams[lives]
    return matches


def ngram_counts(texts: Sequence[Symbols], order: int) -> np.ndarray:
    """[texts, order]"""
    return np.maximum(np.array(list(map(len, texts)))[:, None] - np.arange(order), 0)


def _numbered(texts: list[Symbols]) -> np.ndarray:
    if isinstance(texts[0], str):
        characters = "".join(map(str, texts)).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(characters, np.int32).astype(np.int64)
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int64)
