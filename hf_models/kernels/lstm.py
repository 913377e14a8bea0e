"""One LSTM direction's recurrence, and its gradient. Gates are in the order i, f, g, o."""

import numpy as np

from .activations import sigmoid, tanh
from .compilation import inline, kernel
from .matmul import PackedMatrix, multiply
from .sequences import GROUP, Sequences, count_running
from .tile import PANEL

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
    """Fill one direction (0 forward, 1 backward) of `hidden`, [tokens, 2, size].

    projected: [any, 2, 4 * size], the inputs' share of the gates, with the bias.
    rows: [tokens], each token's row of `projected`.
    recurrent: [size, 4 * size].
    tape: [tokens, 7, size] to record the gates, the new cell, and the cell and state before
        for `recur_backward`; or with no rows, to record nothing.
    """
    size = hidden.shape[2]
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
                gate, cell, state = gates[s, : 4 * size], cells[s], states[s]
                given = projected[rows[token], direction]
                for j in range(4 * size):
                    gate[j] = gate[j] + given[j] if step else given[j]
                _activate(gate, size)
                if len(tape):
                    record = tape[token].reshape(-1)
                    _copy(gate, record)
                    _copy(cell, record[5 * size :])
                    _copy(state, record[6 * size :])
                _advance(gate, cell, state)
                _copy(state, hidden[token, direction])
                if len(tape):
                    _copy(cell, tape[token, 4])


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
    """Fill one direction of `d_projected`, [tokens, 2, 4 * size]. transposed: [4 * size, size]."""
    size = d_hidden.shape[2]
    d_gates = np.empty((GROUP, 4, size), np.float32)
    flat_d_gates = d_gates.reshape(GROUP, 4 * size)
    for first in range(0, len(sequences.starts), GROUP):
        starts = sequences.starts[first : first + GROUP]
        lengths = sequences.lengths[first : first + GROUP]
        d_states = np.zeros((len(starts), len(transposed.panels) * PANEL), np.float32)
        d_cells = np.zeros((len(starts), size), np.float32)
        for step in range(lengths[0] - 1, -1, -1):
            running = count_running(lengths, step)
            for s in range(running):
                token = _position(starts[s], lengths[s], step, direction)
                admit, keep, candidate, emit = (
                    tape[token, 0],
                    tape[token, 1],
                    tape[token, 2],
                    tape[token, 3],
                )
                cell, cell_before = tape[token, 4], tape[token, 5]
                for j in range(size):
                    d_state = d_states[s, j] + d_hidden[token, direction, j]
                    squashed = tanh(cell[j])
                    d_cells[s, j] += d_state * emit[j] * (_ONE - squashed * squashed)
                    d_gates[s, 3, j] = d_state * squashed * emit[j] * (_ONE - emit[j])
                for j in range(size):
                    d_admitted = d_cells[s, j] * admit[j]
                    d_gates[s, 0, j] = d_admitted * candidate[j] * (_ONE - admit[j])
                    d_gates[s, 2, j] = d_admitted * (_ONE - candidate[j] * candidate[j])
                for j in range(size):
                    d_cells[s, j] *= keep[j]
                    d_gates[s, 1, j] = d_cells[s, j] * cell_before[j] * (_ONE - keep[j])
                _copy(flat_d_gates[s], d_projected[token, direction])
            multiply(flat_d_gates[: running if step else 0], transposed, d_states)
