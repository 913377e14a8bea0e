"""Sums, samples and the n best over a text's segmentations into pieces (Kudo 2018).

A text is its symbols: the ids of the pieces of one character or byte that spell it.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from .compilation import kernel, step
from .pair_table import ABSENT, find
from .random_draws import random_bits, uniform


class Trie(NamedTuple):
    branches: np.ndarray
    """A pair table of nodes and symbols. Branch i leads to node i + 1; the root is node 0."""
    pieces: np.ndarray
    """The piece that each branch completes, or ABSENT."""
    depth: int


@step
def _edges(symbols: np.ndarray, start: int, trie: Trie, edges: np.ndarray) -> int:
    """Write the end and the id of each piece that can stand at `start`, and count them."""
    node, count = 0, 0
    for end in range(start, len(symbols)):
        branch = find(trie.branches, node, symbols[end])
        if branch == ABSENT:
            break
        node = branch + 1
        if trie.pieces[branch] != ABSENT:
            edges[count, 0], edges[count, 1] = end + 1, trie.pieces[branch]
            count += 1
    return count


@kernel
def suffix_totals(symbols: np.ndarray, trie: Trie, scores: np.ndarray) -> np.ndarray:
    """For each position, the logarithm of the summed weights of all the ways to go on."""
    totals = np.zeros(len(symbols) + 1)
    edges = np.empty((trie.depth, 2), np.int64)
    for start in range(len(symbols) - 1, -1, -1):
        count = _edges(symbols, start, trie, edges)
        total = scores[edges[0, 1]] + totals[edges[0, 0]]
        for edge in range(1, count):
            other = scores[edges[edge, 1]] + totals[edges[edge, 0]]
            total = max(total, other) + np.log1p(np.exp(-abs(total - other)))
        totals[start] = total
    return totals


@kernel
def sample_paths(
    symbols: np.ndarray, bounds: np.ndarray, trie: Trie, scores: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A segmentation of each text, drawn in proportion to its weight: ids, and their bounds."""
    ids, id_bounds = np.empty_like(symbols), np.zeros_like(bounds)
    edges = np.empty((trie.depth, 2), np.int64)
    state, size = random_bits(uint64(seed))[1], 0
    for number in range(len(bounds) - 1):
        text = symbols[bounds[number] : bounds[number + 1]]
        totals, start = suffix_totals(text, trie, scores), 0
        while start < len(text):
            state, left = uniform(state)
            edge = _edges(text, start, trie, edges) - 1
            while edge:
                left -= np.exp(scores[edges[edge, 1]] + totals[edges[edge, 0]] - totals[start])
                if left < 0:
                    break
                edge -= 1
            start, ids[size] = edges[edge, 0], edges[edge, 1]
            size += 1
        id_bounds[number + 1] = size
    return ids[:size], id_bounds


@kernel
def best_paths(
    symbols: np.ndarray, trie: Trie, scores: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to `count` segmentations, best first: their ids, the ids' bounds, and their scores."""
    length = len(symbols)
    best = np.full((length + 1, count + 1), -np.inf)
    best[length, 0] = 0
    # The first piece of each way to go on, where that ends, and the rank of the rest from there.
    links = np.empty((length, count, 3), np.int32)
    edges, used = np.empty((trie.depth, 2), np.int64), np.empty(trie.depth, np.int64)
    for start in range(length - 1, -1, -1):
        choices = _edges(symbols, start, trie, edges)
        used[:] = 0
        for rank in range(count):
            winner = ABSENT
            for edge in range(choices):
                score = scores[edges[edge, 1]] + best[edges[edge, 0], used[edge]]
                if score > best[start, rank]:
                    best[start, rank], winner = score, edge
            if winner == ABSENT:
                break
            link = links[start, rank]
            link[0], link[1], link[2] = edges[winner, 1], edges[winner, 0], used[winner]
            used[winner] += 1

    found = int((best[0] > -np.inf).sum())
    ids, bounds, size = np.empty(found * length, np.int32), np.zeros(found + 1, np.int64), 0
    for path in range(found):
        start, rank = 0, path
        while start < length:
            ids[size], start, rank = links[start, rank]
            size += 1
        bounds[path + 1] = size
    return ids[:size], bounds, best[0, :found]
