"""A network that labels each word, after Labeau, Löser and Allauzen 2015, with a CRF on top."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils.generic import ModelOutput

from ...labels import IGNORED_LABEL
from ...layers.attribute_scorer import AttributeScorer
from ...layers.crf import CRF
from ...layers.packed import set_precision, to_numpy
from ...tokenization.alphabet import END_OF_WORD, PADDING
from ...tokenization.word_char import PADDING_ID
from .configuration import LabellerConfig
from .context import ContextLayers
from .linear import LinearScorer
from .neighbours import NeighbourLoss
from .word_encoder import WordEncoder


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


class Labeller(PreTrainedModel):
    config: LabellerConfig
    accepts_loss_kwargs = True

    def __init__(self, config: LabellerConfig, tagset: Labels) -> None:
        super().__init__(config)
        self.tagset = tagset
        self.words: WordEncoder | LinearScorer
        self.neighbours: NeighbourLoss | None = None
        if config.network == "linear":
            self.words = LinearScorer(config)
        else:
            self.words = WordEncoder(config)
            self.layers = ContextLayers(config, self.words.size)
            self.scorer = AttributeScorer(self.layers.size, tagset.attributes())
            # The other layers either see the neighbours or run one way only.
            if config.neighbour_weight and config.context in ("bilstm", "birnn"):
                self.neighbours = NeighbourLoss(config.hidden_size, config.vocab_size)
        self.crf = CRF(tagset.state_sizes, tagset.allowed, learnt=config.output_layer == "crf")
        set_precision(self, config.precision)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer draws its own weights when it is made."""

    def forward(
        self,
        input_ids: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> LabellerOutput:
        """input_ids, attention_mask, labels: [batch, words]. char_ids: [batch, characters].

        The loss is the CRF's negative log-likelihood for each word. Padding is removed first,
        and costs nothing in the layers.
        """
        mask = input_ids != PADDING_ID if attention_mask is None else attention_mask.bool()
        lengths = to_numpy(mask.sum(dim=1))
        chars = char_ids[char_ids != PADDING]
        word_ends = (chars == END_OF_WORD).nonzero()[:, 0]
        if len(word_ends) != lengths.sum():
            raise ValueError("char_ids must spell exactly the words that attention_mask keeps.")
        char_counts = word_ends.diff(prepend=word_ends.new_tensor([-1]))
        if self.training and labels is not None:
            lengths = _join_neighbours(lengths, self.config.join_rate)
        word_ids = input_ids[mask]
        emissions, states = self.read(word_ids, chars, char_counts, lengths)

        loss = None
        if labels is not None:
            loss = self.summed_loss(emissions, lengths, labels[mask])
            if self.training and self.neighbours is not None:
                guessing = self.neighbours(
                    states, lengths, word_ids, chars[word_ends + 1 - char_counts]
                )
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

    def read(
        self,
        word_ids: Tensor,
        char_ids: Tensor,
        char_counts: Tensor,
        lengths: np.ndarray,
        rows: Tensor | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """The emissions, [tokens, tags], and the states of the first layer of context, if any.

        The sequences lie end to end. Token t is word rows[t], or else word t.
        """
        words = self.words(word_ids, char_ids, char_counts)
        if self.config.network == "linear":
            return words if rows is None else words[rows], None
        first, last = self.layers(words, lengths, rows)
        return self.scorer(last), first

    def summed_loss(self, emissions: Tensor, lengths: np.ndarray, labels: Tensor) -> Tensor:
        return self.crf.loss(emissions, lengths, labels, self.tagset.tag_sets)


def _join_neighbours(lengths: np.ndarray, rate: float) -> np.ndarray:
    """Run some sentences together, so that the model can tag text with no boundaries marked."""
    starts_anew = torch.rand(len(lengths)).numpy() >= rate
    starts_anew[0] = True
    return np.add.reduceat(lengths, np.flatnonzero(starts_anew))
