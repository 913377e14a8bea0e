"""One bidirectional LSTM layer over sequences without padding."""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ..kernels import lstm, matmul
from ..kernels.sequences import Sequences, longest_first
from .dropout import dropout
from .packed import PackedModule, Projection, to_numpy


class BiLSTM(PackedModule):
    """[tokens, inputs] -> [tokens, 2 * size].

    On the CPU the recurrence runs in our kernel, because torch's fast LSTM takes only padded
    batches. `weight_dropout` drops recurrent weights for a whole batch (Merity et al. 2018).
    """

    def __init__(self, inputs: int, size: int, weight_dropout: float = 0) -> None:
        super().__init__()
        self.size, self.weight_dropout = size, weight_dropout
        self.input = Projection(inputs, 2 * 4 * size)
        self.recurrent = nn.Parameter(torch.empty(2, 4 * size, size).uniform_(-1, 1) / size**0.5)

    def forward(self, inputs: Tensor, lengths: np.ndarray, rows: Tensor | None = None) -> Tensor:
        """With `rows`, token t reads inputs[rows[t]], and a repeated word is projected once."""
        sequences = longest_first(lengths, (inputs if rows is None else rows).shape[0])
        if self.is_predicting(self.recurrent):
            recurrent = self.packed(lambda: [self.pack(matrix.T) for matrix in self.recurrent])
            return _recur(self.input(inputs), rows, recurrent, sequences, record=False)[0]
        if rows is not None:
            inputs = inputs[rows]
        if not self.runs_on_kernels(self.recurrent):
            return self.forward_in_torch(inputs, lengths)
        return _Recurrence.apply(self.input(inputs).float(), self._recurrent(), sequences)

    def forward_in_torch(self, inputs: Tensor, lengths: np.ndarray) -> Tensor:
        if not len(inputs):
            return inputs.new_zeros(0, 2 * self.size)
        tokens = torch.arange(len(inputs)).split(lengths[lengths > 0].tolist())
        layout = pack_sequence(list(tokens), enforce_sorted=False)
        order = layout.data.to(inputs.device)
        start = inputs.new_zeros(2, len(tokens), self.size)
        directions = zip(
            self.input.weight.chunk(2), self._recurrent(), self.input.bias.chunk(2), strict=True
        )
        weights = [w for *matrices, b in directions for w in (*matrices, b, torch.zeros_like(b))]
        with warnings.catch_warnings():
            # cuDNN has to gather the weights on each call, since dropout makes new ones.
            warnings.filterwarnings("ignore", "RNN module weights are not part")
            hidden, *_ = torch.lstm(
                inputs[order],
                layout.batch_sizes,
                (start, start),
                weights,
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=torch.is_grad_enabled(),
                bidirectional=True,
            )
        return hidden[order.argsort()]

    def _recurrent(self) -> Tensor:
        return dropout(self.recurrent, self.weight_dropout, self.training)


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
    def forward(ctx: Any, projected: Tensor, weights: Tensor, sequences: Sequences) -> Tensor:
        recurrent = [matmul.pack(matrix.T) for matrix in to_numpy(weights)]
        hidden, ctx.tapes = _recur(projected, None, recurrent, sequences, record=True)
        ctx.sequences = sequences
        ctx.save_for_backward(weights)
        return hidden

    @staticmethod
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor, Tensor, None]:
        _, tokens, _, size = ctx.tapes.shape
        gradient = to_numpy(d_hidden).reshape(tokens, 2, size)
        d_projected = torch.empty(tokens, 2, 4 * size)
        for direction, matrix in enumerate(to_numpy(ctx.saved_tensors[0])):
            tape, packed = ctx.tapes[direction], matmul.pack(matrix)
            lstm.recur_backward(
                gradient, tape, packed, ctx.sequences, direction, d_projected.numpy()
            )
        states_before = torch.from_numpy(ctx.tapes)[:, :, -1]
        return d_projected.flatten(1), d_projected.permute(1, 2, 0) @ states_before, None
