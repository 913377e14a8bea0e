"""A second job for the first recurrent layer: to guess the words around each one (Rei 2017).

Few words are in entities, so their labels alone teach a network little about the language.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ...layers.packed import Projection
from ...tokenization.alphabet import LOWER_CASE
from ...tokenization.word_char import PADDING_ID, UNKNOWN_ID

_COMMONEST_WORDS = 500


class NeighbourLoss(nn.Module):
    """Any other word is guessed only as lower case or not."""

    def __init__(self, size: int, vocab_size: int) -> None:
        super().__init__()
        self.classes = min(vocab_size, _COMMONEST_WORDS)
        self.next, self.previous = Projection(size, self.classes), Projection(size, self.classes)

    def forward(
        self, states: Tensor, lengths: np.ndarray, word_ids: Tensor, case_marks: Tensor
    ) -> Tensor:
        """The summed loss. states: [tokens, 2 * size], the forward direction's first."""
        is_other = (word_ids >= self.classes) | (word_ids == UNKNOWN_ID)
        other = torch.where(case_marks == LOWER_CASE, UNKNOWN_ID, PADDING_ID)
        targets = torch.where(is_other, other, word_ids)
        has_next = np.ones(len(states), bool)
        has_next[lengths[lengths > 0].cumsum() - 1] = False
        left = torch.from_numpy(np.flatnonzero(has_next)).to(states.device)
        onward, backward = states.chunk(2, dim=1)
        guesses = torch.cat([self.next(onward[left]), self.previous(backward[left + 1])])
        wanted = torch.cat([targets[left + 1], targets[left]])
        return nn.functional.cross_entropy(guesses.float(), wanted, reduction="sum")
