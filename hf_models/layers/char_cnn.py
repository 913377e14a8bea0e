"""A word's vector from its characters (Labeau, Löser and Allauzen 2015)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels.char_cnn import convolve_and_pool, convolve_and_pool_backward
from .packed import PackedModule, to_numpy


class CharCNN(PackedModule):
    """Character embeddings, a convolution of odd width, and max-pooling over each word.

    chars: [characters], all words end to end. counts: [words], each at least 1.
    Returns [words, filters]. Words of any length are read whole.
    """

    def __init__(self, alphabet: int, dim: int, width: int, filters: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(alphabet, dim)
        self.convolution = nn.Conv1d(dim, filters, width, padding="same", bias=False)

    def forward(self, chars: Tensor, counts: Tensor) -> Tensor:
        weight = self.embedding.weight
        if self.is_predicting(weight):
            table = self.packed(
                lambda: to_numpy(self._responses(weight)), weight, self.convolution.weight
            )
            return _pool(table, to_numpy(chars), to_numpy(counts), record=False)[0]
        if not self.runs_on_kernels(weight):
            return self.forward_in_torch(chars, counts)
        # A batch holds few of the characters of a large alphabet.
        present = np.bincount(to_numpy(chars)) > 0
        responses = self._responses(self.embedding(torch.from_numpy(present.nonzero()[0])))
        renumbered = (present.cumsum() - 1)[to_numpy(chars)]
        return _Pooling.apply(responses.float(), renumbered, to_numpy(counts))

    def forward_in_torch(self, chars: Tensor, counts: Tensor) -> Tensor:
        # One long row, with enough zeros between words that no window sees two of them.
        gap = self.convolution.kernel_size[0] // 2
        words = torch.repeat_interleave(counts, output_size=len(chars))
        places = torch.arange(len(chars), device=chars.device) + gap * words
        embedded = self.embedding(chars)
        row = embedded.new_zeros(len(chars) + gap * len(counts) + 1, embedded.shape[1])
        responses = self.convolution(row.index_copy(0, places, embedded).T).T[places]
        return responses.new_zeros(len(counts), responses.shape[1]).scatter_reduce(
            0, words[:, None].expand_as(responses), responses, "amax", include_self=False
        )

    def _responses(self, embedded: Tensor) -> Tensor:
        """[characters, width, filters]: each filter's response to a character at each offset."""
        return torch.einsum("cd,fdw->cwf", embedded, self.convolution.weight)


def _pool(
    table: np.ndarray, chars: np.ndarray, counts: np.ndarray, record: bool
) -> tuple[Tensor, np.ndarray]:
    if len(chars) and not 0 <= chars.min() <= chars.max() < len(table):
        raise IndexError("A character id is outside the model's alphabet; use its own tokenizer.")
    out = np.empty((len(counts), table.shape[2]), np.float32)
    peaks = np.zeros((len(counts) if record else 0, table.shape[2]), np.int32)
    convolve_and_pool(table, chars, counts, out, peaks)
    return torch.from_numpy(out), peaks


class _Pooling(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, chars: np.ndarray, counts: np.ndarray) -> Tensor:
        out, peaks = _pool(to_numpy(table), chars, counts, record=True)
        ctx.windows, ctx.table_shape = (chars, counts, peaks), table.shape
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, None, None]:
        d_table = np.zeros(ctx.table_shape, np.float32)
        convolve_and_pool_backward(to_numpy(d_out), *ctx.windows, d_table)
        return torch.from_numpy(d_table), None, None
