"""A Transformer's operations in plain torch, on [batch, length, width], with a key-value cache."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .dropout import dropout
from .transformer import Attention


@dataclass
class PaddedOperations:
    dropout: float
    self_mask: Tensor | None
    """True where a query may see a key. It broadcasts to [batch, heads, queries, keys]."""
    source_mask: Tensor | None = None
    cache: Any = None
    """An `EncoderDecoderCache`."""
    weights: tuple[list[Tensor], list[Tensor]] | None = None
    """If given, they collect each layer's self-attention and cross-attention."""

    def project(self, layer: nn.Linear, inputs: Tensor) -> Tensor:
        result: Tensor = layer(inputs)
        return result

    def add_dropped(self, base: Tensor | None, values: Tensor) -> Tensor:
        values = dropout(values, self.dropout, training=True)
        return values if base is None else base + values

    def attend(self, layer: Attention, states: Tensor, source: Tensor | None) -> Tensor:
        queries = _in_heads(layer.query(states), layer.heads)
        keys, values = self._keys_and_values(layer, states, source)
        mask = self.self_mask if source is None else self.source_mask
        if self.weights is None:
            mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, mask)
        else:
            scores = queries @ keys.mT / queries.shape[-1] ** 0.5
            weights = (scores if mask is None else scores.where(mask, -torch.inf)).softmax(-1)
            self.weights[source is not None].append(weights)
            mixed = weights @ values
        return mixed.transpose(1, 2).flatten(2)

    def _keys_and_values(self, layer: Attention, states: Tensor, source: Tensor | None) -> Any:
        cache = self.cache
        if cache is not None and source is not None and cache.is_updated.get(layer.index):
            kept = cache.cross_attention_cache.layers[layer.index]
            return kept.keys, kept.values
        seen = states if source is None else source
        found = [_in_heads(part(seen), layer.heads) for part in (layer.key, layer.value)]
        if cache is None:
            return found
        if source is None:
            return cache.self_attention_cache.update(*found, layer.index)
        cache.is_updated[layer.index] = True
        return cache.cross_attention_cache.update(*found, layer.index)


def _in_heads(states: Tensor, heads: int) -> Tensor:
    return states.unflatten(-1, (heads, -1)).transpose(1, 2)
