"""The network below the output layer: from the words before a place to one vector."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...layers.dropout import dropout
from ...layers.packed import Projection
from ...layers.weighted_rows import weighted_rows
from .configuration import SoulConfig

# The share of the history after which each summary's weights have fallen to 1/e.
_SUMMARY_REACHES = (0.1, 0.7)
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": nn.functional.gelu,
    "tanh": torch.tanh,
}


class HistoryEncoder(nn.Module):
    """The nearest words each have their own input. A longer history adds two weighted sums of
    all its words, which cost no more than two words do.
    """

    def __init__(self, config: SoulConfig) -> None:
        super().__init__()
        self.near = min(config.near_words, config.order - 1)
        self.reaches = _SUMMARY_REACHES if config.order - 1 > self.near else ()
        self.rate, self.activation = config.dropout, _ACTIVATIONS[config.activation]
        inputs = [(self.near + len(self.reaches)) * config.dim]
        inputs += [config.hidden_size] * (config.num_layers - 1)
        self.layers = nn.ModuleList(Projection(size, config.hidden_size) for size in inputs)
        self.projection = Projection(config.hidden_size, config.dim)
        # Words tend to recur, and this lets the longest summary favour its own words directly.
        self.shortcut = nn.Parameter(torch.full([config.dim], 0.5)) if self.reaches else None

    def forward(self, embedded: Tensor, rows: Tensor) -> Tensor:
        """rows: [places, history], the latest word first, into `embedded`. -> [places, dim]"""
        parts = [embedded.index_select(0, rows[:, : self.near].flatten()).view(len(rows), -1)]
        distances = torch.arange(rows.shape[1], device=rows.device) / rows.shape[1]
        for reach in self.reaches:
            weights = nn.functional.normalize((-distances / reach).exp(), dim=0).to(embedded)
            parts.append(weighted_rows(embedded, rows, weights))
        hidden = dropout(torch.cat(parts, dim=1), self.rate, self.training)
        for depth, layer in enumerate(self.layers):
            output = dropout(self.activation(layer(hidden)), self.rate, self.training)
            hidden = hidden + output if depth else output
        result: Tensor = self.projection(hidden)
        return result if self.shortcut is None else result + self.shortcut * parts[-1]
