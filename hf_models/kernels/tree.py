"""The softmaxes below a tree's root, each over the children of one node on a target's path.

A choice is an item of the batch, the node that it must choose, and that node's parent.
"""

import numpy as np

from .activations import exp
from .compilation import kernel


@kernel
def choose_children(
    hidden: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    starts: np.ndarray,
    children: np.ndarray,
    choices: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each item's summed loss, and the loss's slope at each choice's logits, end to end."""
    losses = np.zeros(len(hidden), np.float32)
    size = 0
    for c in range(len(choices)):
        size += starts[choices[c, 2] + 1] - starts[choices[c, 2]]
    slopes, done = np.empty(size, np.float32), 0
    for c in range(len(choices)):
        item, chosen, parent = choices[c, 0], choices[c, 1], choices[c, 2]
        first, count = starts[parent], starts[parent + 1] - starts[parent]
        highest, rank = np.float32(-np.inf), 0
        for k in range(count):
            child = children[first + k]
            logit = bias[child]
            for i in range(weight.shape[1]):
                logit += hidden[item, i] * weight[child, i]
            slopes[done + k], highest = logit, max(highest, logit)
            rank = k if child == chosen else rank
        margin, total = highest - slopes[done + rank], np.float32(0)
        for k in range(done, done + count):
            slopes[k] = exp(max(slopes[k] - highest, np.float32(-40)))
            total += slopes[k]
        for k in range(done, done + count):
            slopes[k] /= total
        slopes[done + rank] -= 1
        losses[item] += margin + np.log(total)
        done += count
    return losses, slopes


@kernel
def children_gradients(
    hidden: np.ndarray,
    weight: np.ndarray,
    starts: np.ndarray,
    children: np.ndarray,
    choices: np.ndarray,
    slopes: np.ndarray,
    scales: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The gradient of `hidden`; the rows that were touched; and those of their weights and biases.

    The choices are in order of their parents. `scales` is the gradient of each item's loss.
    """
    size = 0
    for c in range(len(choices)):
        if c == 0 or choices[c, 2] != choices[c - 1, 2]:
            size += starts[choices[c, 2] + 1] - starts[choices[c, 2]]
    of_hidden, rows = np.zeros_like(hidden), np.empty(size, np.int64)
    of_weight, of_bias = np.zeros((size, weight.shape[1]), np.float32), np.zeros(size, np.float32)
    done = top = count = 0
    for c in range(len(choices)):
        item, parent = choices[c, 0], choices[c, 2]
        if c and parent != choices[c - 1, 2]:
            top += count
        first, count = starts[parent], starts[parent + 1] - starts[parent]
        state, of_state = hidden[item], of_hidden[item]
        for k in range(count):
            rows[top + k], slope = children[first + k], slopes[done + k] * scales[item]
            row, of_row = weight[rows[top + k]], of_weight[top + k]
            of_bias[top + k] += slope
            for i in range(len(row)):
                of_state[i] += slope * row[i]
                of_row[i] += slope * state[i]
        done += count
    return of_hidden, rows, of_weight, of_bias
