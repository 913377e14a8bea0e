"""Context from a fixed window of neighbours (Collobert et al. 2011)."""

import numpy as np
import torch
from torch import Tensor, nn

from .packed import Projection


class Window(nn.Module):
    """[tokens, inputs] -> [tokens, outputs], from `reach` tokens on each side in the sequence."""

    def __init__(self, inputs: int, outputs: int, reach: int) -> None:
        super().__init__()
        self.offsets = np.arange(-reach, reach + 1)
        self.projection = Projection(len(self.offsets) * inputs, outputs)

    def forward(self, inputs: Tensor, lengths: np.ndarray, rows: Tensor | None = None) -> Tensor:
        """With `rows`, token t is inputs[rows[t]]."""
        tokens = inputs if rows is None else inputs[rows]
        ends = np.repeat(lengths.cumsum(), lengths)[:, None]
        starts = ends - np.repeat(lengths, lengths)[:, None]
        neighbours = np.arange(len(tokens))[:, None] + self.offsets
        neighbours[(neighbours < starts) | (neighbours >= ends)] = len(tokens)
        padded = nn.functional.pad(tokens, (0, 0, 0, 1))
        windows = nn.functional.embedding(torch.from_numpy(neighbours).to(inputs.device), padded)
        return torch.relu(self.projection(windows.flatten(1)))
