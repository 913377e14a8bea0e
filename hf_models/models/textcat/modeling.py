"""The tagger's network, pooled over a text."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import SequenceClassifierOutput

from ...errors import InputError
from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ..labelling.inputs import Words, word_mask
from ..labelling.network import WordNetwork
from .configuration import TextcatConfig

MULTI_LABEL = "multi_label_classification"


class TextcatForSequenceClassification(WordNetwork):
    """A pair's texts are read apart, and then compared (Conneau et al. 2017)."""

    config: TextcatConfig

    def __init__(self, config: TextcatConfig, body: Any = None) -> None:
        super().__init__(config)
        size = 2 * self._add_trunk(body)
        if config.reads_pairs:
            self.comparison, size = Projection(4 * size, self.layers.size), self.layers.size
        self.classifier = Projection(size, len(config.id2label or ()))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        piece_ids: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> SequenceClassifierOutput:
        """The inputs are the tagger's. labels: [batch] ids, or [batch, classes] ones and zeros."""
        check_pairing(self.config.reads_pairs, token_type_ids is not None)
        mask, lengths = word_mask(input_ids, attention_mask)
        if token_type_ids is not None:
            sides = [(mask & (token_type_ids == side)).sum(dim=1) for side in (0, 1)]
            lengths = to_numpy(torch.stack(sides, dim=1).flatten())
        logits: Any = self.classify(Words.of_padded(input_ids, char_ids, mask, piece_ids), lengths)
        if labels is None:
            return SequenceClassifierOutput(logits=logits)
        # The Trainer counts each number in `labels` as an item.
        count = labels.numel() if num_items_in_batch is None else num_items_in_batch
        loss: Any = class_loss(logits, labels) / count
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def classify(self, words: Words, lengths: np.ndarray) -> Tensor:
        """The logits for texts that lie end to end. A pair's two follow each other."""
        states = self.states(words, lengths)[1]
        texts = _pooled(states, torch.from_numpy(lengths).to(states.device))
        if self.config.reads_pairs:
            first, second = texts[::2], texts[1::2]
            both = torch.cat([first, second, (first - second).abs(), first * second], dim=1)
            texts = self.comparison(both).relu()
        logits: Tensor = self.classifier(dropout(texts, self.config.dropout, self.training))
        return logits


def _pooled(states: Tensor, lengths: Tensor) -> Tensor:
    """Each text's maximum beside its mean. An empty text has zeros."""
    index = torch.repeat_interleave(lengths, output_size=len(states))[:, None].expand_as(states)
    zeros = states.new_zeros(len(lengths), states.shape[1])
    ways = "amax", "mean"
    return torch.cat(
        [zeros.scatter_reduce(0, index, states, w, include_self=False) for w in ways], 1
    )


def class_loss(logits: Tensor, labels: Tensor) -> Tensor:
    functions = nn.functional
    loss = (
        functions.binary_cross_entropy_with_logits if labels.ndim > 1 else functions.cross_entropy
    )
    return loss(logits.float(), labels.to(logits.device), reduction="sum")


def check_pairing(reads_pairs: bool, is_pair: bool) -> None:
    if reads_pairs and not is_pair:
        raise InputError("This model classifies pairs of texts; give each text its text_pair.")
    if is_pair and not reads_pairs:
        raise InputError("This model classifies single texts; leave out the text_pair.")
