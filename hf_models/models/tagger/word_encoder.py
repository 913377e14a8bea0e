"""A word's vector before it meets its context."""

import numpy as np
import torch
from torch import Tensor, nn

from ...kernels.affixes import hash_affixes
from ...layers.char_cnn import CharCNN
from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ...tokenization.alphabet import PADDING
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
        self.word_counts = nn.Buffer(torch.zeros(config.vocab_size, dtype=torch.int64))

    def forward(self, word_ids: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        config, shown_chars = self.config, char_ids
        if self.training:
            shown_chars = char_ids.masked_fill(_draw(char_ids, config.char_dropout), PADDING)
        pooled = dropout(self.cnn(shown_chars, char_counts), config.dropout / 2, self.training)
        vectors = self.projection(pooled)
        if self.affixes is not None:
            vectors = vectors + self._sum_affixes(self.affixes, char_ids, char_counts)
        vectors = self.norm(vectors)
        if self.embeddings is not None:
            vectors = torch.cat([vectors, self._embed_words(self.embeddings, word_ids)], dim=1)
        if self.training:
            # A blanked word has to be tagged from its context, as an unfamiliar one often does.
            vectors = vectors * ~_draw(word_ids, config.token_dropout)[:, None]
        return dropout(vectors, config.dropout, self.training)

    def _embed_words(self, table: Tensor, word_ids: Tensor) -> Tensor:
        if self.training and self.config.word_dropout:
            # Rare words are the most like unseen ones, so they stand in for them most often.
            rates = self.config.word_dropout + 1 / (1 + self.word_counts[word_ids])
            word_ids = word_ids.masked_fill(_draw(word_ids, rates), UNKNOWN_ID)
        return nn.functional.embedding(word_ids, table)

    def _sum_affixes(self, table: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        rows = hash_affixes(to_numpy(char_ids), to_numpy(char_counts), _AFFIX_SIZES, table.shape[0])
        weights = dropout(table.new_ones(rows.shape), self.config.affix_dropout, self.training)
        return nn.functional.embedding_bag(
            torch.from_numpy(rows).to(table.device), table, mode="sum", per_sample_weights=weights
        )


def _table(rows: int, columns: int, spread: float) -> nn.Parameter | None:
    return nn.Parameter(spread * torch.randn(rows, columns)) if rows and columns else None


def _draw(ids: Tensor, rate: float | Tensor) -> Tensor:
    return torch.rand(len(ids), device=ids.device) < rate
