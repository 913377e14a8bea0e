"""A network that labels each word, after Labeau, Löser and Allauzen 2015, with a CRF on top."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from transformers.utils.generic import ModelOutput

from ...labels import IGNORED_LABEL
from ...layers.attribute_scorer import AttributeScorer
from ...layers.crf import CRF
from .configuration import LabellerConfig
from .inputs import Words, word_mask
from .linear import LinearScorer
from .neighbours import NeighbourLoss
from .network import WordNetwork


class Labels(Protocol):
    """What the network needs to know of a tagset. The names are those of `CRF`."""

    @property
    def state_sizes(self) -> list[int]: ...
    @property
    def allowed(self) -> np.ndarray | None: ...
    @property
    def tag_sets(self) -> np.ndarray: ...
    def attributes(self) -> list[list[int]]: ...
    def labels(self, sentence: Any) -> list[int]: ...


@dataclass
class LabellerOutput(ModelOutput):
    """Training with labels returns the loss alone."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    """[batch, words, tags]: the CRF's emission scores. Their argmax ignores the transitions."""
    tags: Tensor | None = None
    """[batch, words]: label ids on the Viterbi path, and -100 at padding."""


class Labeller(WordNetwork):
    config: LabellerConfig

    def __init__(self, config: LabellerConfig, tagset: Labels, body: Any = None) -> None:
        super().__init__(config)
        self.tagset = tagset
        self.neighbours: NeighbourLoss | None = None
        if config.network == "linear":
            self.words, self.contextual = LinearScorer(config), None
        else:
            self.scorer = AttributeScorer(self._add_trunk(body), tagset.attributes())
            # The other layers and an encoder either see the neighbours or run one way only.
            is_blind = config.context in ("bilstm", "birnn") and not self.contextual
            if config.neighbour_weight and is_blind:
                self.neighbours = NeighbourLoss(config.hidden_size, config.vocab_size)
        self.crf = CRF(tagset.state_sizes, tagset.allowed, learnt=config.output_layer == "crf")
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        piece_ids: Tensor | None = None,
    ) -> LabellerOutput:
        """input_ids, attention_mask, labels: [batch, words]. char_ids, piece_ids: [batch, any].

        The loss is the CRF's negative log-likelihood for each word. Padding is removed first,
        and costs nothing in the layers.
        """
        mask, lengths = word_mask(input_ids, attention_mask)
        words = Words.of_padded(input_ids, char_ids, mask, piece_ids)
        if self.training and labels is not None:
            lengths = _join_neighbours(lengths, self.config.join_rate)
        emissions, states = self.read(words, lengths)

        loss = None
        if labels is not None:
            loss = self.summed_loss(emissions, lengths, labels[mask])
            if self.training and self.neighbours is not None:
                cases = words.char_ids[words.char_counts.cumsum(0) - words.char_counts]
                guessing = self.neighbours(states, lengths, words.word_ids, cases)
                loss = loss + self.config.neighbour_weight * guessing
            if num_items_in_batch is None:
                num_items_in_batch = (labels[mask] != IGNORED_LABEL).sum()
            loss = loss / torch.as_tensor(num_items_in_batch).clamp(min=1)
            if self.training:
                return LabellerOutput(loss=loss)
        logits = emissions.new_zeros(*mask.shape, emissions.shape[1])
        logits[mask] = emissions
        tags = torch.full_like(input_ids, IGNORED_LABEL)
        tags[mask] = torch.from_numpy(self.crf.decode(emissions, lengths).tags).to(tags)
        return LabellerOutput(loss=loss, logits=logits, tags=tags)

    def read(self, words: Words, lengths: np.ndarray) -> tuple[Tensor, Tensor | None]:
        """The emissions, [tokens, tags], and the states of the first layer of context, if any."""
        if self.config.network == "linear":
            scores = self.words(words.word_ids, words.char_ids, words.char_counts)
            return scores if words.rows is None else scores[words.rows], None
        first, last = self.states(words, lengths)
        return self.scorer(last), first

    def summed_loss(self, emissions: Tensor, lengths: np.ndarray, labels: Tensor) -> Tensor:
        return self.crf.loss(emissions, lengths, labels, self.tagset.tag_sets)


def _join_neighbours(lengths: np.ndarray, rate: float) -> np.ndarray:
    """Run some sentences together, so that the model can tag text with no boundaries marked."""
    starts_anew = torch.rand(len(lengths)).numpy() >= rate
    starts_anew[0] = True
    return np.add.reduceat(lengths, np.flatnonzero(starts_anew))
