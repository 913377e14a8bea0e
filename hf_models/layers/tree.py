"""Trees whose leaves are words.

A tree is an array of each node's parent. The words are the first nodes, and the root, which has
no entry, is the last. A node whose parent is -1 is not in the tree.
"""

import heapq
from typing import NamedTuple

import numpy as np


class TreeIndex(NamedTuple):
    starts: np.ndarray
    children: np.ndarray
    """Those of node n are children[starts[n] : starts[n + 1]]."""
    ranks: np.ndarray
    """Each node's place among its parent's children."""
    paths: np.ndarray
    """[words, depth]: the nodes from below the root down to each word, and then -1."""


def index_tree(parents: np.ndarray, words: int) -> TreeIndex:
    root, present = len(parents), np.flatnonzero(parents >= 0)
    children = present[np.argsort(parents[present], kind="stable")]
    starts = np.append(0, np.bincount(parents[present], minlength=root + 1).cumsum())
    ranks = np.zeros(root, np.int64)
    ranks[children] = np.arange(len(children)) - starts[parents[children]]
    upward = np.append(np.where(parents == root, -1, parents), -1).astype(np.int32)
    levels = [np.where(parents[:words] >= 0, np.arange(words, dtype=np.int32), -1)]
    while (above := upward[levels[-1]]).max() >= 0:
        levels.append(above)
    rising = np.stack(levels, axis=1)
    falling = (rising >= 0).sum(axis=1, keepdims=True) - 1 - np.arange(len(levels))
    paths = np.where(falling >= 0, np.take_along_axis(rising, falling, axis=1), -1)
    return TreeIndex(starts, children, ranks, paths)


def huffman_parents(counts: np.ndarray) -> np.ndarray:
    """The binary tree whose paths are shortest on average."""
    heap = [(count, node) for node, count in enumerate(counts.tolist())]
    heapq.heapify(heap)
    parents = np.empty(2 * len(counts) - 2, np.int64)
    for node in range(len(counts), 2 * len(counts) - 1):
        (first_count, first), (second_count, second) = heapq.heappop(heap), heapq.heappop(heap)
        parents[first] = parents[second] = node
        heapq.heappush(heap, (first_count + second_count, node))
    return parents


def frequency_parents(counts: np.ndarray) -> np.ndarray:
    """The commonest words at the top, and the others in even classes of like frequency."""
    listed = round(3 * len(counts) ** 0.5)
    others = np.argsort(-counts, kind="stable")[listed:]
    classes = min(round(2 * len(others) ** 0.5), len(others))
    parents = np.full(len(counts) + classes, len(counts) + classes)
    parents[others] = len(counts) + np.arange(len(others)) * classes // max(len(others), 1)
    return parents


def node_counts(parents: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How often the words under each node occur."""
    totals = np.zeros(len(parents) + 1)
    totals[: len(counts)] = counts
    # A node comes after its parent, unless it is a word.
    np.add.at(totals, parents[: len(counts)], counts)
    for node in range(len(parents) - 1, len(counts) - 1, -1):
        totals[parents[node]] += totals[node]
    return totals[:-1]
