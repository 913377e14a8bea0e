"""The tagger's network, after Labeau, Löser and Allauzen 2015, with a CRF on top."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils.generic import ModelOutput

from ...layers.attribute_scorer import AttributeScorer
from ...layers.bilstm import BiLSTM
from ...layers.crf import CRF
from ...layers.dropout import dropout
from ...layers.packed import PackedModule, to_numpy
from ...tokenization.alphabet import END_OF_WORD, PADDING
from ...tokenization.word_char import IGNORED_LABEL, PADDING_ID
from .configuration import TaggerConfig
from .tagset import Tagset
from .word_encoder import WordEncoder


@dataclass
class TaggerOutput(ModelOutput):
    """Training with labels returns the loss alone."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    """[batch, words, tags]: the CRF's emission scores. Their argmax ignores the transitions."""
    tags: Tensor | None = None
    """[batch, words]: label ids on the Viterbi path, and -100 at padding."""


class TaggerForTokenClassification(PreTrainedModel):
    config: TaggerConfig
    accepts_loss_kwargs = True

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        if not config.columns:
            raise ValueError("This config has no tags; make the model with TaggingTask.build.")
        self.tagset = Tagset(config)
        self.words = WordEncoder(config)
        width = 2 * config.hidden_size
        self.layers = nn.ModuleList(
            BiLSTM(width if depth else self.words.size, config.hidden_size, config.weight_dropout)
            for depth in range(config.num_layers)
        )
        self.scorer = AttributeScorer(width, self.tagset.attributes())
        self.crf = CRF(config.state_sizes)
        self.set_precision(config.precision)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer draws its own weights when it is made."""

    def set_precision(self, precision: str) -> None:
        """Predict in int16 on CPUs where that is faster ("auto"), or always in "float32"."""
        if precision not in ("auto", "float32"):
            raise ValueError(f"Unknown precision {precision!r}; choose auto or float32.")
        for module in self.modules():
            if isinstance(module, PackedModule):
                module.allow_int16 = precision == "auto"

    def forward(
        self,
        input_ids: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> TaggerOutput:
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
        emissions = self.emissions(input_ids[mask], chars, char_counts, lengths)

        loss = None
        if labels is not None:
            loss = self.crf.loss(emissions, lengths, labels[mask], self.tagset.tag_sets)
            if num_items_in_batch is None:
                num_items_in_batch = (labels[mask] != IGNORED_LABEL).sum()
            loss = loss / torch.as_tensor(num_items_in_batch).clamp(min=1)
            if self.training:
                return TaggerOutput(loss=loss)
        logits = emissions.new_zeros(*mask.shape, emissions.shape[1])
        logits[mask] = emissions
        tags = torch.full_like(input_ids, IGNORED_LABEL)
        tags[mask] = torch.from_numpy(self.crf.decode(emissions, lengths)[0]).to(tags)
        return TaggerOutput(loss=loss, logits=logits, tags=tags)

    def emissions(
        self,
        word_ids: Tensor,
        char_ids: Tensor,
        char_counts: Tensor,
        lengths: np.ndarray,
        rows: Tensor | None = None,
    ) -> Tensor:
        """[tokens, tags] for sequences that lie end to end. Token t is word rows[t], or word t."""
        rate = self.config.dropout
        words = self.words(word_ids, char_ids, char_counts)
        first, *rest = self.layers
        hidden = dropout(first(words, lengths, rows), rate, self.training)
        for layer in rest:
            hidden = hidden + dropout(layer(hidden, lengths), rate, self.training)
        return self.scorer(hidden)


def _join_neighbours(lengths: np.ndarray, rate: float) -> np.ndarray:
    """Run some sentences together, so that the model can tag text with no boundaries marked."""
    starts_anew = torch.rand(len(lengths)).numpy() >= rate
    starts_anew[0] = True
    return np.add.reduceat(lengths, np.flatnonzero(starts_anew))
