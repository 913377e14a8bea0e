"""From scores of tags to scores of the chain's states, and back.

State c stands for the tags from bounds[c] up to bounds[c + 1]. `scores` is [tokens, tags].
"""

import numpy as np

from .activations import exp
from .compilation import kernel


@kernel
def best_in_states(scores: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """[tokens, states]: the highest score in each state."""
    best = np.empty((len(scores), len(bounds) - 1), np.float32)
    for token in range(len(scores)):
        row = scores[token]
        for state in range(len(bounds) - 1):
            highest = row[np.uint64(bounds[state])]
            for tag in range(np.uint64(bounds[state] + 1), np.uint64(bounds[state + 1])):
                highest = row[tag] if row[tag] > highest else highest
            best[token, state] = highest
    return best


@kernel
def sum_in_states(scores: np.ndarray, bounds: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """[tokens, states]: the sum of exp(score - peak) in each state. peaks: [tokens]."""
    sums = np.empty((len(scores), len(bounds) - 1), np.float32)
    weights = np.empty(bounds[-1], np.float32)
    for token in range(len(scores)):
        row, peak = scores[token], peaks[token]
        for tag in range(len(weights)):
            weights[tag] = exp(row[tag] - peak)
        for state in range(len(bounds) - 1):
            total = np.float32(0)
            for member in range(np.uint64(bounds[state]), np.uint64(bounds[state + 1])):
                total += weights[member]
            sums[token, state] = total
    return sums


@kernel
def share_among_tags(
    scores: np.ndarray, bounds: np.ndarray, peaks: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    """[tokens, tags]: exp(score - peak) times the factor, [tokens, states], of the tag's state."""
    shares = np.empty((len(scores), bounds[-1]), np.float32)
    for token in range(len(scores)):
        row, peak, share = scores[token], peaks[token], shares[token]
        for state in range(len(bounds) - 1):
            for member in range(np.uint64(bounds[state]), np.uint64(bounds[state + 1])):
                share[member] = factors[token, state]
        for tag in range(len(share)):
            # Denormal gradients would slow down every matrix product that they enter.
            value = share[tag] * exp(row[tag] - peak)
            share[tag] = value if abs(value) > np.float32(1e-15) else np.float32(0)
    return shares


@kernel
def best_tags(scores: np.ndarray, bounds: np.ndarray, states: np.ndarray) -> np.ndarray:
    """[tokens]: the highest-scoring tag of each token's state."""
    tags = np.empty(len(scores), np.int64)
    for token in range(len(scores)):
        best = bounds[states[token]]
        for tag in range(best + 1, bounds[states[token] + 1]):
            if scores[token, tag] > scores[token, best]:
                best = tag
        tags[token] = best
    return tags
