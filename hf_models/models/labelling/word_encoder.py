"""A word's vector before it meets its context."""

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import InputError
from ...kernels.affixes import hash_affixes
from ...layers.char_cnn import CharCNN
from ...layers.char_rnn import CharRNN
from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ...tokenization.alphabet import PADDING
from ...tokenization.word_char import UNKNOWN_ID
from .configuration import EncoderConfig, WordTableConfig

# Beginnings stand in for stems, and ends (negative) for inflections.
_AFFIX_SIZES = np.array([3, 4, 5, -2, -3, -4])
_NO_TABLE = WordTableConfig(word_dim=0)


class WordEncoder(nn.Module):
    """A spelling vector, from characters and hashed affixes, joined with a word embedding.

    word_ids, char_counts: [words]. char_ids: [characters]. Returns [words, size].
    """

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        table = config if isinstance(config, WordTableConfig) else _NO_TABLE
        vocab_size, word_dim = table.vocab_size, table.word_dim
        self.config, self.word_dropout = config, table.word_dropout
        self.spells = config.char_encoder != "none" or config.affix_buckets > 0
        self.size = self.spells * config.spelling_dim + word_dim
        if not self.size:
            raise InputError("These settings leave no input; keep characters, affixes or words.")
        alphabet = config.alphabet_size, config.char_dim
        if config.char_encoder == "cnn":
            self.cnn = CharCNN(*alphabet, config.char_width, config.char_filters)
            self.projection = Projection(config.char_filters, config.spelling_dim)
        elif config.char_encoder == "rnn":
            self.rnn = CharRNN(*alphabet, config.char_hidden_size)
            self.projection = Projection(2 * config.char_hidden_size, config.spelling_dim)
        self.affixes = _table(config.affix_buckets, config.spelling_dim, spread=0.03)
        if self.spells:
            self.norm = nn.LayerNorm(config.spelling_dim)
        shape = table.pretrained_words, word_dim
        self.pretrained = nn.Buffer(torch.zeros(shape)) if table.pretrained_words else None
        # What is learnt is added to the pretrained vectors, so weight decay leads back to them.
        learnt, spread = 0 if table.freeze_vectors else vocab_size, 0 if shape[0] else 0.1
        self.embeddings = _table(learnt, word_dim, spread)
        self.word_counts = nn.Buffer(torch.zeros(vocab_size, dtype=torch.int64))

    def forward(self, word_ids: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        parts = [self._spell(char_ids, char_counts)] if self.spells else []
        if self.embeddings is not None or self.pretrained is not None:
            parts.append(self._embed_words(word_ids))
        vectors = torch.cat(parts, dim=1)
        if self.training:
            # A blanked word has to be tagged from its context, as an unfamiliar one often does.
            vectors = vectors * ~_draw(word_ids, self.config.token_dropout)[:, None]
        return dropout(vectors, self.config.dropout, self.training)

    def _spell(self, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        parts = []
        if self.config.char_encoder != "none":
            parts.append(self._read_characters(char_ids, char_counts))
        if self.affixes is not None:
            parts.append(self._sum_affixes(self.affixes, char_ids, char_counts))
        spelling: Tensor = self.norm(sum(parts[1:], parts[0]))
        return spelling

    def _read_characters(self, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        config = self.config
        if self.training:
            char_ids = char_ids.masked_fill(_draw(char_ids, config.char_dropout), PADDING)
        read = (self.cnn if config.char_encoder == "cnn" else self.rnn)(char_ids, char_counts)
        projected: Tensor = self.projection(dropout(read, config.dropout / 2, self.training))
        return projected

    def _embed_words(self, word_ids: Tensor) -> Tensor:
        parts = [] if self.embeddings is None else [self._learnt_rows(self.embeddings, word_ids)]
        if self.pretrained is not None:
            if self.training:
                word_ids = word_ids.masked_fill(_draw(word_ids, self.word_dropout), UNKNOWN_ID)
            parts.append(self.pretrained[word_ids])
        return sum(parts[1:], parts[0])

    def _learnt_rows(self, table: Tensor, word_ids: Tensor) -> Tensor:
        word_ids = word_ids.masked_fill(word_ids >= len(table), UNKNOWN_ID)
        if self.training and self.word_dropout:
            # Rare words are the most like unseen ones, so they stand in for them most often.
            rates = self.word_dropout + 1 / (1 + self.word_counts[word_ids])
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
