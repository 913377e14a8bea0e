"""Pre-norm Transformer layers (Vaswani et al. 2017; Xiong et al. 2020).

A layer says what is computed. The `Operations` that it is given say how: on padded batches in
torch, or on sequences that lie end to end in the CPU's kernels.
"""

import math
from typing import Protocol

import torch
from torch import Tensor, nn


class Operations(Protocol):
    def project(self, layer: nn.Linear, inputs: Tensor) -> Tensor: ...

    def add_dropped(self, base: Tensor | None, values: Tensor) -> Tensor: ...

    def attend(self, layer: "Attention", states: Tensor, source: Tensor | None) -> Tensor:
        """The heads' outputs side by side. With no source, the states attend to themselves."""


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, index: int) -> None:
        super().__init__()
        self.heads, self.index = heads, index
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.output = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )

    def forward(self, states: Tensor, do: Operations, source: Tensor | None = None) -> Tensor:
        mixed = do.attend(self, self.norm(states), source)
        return do.add_dropped(states, do.project(self.output, mixed))


class FeedForward(nn.Module):
    def __init__(self, width: int, inner_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner = nn.Linear(width, inner_width, bias=False)
        self.output = nn.Linear(inner_width, width, bias=False)

    def forward(self, states: Tensor, do: Operations) -> Tensor:
        inner = do.project(self.inner, self.norm(states)).relu_()
        return do.add_dropped(states, do.project(self.output, inner))


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, index: int, reads_source: bool) -> None:
        super().__init__()
        self.self_attention = Attention(width, heads, index)
        self.cross_attention = Attention(width, heads, index) if reads_source else None
        self.feed_forward = FeedForward(width, inner)

    def forward(self, states: Tensor, do: Operations, source: Tensor | None) -> Tensor:
        states = self.self_attention(states, do)
        if self.cross_attention:
            states = self.cross_attention(states, do, source)
        result: Tensor = self.feed_forward(states, do)
        return result


class Stack(nn.Module):
    """Word vectors [..., width] and their positions [...] -> states [..., width]."""

    def __init__(self, depth: int, width: int, heads: int, inner: int, reads_source: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(width, heads, inner, i, reads_source) for i in range(depth)
        )
        self.norm = nn.LayerNorm(width)

    def forward(
        self, words: Tensor, positions: Tensor, do: Operations, source: Tensor | None = None
    ) -> Tensor:
        width = words.shape[-1]
        states = sinusoids(positions, width).to(words.dtype).add(words, alpha=math.sqrt(width))
        states = do.add_dropped(None, states)
        for layer in self.layers:
            states = layer(states, do, source)
        result: Tensor = self.norm(states)
        return result


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """[...] -> [..., width]: sines, then cosines."""
    rates = 10_000 ** -(torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[..., None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
