"""word2vec's random draws: the words that are kept, each one's window, and its noise words."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from .compilation import inline, kernel
from .random_draws import random_bits

UNKNOWN, END_OF_TEXT = -1, -2
"""What a stream of word ids may hold besides."""

_HALF, _LOW_BITS = uint64(32), uint64(0xFFFFFFFF)


class Sampler(NamedTuple):
    keep: np.ndarray
    """[words]: each one's chance of being kept, in 2**-32."""
    aliases: np.ndarray
    """[words, 2]: Walker's table of the noise distribution."""
    window: int
    negatives: int


class Windows(NamedTuple):
    """Step s predicts words[targets[s]] from the rest of words[starts[s] : ends[s]]."""

    words: np.ndarray
    targets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    paragraphs: np.ndarray
    """Each step's row in the table of paragraphs, or -1."""
    noise: np.ndarray
    """[steps, negatives]"""


@inline
def _below(bits: uint64, limit: int) -> np.int64:
    return np.int64(((bits >> _HALF) * uint64(limit)) >> _HALF)


@kernel
def draw_windows(
    ids: np.ndarray, first: int, last: int, paragraphs: np.ndarray, sampler: Sampler, seed: int
) -> Windows:
    """The steps whose targets are in ids[first:last]. The ids around those are only context.

    paragraphs: the row of each text in `ids`, or empty. A word with nothing to be predicted from
    gets no step.
    """
    state = random_bits(uint64(seed))[1]
    columns = np.empty((6, len(ids) + 1), np.int32)
    words, places, targets = columns[0], columns[1], columns[2]
    starts, ends, rows = columns[3], columns[4], columns[5]
    kept = steps = text = opening = 0
    for place in range(len(ids) + 1):
        word = ids[place] if place < len(ids) else END_OF_TEXT
        if word >= 0:
            state, bits = random_bits(state)
            words[kept], places[kept] = word, place
            kept += (bits >> _HALF) <= sampler.keep[word]
        elif word == END_OF_TEXT:
            row = paragraphs[text] if text < len(paragraphs) else -1
            for target in range(opening, kept):
                if first <= places[target] < last and (kept - opening > 1 or row >= 0):
                    state, bits = random_bits(state)
                    reach = 1 + _below(bits, sampler.window)
                    targets[steps], rows[steps] = target, row
                    starts[steps] = max(target - reach, opening)
                    ends[steps] = min(target + reach + 1, kept)
                    steps += 1
            text, opening = text + 1, kept
    noise, aliases = np.empty(steps * sampler.negatives, np.int32), sampler.aliases
    for i in range(len(noise)):
        state, bits = random_bits(state)
        word = _below(bits, len(aliases))
        other = np.int64(aliases[word, 1])
        noise[i] = other + (word - other) * ((bits & _LOW_BITS) <= aliases[word, 0])
    table = noise.reshape(steps, sampler.negatives)
    return Windows(words[:kept], targets[:steps], starts[:steps], ends[:steps], rows[:steps], table)


@kernel
def hash_texts(ids: np.ndarray, state: int, keys: np.ndarray) -> np.int64:
    """Fill in a key for each text that ends in `ids`. Returns the state for the ids that follow.

    Saved paragraph vectors depend on this hash.
    """
    value, text = uint64(state), 0
    for word in ids:
        value = random_bits(value ^ uint64(np.int64(word)))[1]
        if word == END_OF_TEXT:
            keys[text], value, text = np.int64(value), uint64(0), text + 1
    return np.int64(value)


def in_bits(chances: np.ndarray) -> np.ndarray:
    return (np.clip(chances, 0, 1) * (2**32 - 1)).astype(np.uint32)


def alias_table(weights: np.ndarray) -> np.ndarray:
    """Each word's chance of being taken when it is drawn, and the word that is taken otherwise."""
    shares = weights * (len(weights) / weights.sum())
    others = np.arange(len(weights))
    small, large = (np.flatnonzero(side).tolist() for side in (shares < 1, shares >= 1))
    while small and large:
        short, tall = small.pop(), large[-1]
        others[short] = tall
        shares[tall] -= 1 - shares[short]
        if shares[tall] < 1:
            small.append(large.pop())
    return np.stack([in_bits(shares), others.astype(np.uint32)], axis=1)
