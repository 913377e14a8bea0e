"""The words' vectors: a row for each word, or the mean of its hashed n-grams' rows."""

import torch
from torch import Tensor, nn

from ...layers.packed import PackedModule
from .configuration import Word2VecConfig


def random_rows(rows: int, dim: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(rows, dim).uniform_(-1 / dim, 1 / dim))


class WordTable(PackedModule):
    def __init__(self, config: Word2VecConfig) -> None:
        super().__init__()
        self.size, self.has_ngrams = config.vocab_size, config.max_ngram > 0
        self.weight = random_rows(
            config.ngram_buckets if self.has_ngrams else self.size, config.dim
        )
        self.counts = nn.Buffer(torch.ones(self.size, dtype=torch.int64))
        if self.has_ngrams:
            self.row_starts = nn.Buffer(torch.zeros(self.size + 1, dtype=torch.int64))
            self.rows = nn.Buffer(torch.zeros(config.vocab_ngrams, dtype=torch.int32))

    def forward(
        self, ids: Tensor, ngram_ids: Tensor | None = None, ngram_counts: Tensor | None = None
    ) -> Tensor:
        """[words] -> [words, dim]. An unknown word has the mean of its n-grams, or zeros."""
        is_known, known_ids = ids < self.size, ids.clamp(max=self.size - 1)
        if not self.has_ngrams:
            return nn.functional.embedding(known_ids, self.weight) * is_known[:, None]
        starts = self.row_starts[known_ids]
        counts = (self.row_starts[known_ids + 1] - starts) * is_known
        shifts = (starts - offsets_of(counts)).repeat_interleave(counts)
        places = shifts + torch.arange(len(shifts), device=ids.device)
        vectors = self._means(self.rows[places].long(), counts)
        if ngram_ids is None or ngram_counts is None:
            return vectors
        return vectors + self._means(ngram_ids, ngram_counts)

    def _means(self, rows: Tensor, counts: Tensor) -> Tensor:
        return nn.functional.embedding_bag(rows, self.weight, offsets_of(counts), mode="mean")

    def matrix(self) -> Tensor:
        """[vocabulary, dim], with no gradient."""
        if not self.has_ngrams:
            return self.weight.detach()
        return self._means(self.rows.long(), self.row_starts.diff()).detach()

    def unit_vectors(self) -> Tensor:
        return self.packed(lambda: nn.functional.normalize(self.matrix()), self.weight)


def offsets_of(lengths: Tensor) -> Tensor:
    """Where each of the sequences starts, when they lie end to end."""
    return lengths.cumsum(0) - lengths
