"""Scores for a large tagset, in which rare tags share strength through their attributes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .packed import Affine


class AttributeScorer(Affine):
    """[tokens, inputs] -> [tokens, tags]. A tag's weights are the sum of its attributes' weights.

    `attributes` lists the attribute ids of each tag.
    """

    def __init__(self, inputs: int, attributes: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.members = np.concatenate(attributes)
        self.offsets = np.cumsum([0, *map(len, attributes[:-1])])
        self.weight = nn.Parameter(0.01 * torch.randn(self.members.max() + 1, inputs))
        self.bias = nn.Parameter(torch.zeros(len(attributes)))

    def matrix(self) -> Tensor:
        members, offsets = (
            torch.as_tensor(ids, device=self.weight.device) for ids in (self.members, self.offsets)
        )
        return nn.functional.embedding_bag(members, self.weight, offsets, mode="sum")
