"""A word's vector before it meets its context."""

import numpy as np
import torch
from torch import Tensor, nn

from ...kernels.affixes import hash_affixes
from ...layers.char_cnn import CharCNN
from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ...tokenization.word_char import UNKNOWN_ID
from .configuration import TaggerConfig

# Beginnings stand in for stems, and ends (negative) for inflections.
_AFFIX_SIZES = np.array([3, 4, 5, -2, -3, -4])


class WordEncoder(nn.Module):
    """A spelling vector, from a character CNN and hashed affixes, joined with a word embedding.

    word_ids, char_counts: [words]. char_ids: [characters]. Returns [words, size].
    """

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__()
        self.config = config
        self.size = config.spelling_dim + config.word_dim
        self.cnn = CharCNN(
            config.alphabet_size, config.char_dim, config.char_width, config.char_filters
        )
        self.projection = Projection(config.char_filters, config.spelling_dim)
        self.affixes = _table(config.affix_buckets, config.spelling_dim, spread=0.03)
        self.norm = nn.LayerNorm(config.spelling_dim)
        self.embeddings = _table(config.vocab_size, config.word_dim, spread=0.1)

    def forward(self, word_ids: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        spelling = self.projection(self.cnn(char_ids, char_counts))
        if self.affixes is not None:
            spelling = spelling + self._sum_affixes(self.affixes, char_ids, char_counts)
        spelling = self.norm(spelling)
        if self.embeddings is None:
            return spelling
        if self.training:
            forgotten = torch.rand(len(word_ids), device=word_ids.device) < self.config.word_dropout
            word_ids = word_ids.masked_fill(forgotten, UNKNOWN_ID)
        return torch.cat([spelling, nn.functional.embedding(word_ids, self.embeddings)], dim=1)

    def _sum_affixes(self, table: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        rows = hash_affixes(to_numpy(char_ids), to_numpy(char_counts), _AFFIX_SIZES, table.shape[0])
        weights = dropout(table.new_ones(rows.shape), self.config.dropout, self.training)
        return nn.functional.embedding_bag(
            torch.from_numpy(rows).to(table.device), table, mode="sum", per_sample_weights=weights
        )


def _table(rows: int, columns: int, spread: float) -> nn.Parameter | None:
    return nn.Parameter(spread * torch.randn(rows, columns)) if rows and columns else None
