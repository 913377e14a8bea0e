"""The classical emission scores: a weight for each pair of feature and tag in the corpus."""

import numpy as np
import torch
from torch import Tensor, nn

from ...kernels.affixes import hash_affixes
from ...layers.dropout import dropout
from ...layers.packed import to_numpy
from .configuration import LabellerConfig

# The whole form, then prefixes and suffixes.
_SIZES = np.array([2**31 - 1, 1, 2, 3, 4, -1, -2, -3, -4])


def feature_pairs(char_ids: np.ndarray, char_counts: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """[2, pairs]: the distinct pairs of feature and tag, in order. A negative tag is unknown."""
    features = _features(char_ids, char_counts)[tags >= 0]
    return np.stack(np.divmod(np.unique(features << 24 | tags[tags >= 0, None]), 1 << 24))


def _features(char_ids: np.ndarray, char_counts: np.ndarray) -> np.ndarray:
    """[words, 10]: hashes of the form and the affixes, and the mark of letter case."""
    case = char_ids[char_counts.cumsum() - char_counts] + 2**32
    return np.column_stack([hash_affixes(char_ids, char_counts, _SIZES, 2**32), case])


class LinearScorer(nn.Module):
    """Takes what a `WordEncoder` takes, and returns [words, tags]."""

    def __init__(self, config: LabellerConfig) -> None:
        super().__init__()
        self.config, self.size = config, len(config.id2label or ())
        self.pairs = nn.Buffer(torch.zeros(2, config.feature_pairs, dtype=torch.int64))
        self.weight = nn.Parameter(torch.zeros(config.feature_pairs))
        self.word_counts = nn.Buffer(torch.zeros(config.vocab_size, dtype=torch.int64))

    def forward(self, word_ids: Tensor, char_ids: Tensor, char_counts: Tensor) -> Tensor:
        features = torch.from_numpy(_features(to_numpy(char_ids), to_numpy(char_counts)))
        present, rows = features.to(self.weight.device).unique(return_inverse=True)
        kept = dropout(self.weight.new_ones(rows.shape), self.config.dropout, self.training)
        return nn.functional.embedding_bag(
            rows, self._table(present), mode="sum", per_sample_weights=kept
        )

    def _table(self, present: Tensor) -> Tensor:
        """[features, tags], dense for the few features of one batch."""
        features, tags = self.pairs
        firsts = torch.searchsorted(features, present)
        sizes = torch.searchsorted(features, present, right=True) - firsts
        rows = torch.repeat_interleave(sizes)
        pairs = (
            torch.arange(len(rows), device=rows.device) + (firsts - sizes.cumsum(0) + sizes)[rows]
        )
        table = self.weight.new_zeros(len(present), self.size)
        return table.index_put_((rows, tags[pairs]), self.weight.index_select(0, pairs))
