"""A Transformer's operations for training on the CPU, on [tokens, width] with no padding.

The products are NumPy's, whose BLAS uses the widest instructions on every maker's CPU.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import Function

from ..kernels.attention import Layout, attend, attention_gradients
from ..kernels.cross_entropy import smoothed_cross_entropy
from ..kernels.dropout import drop
from .packed import to_numpy
from .transformer import Attention

_LOGITS_IN_BLOCK = 2**20
_FEWEST_ROWS_IN_BLOCK = 128


@dataclass
class KernelOperations:
    dropout: float
    draws: np.random.Generator
    bounds: np.ndarray
    """Of the sequences among the tokens."""
    source_bounds: np.ndarray | None = None
    """A stack that reads a source is a decoder, and does not look ahead."""

    def project(self, layer: nn.Linear, inputs: Tensor) -> Tensor:
        result: Tensor = _Product.apply(inputs, layer.weight)
        return result

    def add_dropped(self, base: Tensor | None, values: Tensor) -> Tensor:
        result: Tensor = _Dropout.apply(base, values, self.dropout, self.draws.integers(2**32))
        return result

    def attend(self, layer: Attention, states: Tensor, source: Tensor | None) -> Tensor:
        if source is None or self.source_bounds is None:
            layout = Layout(self.bounds, self.bounds, layer.heads, self.source_bounds is not None)
        else:
            layout = Layout(self.bounds, self.source_bounds, layer.heads, False)
        seen = states if source is None else source
        keys, values = (self.project(part, seen) for part in (layer.key, layer.value))
        result: Tensor = _Attention.apply(self.project(layer.query, states), keys, values, layout)
        return result


def output_loss(states: Tensor, table: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """The summed cross-entropy of states @ table.T, whose logits never all exist at once."""
    loss: Tensor = _OutputLoss.apply(states, table, labels, smoothing)
    return loss


class _Product(Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return torch.from_numpy(to_numpy(inputs) @ to_numpy(weight).T)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        d_out, inputs, weight = map(to_numpy, (gradient, *context.saved_tensors))
        return torch.from_numpy(d_out @ weight), torch.from_numpy(d_out.T @ inputs)


class _Dropout(Function):
    @staticmethod
    def forward(context: Any, base: Tensor | None, values: Tensor, *draw: Any) -> Tensor:
        context.draw = draw
        flat_base = None if base is None else to_numpy(base).ravel()
        return torch.from_numpy(
            drop(to_numpy(values).ravel(), *draw, flat_base).reshape(values.shape)
        )

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        d_values = drop(to_numpy(gradient).ravel(), *context.draw, None).reshape(gradient.shape)
        d_base = gradient if context.needs_input_grad[0] else None
        return d_base, torch.from_numpy(d_values), None, None


class _Attention(Function):
    @staticmethod
    def forward(context: Any, *arguments: Any) -> Tensor:
        *inputs, context.layout = arguments
        out, weights = attend(*map(to_numpy, inputs), context.layout)
        context.save_for_backward(*inputs, torch.from_numpy(weights))
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        *inputs, weights = map(to_numpy, context.saved_tensors)
        found = attention_gradients(tuple(inputs), context.layout, weights, to_numpy(gradient))
        return *map(torch.from_numpy, found), None


class _OutputLoss(Function):
    @staticmethod
    def forward(context: Any, *arguments: Any) -> Tensor:
        states, table, labels = map(to_numpy, arguments[:3])
        d_states, d_table, loss = np.empty_like(states), np.zeros_like(table), 0.0
        size = max(_LOGITS_IN_BLOCK // len(table), _FEWEST_ROWS_IN_BLOCK)
        for start in range(0, len(states), size):
            rows = slice(start, start + size)
            logits = states[rows] @ table.T
            loss += smoothed_cross_entropy(logits, labels[rows], float(arguments[3]))
            np.matmul(logits, table, out=d_states[rows])
            d_table += logits.T @ states[rows]
        context.save_for_backward(torch.from_numpy(d_states), torch.from_numpy(d_table))
        return torch.tensor(loss, dtype=torch.float32)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return *(gradient * saved for saved in context.saved_tensors), None, None
