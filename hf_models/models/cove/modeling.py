"""The encoder, and an LSTM decoder that attends to it (Luong, Pham and Manning 2015)."""

import numpy as np
import torch
from torch import Tensor, nn

from ...labels import IGNORED_LABEL
from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ...layers.recurrent import Recurrent
from ..encoders.word_model import WordModel, in_rows, word_softmax
from ..labelling.context import ContextLayers
from ..labelling.inputs import Words
from ..labelling.word_encoder import WordEncoder
from .configuration import CoveConfig

EDGE, UNKNOWN = 0, 1
"""Among the target's words."""


class CoveModel(WordModel):
    """Its `labels` are a translation's words, and then EDGE."""

    config: CoveConfig
    objective_names = "history", "decoder", "query", "projection", "output"

    def __init__(self, config: CoveConfig) -> None:
        super().__init__(config)
        self.words = WordEncoder(config)
        self.layers = ContextLayers(config, self.words.size)
        self.size, self.depth = self.words.size + self.layers.size, 1
        if config.has_objective:
            targets, narrow, wide = len(config.target_words), config.hidden_size, self.layers.size
            self.history = nn.Embedding(targets, narrow)
            self.decoder = Recurrent(narrow, wide, directions=1)
            self.query = Projection(wide, wide)
            self.projection = Projection(2 * wide, narrow)
            self.output = word_softmax(targets, narrow)
        self.post_init()

    def layer_states(self, words: Words, lengths: np.ndarray) -> list[Tensor]:
        vectors = self.words(words.word_ids, words.char_ids, words.char_counts)
        context = self.layers(vectors, lengths, words.rows)[1]
        return [torch.cat([vectors if words.rows is None else vectors[words.rows], context], dim=1)]

    def losses(self, input_ids: Tensor, char_ids: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        words, is_target = Words.of_padded(input_ids, char_ids, mask), labels != IGNORED_LABEL
        (states,) = self.layer_states(words, to_numpy(mask.sum(dim=1)))
        source = in_rows(states[:, self.words.size :], mask)[:, None]
        before = nn.functional.pad(labels.clamp(min=EDGE), (1, -1), value=EDGE)[is_target]
        history = dropout(self.history(before), self.config.dropout, self.training)
        decoded = self.decoder(history, to_numpy(is_target.sum(dim=1)))
        queries = in_rows(self.query(decoded), is_target)[:, None]
        attended = nn.functional.scaled_dot_product_attention(
            queries, source, source, mask[:, None, None]
        )
        joined = torch.cat([decoded, attended[:, 0][is_target]], dim=1)
        hidden = self.projection(dropout(joined, self.config.dropout, self.training))
        losses: Tensor = self.output(hidden.tanh()[:, None], labels[is_target])[:, 0]
        return losses

    def drop_objective(self) -> None:
        super().drop_objective()
        self.config.target_words = []
