"""Stochastic gradient descent for word2vec and paragraph vectors, safe to run in many threads.

A step scores all its inputs against one set of outputs, which makes it a small matrix product
(Ji et al. 2016). The words in the window are kept in a ring of local rows: each is put together
from the table as it enters, and its change is added back as it leaves. Threads write to the
tables without locks, but each has its own copy of the busiest outputs, which would otherwise
spend their time moving between the cores' caches.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from .compilation import kernel, step
from .objectives import collect_loss, logistic, softmax
from .rows import (
    GROUP,
    add_row,
    prefetch_row,
    score_group,
    set_row,
    update_group,
    update_group_once,
)
from .windows import Sampler, Windows, draw_windows

OBJECTIVES = ("negative", "nce", "hierarchical", "softmax")
_NEGATIVE, _NCE, _HIERARCHICAL, _SOFTMAX = range(4)

# The outputs move by the sum over a step's inputs, which with many would overshoot.
MOST_INPUTS = 12
# `logistic`'s product may double with each input, and float32 ends at 2**128.
_INPUTS_BETWEEN_LOGARITHMS = 120 - MOST_INPUTS
# About the share of its way that an output goes for one input, at a rate of 1.
_CURVATURE = 0.25
_ONE = float32(1)


class Network(NamedTuple):
    """The tables' rows are padded with zeros. A list of lists is `starts` and flat values."""

    inputs: np.ndarray
    outputs: np.ndarray
    """The output layer's rows, then each thread's copy of the busy ones."""
    paragraphs: np.ndarray
    width: int
    averages: bool
    """Whether a step has the mean of its inputs as its one input."""
    objective: int
    words: int
    threads: int
    first_busy: int
    offsets: np.ndarray
    """For each word, what NCE adds to its score."""
    row_starts: np.ndarray
    rows: np.ndarray
    """The rows of `inputs` whose mean is each word's vector. If empty, it has just its own."""
    path_starts: np.ndarray
    paths: np.ndarray
    """The decisions that lead to each word: twice the output's row, plus 1 for a yes."""


class Workspace(NamedTuple):
    """What one thread writes besides the tables."""

    local: np.ndarray
    """The ring; a copy of it as each word entered; the mean and its copy; the paragraph."""
    ring: int
    """A power of two that exceeds the widest window."""
    sources: np.ndarray
    groups: np.ndarray
    signs: np.ndarray
    offsets: np.ndarray
    scores: np.ndarray
    losses: np.ndarray
    first_copy: int
    """Where this thread's copy of the busy rows starts among the outputs."""
    borrowed: np.ndarray
    """The busy rows as they were when they were copied."""
    visits: np.ndarray
    """The number of inputs that each of them has met since, and a spare for other rows."""


@step
def _enter(network: Network, work: Workspace, word: int, slot: int) -> None:
    if len(network.rows):
        start, end = network.row_starts[word], network.row_starts[word + 1]
        share = _ONE / float32(end - start)
        set_row(work.local, slot, network.inputs, network.rows[start], share, network.width)
        for i in range(start + 1, end):
            add_row(work.local, slot, network.inputs, network.rows[i], share, network.width)
    else:
        set_row(work.local, slot, network.inputs, word, _ONE, network.width)
    set_row(work.local, work.ring + slot, work.local, slot, _ONE, network.width)


@step
def _leave(network: Network, work: Workspace, word: int, slot: int) -> None:
    add_row(work.local, slot, work.local, work.ring + slot, -_ONE, network.width)
    if len(network.rows):
        for i in range(network.row_starts[word], network.row_starts[word + 1]):
            add_row(network.inputs, network.rows[i], work.local, slot, _ONE, network.width)
    else:
        add_row(network.inputs, word, work.local, slot, _ONE, network.width)


@step
def _borrow_busy_rows(network: Network, work: Workspace) -> None:
    outputs, width = network.outputs, network.width
    for i in range(len(work.borrowed)):
        set_row(work.borrowed, i, outputs, network.first_busy + i, _ONE, width)
        set_row(outputs, work.first_copy + i, work.borrowed, i, _ONE, width)
        work.visits[i] = 0


