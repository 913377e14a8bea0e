"""SOUL (Le, Oparin, Allauzen, Gauvain and Yvon 2011), mixed with a Kneser-Ney model."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ... import ranks
from ...kernels.ngram import START, UNKNOWN
from ...layers.ngram_table import NgramTable
from ...layers.packed import set_precision, to_numpy
from ...layers.tree import node_counts
from ...layers.tree_softmax import TreeSoftmax
from ..language.modeling import LanguageModel
from ..threads import map_in_threads
from .clustering import grow_tree
from .configuration import SoulConfig
from .history import HistoryEncoder

_MOST_PLACES, _MOST_LOGITS = 512, 2**24
_SPREAD = 0.02


class SoulForCausalLM(LanguageModel):
    """A word's row in the tree is also its embedding.

    It goes through the paper's stages by itself, under any trainer: once it has met
    `shortlist_epochs` times its corpus, with only the short list as output, it clusters the
    other words by their embeddings, and then trains the whole tree.
    """

    config: SoulConfig

    def __init__(self, config: SoulConfig) -> None:
        super().__init__(config)
        self.history = HistoryEncoder(config)
        self.output = TreeSoftmax(config.vocab_size, config.dim, config.inner_nodes)
        # From one shared vector, a rare word's embedding holds what was learnt and no noise.
        self.output.weight.data[: config.vocab_size] = _SPREAD * torch.randn(config.dim)
        self.counts = nn.Buffer(torch.zeros(config.vocab_size, dtype=torch.int64))
        self.events_until_clustering = nn.Buffer(torch.zeros((), dtype=torch.int64))
        self.ngrams = NgramTable(config.ngram_sizes) if config.ngram_sizes else None
        set_precision(self, config.precision)
        self.post_init()

    @torch.no_grad()
    def plant_tree(self, by_embeddings: bool) -> None:
        """Its new nodes start out giving each word its share of the corpus."""
        counts, output, words = to_numpy(self.counts), self.output, self.config.vocab_size
        vectors = to_numpy(output.weight[:words].float()) if by_embeddings else None
        grow = partial(grow_tree, self.config, counts, vectors)
        # In training every rank comes here, and k-means may differ between their machines.
        parents = ranks.from_first(grow) if by_embeddings else grow()
        assert output.prior is not None
        output.prior.copy_(torch.from_numpy(np.log(node_counts(parents, counts) + 0.5)))
        if by_embeddings:
            is_listed = torch.from_numpy(parents[:words] == len(parents)).to(output.weight.device)
            output.weight[words:] = output.weight[:words][is_listed].mean(dim=0)
        output.parents.copy_(torch.from_numpy(parents))

    def encode(self, stream: Tensor, places: Tensor, starts: Tensor) -> Tensor:
        """[places, dim]. `starts` has the START of each one's sentence, which pads its history."""
        rows = places[:, None] - torch.arange(self.config.order - 1, device=places.device)
        rows = rows.maximum(starts[:, None])
        first = int(rows[0, -1])
        ids = stream[first : int(places[-1]) + 1]
        if self.training:
            is_dropped = torch.rand(len(ids), device=ids.device) < self.config.word_dropout
            ids = ids.masked_fill(is_dropped & (ids != START), UNKNOWN)
        hidden: Tensor = self.history(self.output.rows(ids), rows - first)
        return hidden

    def summed_loss(self, stream: Tensor, places: Tensor, labels: Tensor) -> Tensor:
        """The network trains alone. Otherwise this is the loss of the mixture."""
        if not self.training:
            return super().summed_loss(stream, places, labels)
        if self.events_until_clustering == 1:
            self.plant_tree(by_embeddings=True)
            self.events_until_clustering.zero_()
        is_first_stage = bool(self.events_until_clustering)
        if is_first_stage:
            # The clustering waits for the next batch, so that it never falls inside a graph.
            met = ranks.summed(torch.full_like(self.events_until_clustering, len(labels)))
            self.events_until_clustering.sub_(met).clamp_(min=1)
            is_listed = self.output.parents[labels] == len(self.output.parents)
            places, labels = places[is_listed], labels[is_listed]
        if not len(places):
            return self.history.projection.bias.sum() * 0
        hidden = self.encode(stream, places, _sentence_starts(stream)[places])
        if is_first_stage:
            places = self.output.tables().ranks[labels]
            logits = self.output.top_logits(hidden)[:, : self.config.shortlist]
            return nn.functional.cross_entropy(logits, places, reduction="sum")
        losses: Tensor = self.output(hidden[:, None], labels)
        return losses.sum()

    def network_log_probs(self, stream: Tensor, places: Tensor) -> Tensor:
        if not len(places):
            return torch.zeros(0, device=stream.device)
        starts, learns = _sentence_starts(stream), torch.is_grad_enabled()

        def score(some: Tensor) -> Tensor:
            with torch.set_grad_enabled(learns):  # Each thread has its own setting.
                hidden = self.encode(stream, some, starts[some])
                losses: Tensor = self.output(hidden[:, None], stream[some + 1])
            return -losses[:, 0].float()

        tops = self.config.shortlist + self.config.classes
        batches = places.split(max(min(_MOST_PLACES, _MOST_LOGITS // tops), 1))
        first = score(batches[0])  # It packs the weights for the others.
        return torch.cat([first, *map_in_threads(score, batches[1:])])

    def log_probs(self, stream: Tensor, places: Tensor) -> Tensor:
        own = self.network_log_probs(stream, places)
        return own if self.ngrams is None else self.mix(own, self.ngrams(stream, places))

    def distributions(self, stream: Tensor, places: Tensor) -> Tensor:
        hidden = self.encode(stream, places, _sentence_starts(stream)[places])
        batches = hidden.split(max(_MOST_LOGITS // 4 // self.config.vocab_size, 1))
        own = torch.cat(list(map(self.output.log_probabilities, batches)))
        return (
            own if self.ngrams is None else self.mix(own, self.ngrams.distributions(stream, places))
        )

    def mix(self, own: Tensor, counted: Tensor) -> Tensor:
        weight = self.config.mix_weight
        if not 0 < weight < 1:
            return counted if weight else own
        return torch.logaddexp(own + math.log1p(-weight), counted + math.log(weight))


def _sentence_starts(stream: Tensor) -> Tensor:
    places = torch.arange(len(stream), device=stream.device)
    return (places * (stream == START)).cummax(dim=0).values
