"""The layers that let each word see its neighbours."""

import numpy as np
from torch import Tensor, nn

from ...layers.dropout import dropout
from ...layers.recurrent import Recurrent
from ...layers.window import Window
from .configuration import EncoderConfig


class ContextLayers(nn.ModuleList):
    """[words, inputs] -> the first layer's and the last layer's [tokens, size].

    Token t is words[rows[t]], or else words[t].
    """

    def __init__(self, config: EncoderConfig, inputs: int) -> None:
        self.config, self.size = config, 2 * config.hidden_size
        super().__init__(
            _layer(config, self.size if depth else inputs) for depth in range(config.num_layers)
        )

    def forward(
        self, words: Tensor, lengths: np.ndarray, rows: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        rate = self.config.dropout
        bottom, *rest = self
        first = bottom(words, lengths, rows)
        hidden = dropout(first, rate, self.training)
        for layer in rest:
            hidden = hidden + dropout(layer(hidden, lengths), rate, self.training)
        return first, hidden


def _layer(config: EncoderConfig, inputs: int) -> nn.Module:
    size, rate = config.hidden_size, config.weight_dropout
    match config.context:
        case "bilstm":
            return Recurrent(inputs, size, rate)
        case "birnn":
            return Recurrent(inputs, size, rate, "tanh")
        case "elman":
            return Recurrent(inputs, 2 * size, rate, "tanh", directions=1)
        case "window":
            return Window(inputs, 2 * size, config.window_size)
