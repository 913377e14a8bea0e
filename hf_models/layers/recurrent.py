"""One recurrent layer, an LSTM or an Elman network, over sequences without padding."""

import warnings
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ..kernels import matmul, recurrence
from ..kernels.sequences import Sequences, longest_first
from ..kernels.tile import HAS_FAST_INT16
from .dropout import dropout
from .packed import PackedModule, Projection, to_numpy
from .rounding import rounded_products


class Recurrent(PackedModule):
    """[tokens, inputs] -> [tokens, directions * size].

    On the CPU the recurrence runs in our kernel, because torch's fast LSTM takes only padded
    batches. `weight_dropout` drops recurrent weights for a whole batch (Merity et al. 2018).
    """

    def __init__(
        self,
        inputs: int,
        size: int,
        weight_dropout: float = 0,
        cell: Literal["lstm", "tanh"] = "lstm",
        directions: Literal[1, 2] = 2,
    ) -> None:
        super().__init__()
        self.size, self.weight_dropout = size, weight_dropout
        self.cell, self.directions = cell, directions
        width = 4 * size if cell == "lstm" else size
        self.input = Projection(inputs, directions * width)
        weights = torch.empty(directions, width, size).uniform_(-1, 1) / size**0.5
        self.recurrent = nn.Parameter(weights)

    def forward(self, inputs: Tensor, lengths: np.ndarray, rows: Tensor | None = None) -> Tensor:
        """With `rows`, token t reads inputs[rows[t]], and a repeated word is projected once."""
        sequences = longest_first(lengths, (inputs if rows is None else rows).shape[0])
        if self.is_predicting(self.recurrent):
            recurrent = self.packed(
                lambda: [self.pack(matrix.T) for matrix in self.recurrent], self.recurrent
            )
            return _recur(self.input(inputs), rows, recurrent, self.size, sequences, False)[0]
        if rows is not None:
            inputs = inputs[rows]
        if not self.runs_on_kernels(self.recurrent):
            return self.forward_in_torch(inputs, lengths)
        return _Recurrence.apply(self.input(inputs).float(), self._recurrent(), sequences)

    def forward_in_torch(self, inputs: Tensor, lengths: np.ndarray) -> Tensor:
        if not len(inputs):
            return inputs.new_zeros(0, self.directions * self.size)
        tokens = torch.arange(len(inputs)).split(lengths[lengths > 0].tolist())
        layout = pack_sequence(list(tokens), enforce_sorted=False)
        order = layout.data.to(inputs.device)
        start = inputs.new_zeros(self.directions, len(tokens), self.size)
        matrices, biases = (p.chunk(self.directions) for p in (self.input.weight, self.input.bias))
        directions = zip(matrices, self._recurrent(), biases, strict=True)
        weights = [w for *pair, b in directions for w in (*pair, b, torch.zeros_like(b))]
        run: Any = torch.lstm if self.cell == "lstm" else torch.rnn_tanh
        with warnings.catch_warnings():
            # cuDNN has to gather the weights on each call, since dropout makes new ones.
            warnings.filterwarnings("ignore", "RNN module weights are not part")
            hidden, *_ = run(
                inputs[order],
                layout.batch_sizes,
                (start, start) if self.cell == "lstm" else start,
                weights,
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=torch.is_grad_enabled(),
                bidirectional=self.directions == 2,
            )
        return hidden[order.argsort()]

    def _recurrent(self) -> Tensor:
        return dropout(self.recurrent, self.weight_dropout, self.training)


def _recur(
    projected: Tensor,
    rows: Tensor | None,
    recurrent: list[matmul.PackedMatrix],
    size: int,
    sequences: Sequences,
    record: bool,
) -> tuple[Tensor, np.ndarray]:
    directions, width = len(recurrent), projected.shape[1] // len(recurrent)
    index = np.arange(projected.shape[0]) if rows is None else to_numpy(rows)
    gates = to_numpy(projected).reshape(-1, directions, width)
    hidden = np.empty((len(index), directions, size), np.float32)
    tape_shape = len(index) if record else 0, recurrence.TAPE_ROWS[width // size], size
    tapes = np.empty((directions, *tape_shape), np.float32)
    for direction, matrix in enumerate(recurrent):
        recurrence.recur(gates, index, matrix, sequences, direction, hidden, tapes[direction])
    return torch.from_numpy(hidden.reshape(-1, directions * size)), tapes


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, projected: Tensor, weights: Tensor, sequences: Sequences) -> Tensor:
        ctx.rounds = torch.is_autocast_enabled("cpu") and HAS_FAST_INT16
        recurrent = [matmul.pack(matrix.T, ctx.rounds) for matrix in to_numpy(weights)]
        hidden, ctx.tapes = _recur(projected, None, recurrent, weights.shape[2], sequences, True)
        ctx.sequences = sequences
        ctx.save_for_backward(weights)
        return hidden

    @staticmethod
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor, Tensor, None]:
        weights = to_numpy(ctx.saved_tensors[0])
        directions, width, size = weights.shape
        gradient = to_numpy(d_hidden).reshape(-1, directions, size)
        d_projected = torch.empty(len(gradient), directions, width)
        for direction, matrix in enumerate(weights):
            tape, packed = ctx.tapes[direction], matmul.pack(matrix, ctx.rounds)
            recurrence.recur_backward(
                gradient, tape, packed, ctx.sequences, direction, d_projected.numpy()
            )
        states_before = torch.from_numpy(ctx.tapes)[:, :, -1]
        with rounded_products(d_hidden.device, ctx.rounds):
            d_weights = d_projected.permute(1, 2, 0) @ states_before
        return d_projected.flatten(1), d_weights.float(), None
