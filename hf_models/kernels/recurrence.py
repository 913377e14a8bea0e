"""One direction's recurrence, and its gradient.

With four gates, in the order i, f, g, o, the cell is an LSTM's. With one, it is Elman's tanh.
"""

import numpy as np

from .activations import sigmoid, tanh
from .compilation import inline, kernel
from .matmul import PackedMatrix, multiply
from .sequences import GROUP, Sequences, count_running
from .tile import PANEL

TAPE_ROWS = {4: 7, 1: 2}
"""By the number of gates: the vectors that a token records. The last is the state before it."""
_ONE = np.float32(1)


@inline
def _position(start: int, length: int, step: int, direction: int) -> int:
    return start + length - 1 - step if direction else start + step


@kernel
def recur(
    projected: np.ndarray,
    rows: np.ndarray,
    recurrent: PackedMatrix,
    sequences: Sequences,
    direction: int,
    hidden: np.ndarray,
    tape: np.ndarray,
) -> None:
    """Fill one direction (0 forward, 1 backward) of `hidden`, [tokens, directions, size].

    projected: [any, directions, gates * size], the inputs' share of the gates, with the bias.
    rows: [tokens], each token's row of `projected`.
    recurrent: [size, gates * size].
    tape: [tokens, TAPE_ROWS, size] to record the gates, an LSTM's cell after and before, and the
        state before, for `recur_backward`; or with no rows, to record nothing.
    """
    size, width = hidden.shape[2], projected.shape[2]
    gates = np.empty((GROUP, len(recurrent.panels) * PANEL), np.float32)
    for first in range(0, len(sequences.starts), GROUP):
        starts = sequences.starts[first : first + GROUP]
        lengths = sequences.lengths[first : first + GROUP]
        states = np.zeros((len(starts), size), np.float32)
        cells = np.zeros((len(starts), size), np.float32)
        for step in range(lengths[0]):
            running = count_running(lengths, step)
            multiply(states[: running if step else 0], recurrent, gates)
            for s in range(running):
                token = _position(starts[s], lengths[s], step, direction)
                gate, cell, state = gates[s, :width], cells[s], states[s]
                given = projected[rows[token], direction]
                for j in range(width):
                    gate[j] = gate[j] + given[j] if step else given[j]
                if len(tape):
                    _copy(state, tape[token, -1])
                if width == size:
                    for j in range(size):
                        gate[j] = tanh(gate[j])
                    _copy(gate, state)
                else:
                    if len(tape):
                        _copy(cell, tape[token, 5])
                    _activate(gate, size)
                    _advance(gate, cell, state)
                    if len(tape):
                        _copy(cell, tape[token, 4])
                _copy(state, hidden[token, direction])
                if len(tape):
                    _copy(gate, tape[token].reshape(-1))


@inline
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@inline
def _activate(gate: np.ndarray, size: int) -> None:
    for j in range(2 * size):
        gate[j] = sigmoid(gate[j])
    candidate, emit = gate[2 * size :], gate[3 * size :]
    for j in range(size):
        candidate[j] = tanh(candidate[j])
    for j in range(size):
        emit[j] = sigmoid(emit[j])


@inline
def _advance(gate: np.ndarray, cell: np.ndarray, state: np.ndarray) -> None:
    size = len(cell)
    keep, candidate, emit = gate[size:], gate[2 * size :], gate[3 * size :]
    for j in range(size):
        cell[j] = keep[j] * cell[j] + gate[j] * candidate[j]
    for j in range(size):
        state[j] = emit[j] * tanh(cell[j])


@kernel
def recur_backward(
    d_hidden: np.ndarray,
    tape: np.ndarray,
    transposed: PackedMatrix,
    sequences: Sequences,
    direction: int,
    d_projected: np.ndarray,
) -> None:
    """Fill one direction of `d_projected`, [tokens, directions, gates * size].

    transposed: [gates * size, size].
    """
    size, width = d_hidden.shape[2], d_projected.shape[2]
    d_gates = np.empty((GROUP, width // size, size), np.float32)
    flat_d_gates = d_gates.reshape(GROUP, width)
    for first in range(0, len(sequences.starts), GROUP):
        starts = sequences.starts[first : first + GROUP]
        lengths = sequences.lengths[first : first + GROUP]
        d_states = np.zeros((len(starts), len(transposed.panels) * PANEL), np.float32)
        d_cells = np.zeros((len(starts), size), np.float32)
        for step in range(lengths[0] - 1, -1, -1):
            running = count_running(lengths, step)
            for s in range(running):
                token = _position(starts[s], lengths[s], step, direction)
                d_state = d_states[s, :size]
                for j in range(size):
                    d_state[j] += d_hidden[token, direction, j]
                if width == size:
                    state = tape[token, 0]
                    for j in range(size):
                        d_gates[s, 0, j] = d_state[j] * (_ONE - state[j] * state[j])
                else:
                    _retreat(tape[token], d_state, d_cells[s], d_gates[s])
                _copy(flat_d_gates[s], d_projected[token, direction])
            multiply(flat_d_gates[: running if step else 0], transposed, d_states)


@inline
def _retreat(
    record: np.ndarray, d_state: np.ndarray, d_cell: np.ndarray, d_gates: np.ndarray
) -> None:
    """The gradient of `_activate` and `_advance`."""
    admit, keep, candidate, emit = record[0], record[1], record[2], record[3]
    cell, cell_before = record[4], record[5]
    for j in range(len(cell)):
        squashed = tanh(cell[j])
        d_cell[j] += d_state[j] * emit[j] * (_ONE - squashed * squashed)
        d_gates[3, j] = d_state[j] * squashed * emit[j] * (_ONE - emit[j])
    for j in range(len(cell)):
        d_admitted = d_cell[j] * admit[j]
        d_gates[0, j] = d_admitted * candidate[j] * (_ONE - admit[j])
        d_gates[2, j] = d_admitted * (_ONE - candidate[j] * candidate[j])
    for j in range(len(cell)):
        d_cell[j] *= keep[j]
        d_gates[1, j] = d_cell[j] * cell_before[j] * (_ONE - keep[j])
