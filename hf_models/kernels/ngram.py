"""Looking words up in a back-off n-gram model. `Trie` is described in layers/ngram_table.py."""

from typing import NamedTuple

import numpy as np

from .compilation import kernel, step

UNKNOWN, START, END = 0, 1, 2
"""The ids of <unk>, <s> and </s>. A stream is sentences end to end, each opened by START."""

_SEARCHES_AT_ONCE = 256


class Trie(NamedTuple):
    order: int
    words: np.ndarray
    log_probs: np.ndarray
    backoffs: np.ndarray
    starts: np.ndarray


@step
def _find(words: np.ndarray, first: int, count: int, word: int) -> int:
    """The word's place in words[first : first + count], which is sorted, or -1."""
    while count > 1:
        half = count >> 1
        first += half * (words[first + half] <= word)
        count -= half
    return first if count and words[first] == word else -1


@step
def _narrow(
    words: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    wanted: np.ndarray,
    pending: np.ndarray,
    start: int,
    end: int,
) -> None:
    """`_find`'s halving for many searches in turn, so that none waits for another's fetch."""
    left = 0
    for i in range(start, end):
        pending[left] = i
        left += counts[i] > 1
    while left:
        size, left = left, 0
        for k in range(size):
            search = pending[k]
            half = counts[search] >> 1
            firsts[search] += half * (words[np.uint32(firsts[search] + half)] <= wanted[search])
            counts[search] -= half
            pending[np.uint32(left)] = search
            left += counts[search] > 1


@kernel
def score_stream(trie: Trie, stream: np.ndarray) -> np.ndarray:
    """Each word's log-probability. Those of START mean nothing.

    It goes an order at a time, in short loops, so that many fetches from memory are under way.
    """
    scores = np.empty(len(stream), np.float32)
    columns = np.empty((5, len(stream)), np.int32)
    wanted, pending = columns[4], np.empty(_SEARCHES_AT_ONCE, np.uint32)
    places, nodes, firsts, counts = columns[0], columns[1], columns[2], columns[3]
    active = 0
    for t in range(len(stream)):
        scores[t] = trie.log_probs[stream[t]]
        places[active], nodes[active] = t + 1, stream[t]
        active += t + 1 < len(stream) and stream[t + 1] != START
    for _ in range(1, trie.order):
        for i in range(active):
            firsts[i] = trie.starts[nodes[i]]
            counts[i] = trie.starts[nodes[i] + 1] - firsts[i]
            scores[places[i]] += trie.backoffs[nodes[i]]
            wanted[i] = stream[places[i]]
        for start in range(0, active, len(pending)):
            _narrow(
                trie.words,
                firsts,
                counts,
                wanted,
                pending,
                start,
                min(start + len(pending), active),
            )
        kept = 0
        for i in range(active):
            places[kept], nodes[kept] = places[i], firsts[i]
            kept += counts[i] > 0 and trie.words[firsts[i]] == wanted[i]
        active = 0
        for i in range(kept):
            t, node = places[i], nodes[i]
            scores[t] = trie.log_probs[node]
            places[active], nodes[active] = t + 1, node
            active += t + 1 < len(stream) and stream[t + 1] != START
    return scores


@kernel
def next_word_scores(trie: Trie, size: int, stream: np.ndarray, places: np.ndarray) -> np.ndarray:
    """[places, size]: each word's log-probability after each of these places in the stream."""
    scores = np.empty((len(places), size), np.float32)
    for i, place in enumerate(places):
        for word in range(size):
            scores[i, word] = trie.log_probs[word]
        for first in range(place, max(place + 1 - trie.order, -1), -1):
            node = np.int64(stream[first])
            for t in range(first + 1, place + 1):
                if node >= 0:
                    start, end = np.int64(trie.starts[node]), np.int64(trie.starts[node + 1])
                    node = _find(trie.words, start, end - start, stream[t])
            if node >= 0:
                for word in range(size):
                    scores[i, word] += trie.backoffs[node]
                for child in range(trie.starts[node], trie.starts[node + 1]):
                    scores[i, trie.words[child]] = trie.log_probs[child]
            if stream[first] == START:
                break
        scores[i, START] = -np.inf
    return scores
