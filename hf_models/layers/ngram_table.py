"""A back-off n-gram model as a trie in four flat arrays, which can be used straight from disk."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..kernels.ngram import START, UNKNOWN, Trie, next_word_scores, score_stream
from .packed import PackedModule, to_numpy

_MOST_NGRAMS = 2**31 - 1


class Level(NamedTuple):
    """The n-grams of one order, sorted by context and then by word. Logarithms are natural."""

    contexts: np.ndarray
    """Each one's place, less its last word, among those of the order below."""
    words: np.ndarray
    log_probs: np.ndarray
    backoffs: np.ndarray


class NgramTable(PackedModule):
    """The nodes are the n-grams, an order after another, so a word's node is its id.

    Node n ends in words[n], and goes on to the nodes from starts[n] up to starts[n + 1]. Those
    of the top order have no `starts` or `backoffs`. Lookups always run on the CPU.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        super().__init__()
        self.sizes, nodes, contexts = list(sizes), sum(sizes), sum(sizes[:-1])
        if nodes > _MOST_NGRAMS:
            raise InputError(f"{nodes:,} n-grams are over {_MOST_NGRAMS:,}; lower the order.")
        self.log_probs = nn.Parameter(torch.empty(nodes), requires_grad=False)
        self.words = nn.Buffer(torch.empty(nodes, dtype=torch.int32))
        self.backoffs = nn.Buffer(torch.empty(contexts))
        self.starts = nn.Buffer(torch.empty(contexts + 1, dtype=torch.int32))

    def fill(self, levels: Sequence[Level]) -> None:
        _, words, log_probs, backoffs, starts = self._trie()
        starts[0] = self.sizes[0]
        for level, above, (first, end) in zip(
            levels, [*levels[1:], None], self._bounds(), strict=True
        ):
            words[first:end], log_probs[first:end] = level.words, level.log_probs
            if above is not None:
                backoffs[first:end] = level.backoffs
                followers = np.bincount(above.contexts, minlength=end - first)
                starts[first + 1 : end + 1] = end + followers.cumsum()

    def levels(self) -> Iterator[Level]:
        _, words, log_probs, backoffs, starts = self._trie()
        contexts = np.zeros(self.sizes[0], np.int64)
        for first, end in self._bounds():
            yield Level(contexts, words[first:end], log_probs[first:end], backoffs[first:end])
            followers = np.diff(starts[first : end + 1])
            contexts = np.arange(len(followers)).repeat(followers)

    def has_seen_unknown(self) -> bool:
        """Whether <unk> was in the training text."""
        trie = self._trie()
        if trie.order > 1:
            return bool(trie.starts[UNKNOWN + 1] > trie.starts[UNKNOWN])
        return bool(trie.log_probs[UNKNOWN] > trie.log_probs[START + 1 :].min())

    def forward(self, stream: Tensor, places: Tensor) -> Tensor:
        """The log-probability of the word after each place."""
        scores = score_stream(self._trie(), to_numpy(stream))
        return torch.from_numpy(scores[1:][to_numpy(places)]).to(stream.device)

    def distributions(self, stream: Tensor, places: Tensor) -> Tensor:
        scores = next_word_scores(self._trie(), self.sizes[0], to_numpy(stream), to_numpy(places))
        return torch.from_numpy(scores).to(stream.device)

    def _bounds(self) -> list[tuple[int, int]]:
        return [(sum(self.sizes[:n]), sum(self.sizes[: n + 1])) for n in range(len(self.sizes))]

    def _trie(self) -> Trie:
        def arrays() -> Trie:
            tensors = self.words, self.log_probs.float(), self.backoffs.float(), self.starts
            return Trie(len(self.sizes), *map(to_numpy, tensors))

        return self.packed(arrays, self.log_probs)
