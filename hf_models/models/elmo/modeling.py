"""Two stacks of LSTMs that never see each other, under one tree softmax."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ...layers.dropout import dropout
from ...layers.packed import Projection, to_numpy
from ...layers.recurrent import Recurrent
from ...layers.rounding import rounded_products
from ...settings import settings_of
from ...tokenization.word_char import PADDING_ID
from ..encoders.word_model import WordModel, word_softmax
from ..labelling.inputs import Words
from ..labelling.word_encoder import WordEncoder
from ..shards import summed_in_threads
from ..threads import usable_threads
from .configuration import ElmoConfig

EDGE = PADDING_ID
"""What is predicted after a sentence's last word, and before its first."""

_FEWEST_WORDS_IN_SHARD = 400


class ElmoModel(WordModel):
    """Its `labels` are its `input_ids`, which it shifts each way."""

    config: ElmoConfig
    objective_names = "projection", "output"

    def __init__(self, config: ElmoConfig) -> None:
        super().__init__(config)
        self.words = WordEncoder(config)
        hidden, rate = config.hidden_size, config.weight_dropout
        self.size, self.depth = 2 * hidden, config.num_layers + 1
        widths = [self.words.size, *[hidden] * (config.num_layers - 1)]
        self.rightward, self.leftward = (
            nn.ModuleList(Recurrent(width, hidden, rate, directions=1) for width in widths)
            for _ in range(2)
        )
        if config.has_objective:
            self.projection = Projection(hidden, config.spelling_dim)
            self.output = word_softmax(config.vocab_size, config.spelling_dim)
        self.post_init()

    def layer_states(self, words: Words, lengths: np.ndarray) -> list[Tensor]:
        vectors = self.words(words.word_ids, words.char_ids, words.char_counts)
        vectors = vectors if words.rows is None else vectors[words.rows]
        rightward = self._climb(self.rightward, vectors, lengths)
        leftward = self._climb(self.leftward, vectors.flip(0), lengths[::-1].copy())
        # The layers are mixed, so the words' own vectors are repeated to the same width.
        bottom = vectors.repeat(1, -(-self.size // vectors.shape[1]))[:, : self.size]
        pairs = zip(rightward, leftward, strict=True)
        return [bottom, *(torch.cat([right, left.flip(0)], dim=1) for right, left in pairs)]

    def _climb(self, stack: nn.ModuleList, states: Tensor, lengths: np.ndarray) -> list[Tensor]:
        layers: list[Tensor] = []
        for layer in stack:
            read = dropout(layer(states, lengths), self.config.dropout, self.training)
            states = states + read if layers else read
            layers.append(states)
        return layers

    def losses(self, input_ids: Tensor, char_ids: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        """The mean of the two directions'."""
        words = Words.of_padded(input_ids, char_ids, mask)
        top = self.layer_states(words, to_numpy(mask.sum(dim=1)))[-1]
        ids = nn.functional.pad(labels.masked_fill(~mask, EDGE), (1, 1), value=EDGE)
        targets = torch.cat([ids[:, 2:][mask], ids[:, :-2][mask]])
        hidden = self.projection(torch.cat(top.chunk(2, dim=1))).float()
        losses: Tensor = self.output(hidden[:, None], targets).view(2, -1).mean(dim=0)
        return losses

    def summed_loss(self, *batch: Tensor) -> Tensor:
        """On the CPU each core takes a share of the sentences, unless they would draw noise."""

        def whole(*shard: Tensor) -> Tensor:
            rounds = self.training and self.config.precision == "auto" and shard[0].is_cpu
            with rounded_products(self.device, rounds):
                return self.losses(*shard).sum()

        sizes = batch[2].sum(dim=1)
        count = min(usable_threads(), len(sizes), int(sizes.sum()) // _FEWEST_WORDS_IN_SHARD)
        rates = (getattr(self.config, n) for n in settings_of(ElmoConfig) if n.endswith("dropout"))
        if count < 2 or not (sizes.is_cpu and self.training) or any(rates):
            return whole(*batch)
        self.output.index()
        order = sizes.argsort(stable=True)
        shards = ([tensor[order[i::count]] for tensor in batch] for i in range(count))
        return summed_in_threads([partial(whole, *shard) for shard in shards], self)
