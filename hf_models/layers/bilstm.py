"""One bidirectional LSTM layer over sequences without padding."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ..kernels import lstm, matmul
from ..kernels.sequences import Sequences, longest_first
from .packed import PackedModule, affine, to_numpy

_DIRECTIONS = ("l0", "l0_reverse")


class BiLSTM(PackedModule):
    """[tokens, inputs] -> [tokens, 2 * size].

    On the CPU the recurrence runs in our kernel, because torch's fast LSTM takes only padded
    batches. Elsewhere it is `torch.nn.LSTM`, which holds the weights in either case.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, size, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: np.ndarray, rows: Tensor | None = None) -> Tensor:
        """With `rows`, token t reads inputs[rows[t]], and a repeated word is projected once."""
        weight = self.lstm.weight_ih_l0
        if self.is_predicting(weight):
            matrix, bias, recurrent = self.packed(self._pack_weights)
            projected = affine(inputs, matrix, bias)
            return _recur(projected, rows, recurrent, longest_first(lengths), record=False)[0]
        if rows is not None:
            inputs = inputs[rows]
        if not self.runs_on_kernels(weight):
            return self.forward_in_torch(inputs, lengths)
        projected = nn.functional.linear(inputs, *self._input_weights()).float()
        return _Recurrence.apply(projected, longest_first(lengths), *self._both("weight_hh"))

    def forward_in_torch(self, inputs: Tensor, lengths: np.ndarray) -> Tensor:
        if not len(inputs):
            return inputs.new_zeros(0, 2 * self.lstm.hidden_size)
        tokens = torch.arange(len(inputs)).split(lengths[lengths > 0].tolist())
        layout = pack_sequence(list(tokens), enforce_sorted=False).to(inputs.device)
        hidden, _ = self.lstm(layout._replace(data=inputs[layout.data]))
        return hidden.data[layout.data.argsort()]

    def _both(self, name: str) -> list[Tensor]:
        return [getattr(self.lstm, f"{name}_{direction}") for direction in _DIRECTIONS]

    def _input_weights(self) -> tuple[Tensor, Tensor]:
        bias = torch.cat(self._both("bias_ih")) + torch.cat(self._both("bias_hh"))
        return torch.cat(self._both("weight_ih")), bias

    def _pack_weights(self) -> tuple[matmul.PackedMatrix, np.ndarray, list[matmul.PackedMatrix]]:
        weight, bias = self._input_weights()
        recurrent = [self.pack(matrix.T) for matrix in self._both("weight_hh")]
        return self.pack(weight.T), to_numpy(bias), recurrent


def _recur(
    projected: Tensor,
    rows: Tensor | None,
    recurrent: list[matmul.PackedMatrix],
    sequences: Sequences,
    record: bool,
) -> tuple[Tensor, np.ndarray]:
    size = projected.shape[1] // 8
    index = np.arange(projected.shape[0]) if rows is None else to_numpy(rows)
    gates = to_numpy(projected).reshape(-1, 2, 4 * size)
    hidden = np.empty((len(index), 2, size), np.float32)
    tapes = np.empty((2, len(index) if record else 0, 7, size), np.float32)
    for direction, matrix in enumerate(recurrent):
        lstm.recur(gates, index, matrix, sequences, direction, hidden, tapes[direction])
    return torch.from_numpy(hidden.reshape(-1, 2 * size)), tapes


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, projected: Tensor, sequences: Sequences, *weights: Tensor) -> Tensor:
        recurrent = [matmul.pack(to_numpy(weight).T) for weight in weights]
        hidden, ctx.tapes = _recur(projected, None, recurrent, sequences, record=True)
        ctx.sequences = sequences
        ctx.save_for_backward(*weights)
        return hidden

    @staticmethod
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor | None, ...]:
        _, tokens, _, size = ctx.tapes.shape
        gradient = to_numpy(d_hidden).reshape(tokens, 2, size)
        d_projected = torch.empty(tokens, 2, 4 * size)
        for direction, weight in enumerate(ctx.saved_tensors):
            tape, matrix = ctx.tapes[direction], matmul.pack(to_numpy(weight))
            lstm.recur_backward(
                gradient, tape, matrix, ctx.sequences, direction, d_projected.numpy()
            )
        states_before = torch.from_numpy(ctx.tapes)[:, :, -1]
        d_weights = [d_projected[:, d].T @ states_before[d] for d in range(2)]
        return d_projected.flatten(1), None, *d_weights