@step
def _return_busy_rows(network: Network, work: Workspace, rate: float) -> None:
    """Threads' changes add up, but are averaged where each alone has had time to converge."""
    outputs, width = network.outputs, network.width
    for i in range(len(work.borrowed)):
        if work.visits[i]:
            converged = min(work.visits[i] * rate * _CURVATURE, 1.0)
            share = float32(1 / max(converged * network.threads, 1.0))
            add_row(outputs, work.first_copy + i, work.borrowed, i, -_ONE, width)
            add_row(outputs, network.first_busy + i, outputs, work.first_copy + i, share, width)


@step
def _own_row(network: Network, work: Workspace, row: int) -> int:
    is_busy = np.uint64(row - network.first_busy) < np.uint64(len(work.borrowed))
    return row + (work.first_copy - network.first_busy) * int(is_busy)


@step
def _prefetch(network: Network, work: Workspace, windows: Windows, s: int) -> None:
    word = windows.words[windows.targets[s]]
    if network.objective == _HIERARCHICAL:
        start, end = network.path_starts[word], network.path_starts[word + 1]
        # The nodes near the root are in the cache already.
        for i in range(start + 8, end):
            prefetch_row(network.outputs, _own_row(network, work, network.paths[i] >> 1))
    else:
        prefetch_row(network.outputs, _own_row(network, work, word))
    for k in range(windows.noise.shape[1]):
        prefetch_row(network.outputs, _own_row(network, work, windows.noise[s, k]))


@step
def _choose_outputs(
    network: Network, work: Workspace, windows: Windows, s: int, inputs: int
) -> int:
    """Fill in the rows that step `s` scores, with their signs and offsets. Returns the groups."""
    word, objective = windows.words[windows.targets[s]], network.objective
    start, count = 0, 1 + windows.noise.shape[1]
    if objective == _HIERARCHICAL:
        start = network.path_starts[word]
        count = network.path_starts[word + 1] - start
    elif objective == _SOFTMAX:
        count = network.words
    groups, row = (count + GROUP - 1) // GROUP, 0
    for group in range(groups):
        for slot in range(GROUP):
            k = group * GROUP + slot
            if k >= count:
                sign = 0
            elif objective == _HIERARCHICAL:
                row, sign = network.paths[start + k] >> 1, 2 * (network.paths[start + k] & 1) - 1
            elif objective == _SOFTMAX:
                row, sign = k, 0
            elif k == 0:
                row, sign = word, 1
            else:
                row = windows.noise[s, k - 1]
                sign = -1 if row != word or objective == _NCE else 0
            work.groups[group, slot], work.signs[group, slot] = _own_row(network, work, row), sign
            rank = min(np.uint64(row - network.first_busy), np.uint64(len(work.borrowed)))
            work.visits[rank] += inputs
            if objective == _NCE:
                work.offsets[group, slot] = network.offsets[row]
    return groups


@step
def _gather(windows: Windows, work: Workspace, s: int, start: int, end: int) -> int:
    """List the ring's rows for these places, leaving out the target. Returns their number."""
    count = 0
    for place in range(start, end):
        work.sources[count] = place & (work.ring - 1)
        count += place != windows.targets[s]
    return count


@step
def _descend(
    network: Network,
    work: Workspace,
    sources: np.ndarray,
    groups: int,
    word: int,
    rate: float32,
    frozen: bool,
) -> float:
    """Move the local rows in `sources` and, unless `frozen`, the outputs. Returns the loss."""
    local, outputs, rows, scores = work.local, network.outputs, work.groups, work.scores
    count, width, loss = len(sources), network.width, 0.0
    for group in range(groups):
        for i in range(0, count - 1, 2):
            score_group(2, local, sources, i, outputs, rows, group, scores, width)
        if count & 1:
            score_group(1, local, sources, count - 1, outputs, rows, group, scores, width)
    if network.objective == _SOFTMAX:
        loss = softmax(scores, count, network.words, word, rate)
    else:
        for group in range(groups):
            logistic(scores, group, count, work.signs, work.offsets, rate, work.losses)
            work.losses[2, 0] += count
            if work.losses[2, 0] > _INPUTS_BETWEEN_LOGARITHMS:
                work.losses[2, 0] = 0
                loss += collect_loss(work.losses)
    for group in range(groups):
        if frozen:
            update_group(False, local, sources, count, outputs, rows, group, scores, width)
        elif count == 1:
            update_group_once(local, sources[0], outputs, rows, group, scores, width)
        else:
            update_group(True, local, sources, count, outputs, rows, group, scores, width)
    return loss


