"""A word's vector from a BiLSTM over its characters (Ling et al. 2015)."""

import torch
from torch import Tensor, nn

from .packed import to_numpy
from .recurrent import Recurrent


class CharRNN(nn.Module):
    """chars: [characters], all words end to end. counts: [words]. Returns [words, 2 * size]."""

    def __init__(self, alphabet: int, dim: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(alphabet, dim)
        self.lstm = Recurrent(dim, size)

    def forward(self, chars: Tensor, counts: Tensor) -> Tensor:
        present, rows = chars.unique(return_inverse=True)
        onward, backward = self.lstm(self.embedding(present), to_numpy(counts), rows).chunk(2, 1)
        ends = counts.cumsum(0)
        return torch.cat([onward[ends - 1], backward[ends - counts]], dim=1)
