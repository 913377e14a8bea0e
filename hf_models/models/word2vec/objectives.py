"""The output layers. Each gives the loss of each of a step's inputs.

hidden: [steps, inputs, dim]. labels: [steps]. The result is [steps, inputs].
"""

import torch
from torch import Tensor, nn

from ...layers.tree_softmax import TreeSoftmax
from .configuration import Word2VecConfig


class SampledOutput(nn.Module):
    """Tells the label from noise words: negative sampling or, with offsets, NCE."""

    def __init__(self, words: int, dim: int, is_nce: bool) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(words, dim))
        self.offsets = nn.Buffer(torch.zeros(words)) if is_nce else None

    def forward(self, hidden: Tensor, labels: Tensor, noise_ids: Tensor) -> Tensor:
        rows = torch.cat([labels[:, None], noise_ids], dim=1)
        logits = hidden @ nn.functional.embedding(rows, self.weight).mT
        if self.offsets is not None:
            logits = logits + self.offsets[rows][:, None]
        noise = nn.functional.softplus(logits[..., 1:])
        if self.offsets is None:
            noise = noise * (noise_ids != labels[:, None])[:, None]
        return nn.functional.softplus(-logits[..., 0]) + noise.sum(dim=2)


class FullSoftmax(nn.Module):
    def __init__(self, words: int, dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(words, dim))

    def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
        targets = labels[:, None].expand(hidden.shape[:2])
        return nn.functional.cross_entropy((hidden @ self.weight.T).mT, targets, reduction="none")


def output_layer(config: Word2VecConfig) -> SampledOutput | TreeSoftmax | FullSoftmax:
    if config.noise_words:
        return SampledOutput(config.vocab_size, config.dim, config.objective == "nce")
    if config.objective == "hierarchical":
        return TreeSoftmax(config.vocab_size, config.dim, binary=True)
    return FullSoftmax(config.vocab_size, config.dim)