@step
def _run(
    network: Network, work: Workspace, windows: Windows, rate: float, fall: float, frozen: bool
) -> float:
    local, sources, width, mask = work.local, work.sources, network.width, work.ring - 1
    mean, paragraph = 2 * work.ring, 2 * work.ring + 2
    reads_words = network.averages or not frozen
    steps, oldest, entered, loss = len(windows.targets), 0, 0, 0.0
    for s in range(steps):
        if s + 1 < steps:
            _prefetch(network, work, windows, s + 1)
        while reads_words and entered < windows.ends[s]:
            if entered - oldest == work.ring:
                if not frozen:
                    _leave(network, work, windows.words[oldest], oldest & mask)
                oldest += 1
            _enter(network, work, windows.words[entered], entered & mask)
            entered += 1
            if entered + 1 < len(windows.words) and not len(network.rows):
                prefetch_row(network.inputs, windows.words[entered + 1])

        count = _gather(windows, work, s, windows.starts[s], windows.ends[s]) if reads_words else 0
        row = windows.paragraphs[s]
        if row >= 0:
            set_row(local, paragraph, network.paragraphs, row, _ONE, width)
            sources[count] = paragraph
            count += 1
        first, end = 0, count
        if network.averages:
            share = _ONE / float32(count)
            set_row(local, mean, local, sources[0], share, width)
            for i in range(1, count):
                add_row(local, mean, local, sources[i], share, width)
            set_row(local, mean + 1, local, mean, _ONE, width)
            sources[count], first, end = mean, count, count + 1

        groups = _choose_outputs(network, work, windows, s, end - first)
        word, now = windows.words[windows.targets[s]], float32(rate - fall * s / steps)
        for i in range(first, end, MOST_INPUTS):
            some = sources[i : min(i + MOST_INPUTS, end)]
            loss += _descend(network, work, some, groups, word, now, frozen)

        if network.averages:
            add_row(local, mean, local, mean + 1, -_ONE, width)
            for i in range(count - 1 if frozen else 0, count):
                add_row(local, sources[i], local, mean, _ONE, width)
        if row >= 0:
            set_row(network.paragraphs, row, local, paragraph, _ONE, width)
    for place in range(oldest, oldest if frozen else entered):
        _leave(network, work, windows.words[place], place & mask)
    return loss + collect_loss(work.losses)


@kernel
def learn(
    network: Network, work: Workspace, windows: Windows, rate: float, fall: float, frozen: bool
) -> float:
    """Take the steps, at a rate that falls by `fall` over them. Returns the sum of their losses.

    If `frozen`, only the paragraphs learn. A row that is part of a mean takes the mean's whole
    step, as in word2vec and fastText, and not its share of it.
    """
    _borrow_busy_rows(network, work)
    loss = _run(network, work, windows, rate, fall, frozen)
    _return_busy_rows(network, work, rate)
    return loss


@kernel
def infer(
    network: Network,
    work: Workspace,
    ids: np.ndarray,
    edges: np.ndarray,
    sampler: Sampler,
    rate: float,
    passes: int,
) -> None:
    """Fit row t of the paragraphs to ids[edges[t] : edges[t + 1]]. Each text has the same seeds."""
    row = np.empty(1, np.int64)
    for text in range(len(edges) - 1):
        words, row[0] = ids[edges[text] : edges[text + 1]], text
        for done in range(passes):
            windows = draw_windows(words, 0, len(words), row, sampler, done)
            learn(network, work, windows, rate * (1 - done / passes), rate / passes, passes > 0)
