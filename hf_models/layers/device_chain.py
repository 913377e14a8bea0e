"""What chain.py finds, on a GPU: the same sums and paths, with no wait inside a sequence."""

import numpy as np
import torch
from torch import Tensor

from ..kernels.gpu import crf
from ..kernels.sequences import Sequences
from .chain import FORBIDDEN, TINY, BestPath


class DevicePosterior:
    """As `Posterior`. `states` has each tag's state."""

    def __init__(
        self, scores: Tensor, sequences: Sequences, states: np.ndarray, transitions: Tensor
    ) -> None:
        layout = torch.from_numpy(np.concatenate([*sequences, states])).to(scores.device)
        starts, lengths, self.states = layout.split([*map(len, sequences), len(states)])
        self.sequences = starts, lengths
        self.weights, peaks = transitions[:-1, :-1].exp(), scores.amax(dim=1, keepdim=True)
        self.tag_weights = (scores - peaks).exp()
        self.potentials = scores.new_zeros(len(scores), len(self.weights))
        own = self.potentials.index_add_(1, self.states, self.tag_weights).log()
        before, after = crf.sum_paths(own, transitions, *self.sequences)
        reached = before + own
        self.lasts, shifts = starts + lengths - 1, reached.amax(dim=1)
        self.marginals = (reached + after).softmax(dim=1)
        self.leaving = (reached - shifts[:, None]).exp()
        arriving = (own + after).softmax(dim=1)
        arriving /= (arriving * before.exp()).sum(dim=1, keepdim=True)
        self.arriving = arriving.index_fill_(0, starts, 0).roll(-1, dims=0)
        shifts[self.lasts] = (reached + after)[self.lasts].logsumexp(dim=1)
        self.log_partition = (shifts.double() + peaks[:, 0]).sum()

    def tag_counts(self) -> Tensor:
        return self.tag_weights * (self.marginals / self.potentials.clamp(min=TINY))[:, self.states]

    def move_counts(self) -> Tensor:
        counts = torch.nn.functional.pad(self.leaving.T @ self.arriving * self.weights, (0, 1) * 2)
        counts[-1, :-1] = self.marginals[self.sequences[0]].sum(dim=0)
        counts[:-1, -1] = self.marginals[self.lasts].sum(dim=0)
        return counts


class DeviceDecoding(BestPath):
    def __init__(
        self, scores: Tensor, sequences: Sequences, states: np.ndarray, transitions: Tensor
    ) -> None:
        sums = DevicePosterior(scores, sequences, states, transitions)
        best = torch.full_like(sums.potentials, -torch.inf)
        best.scatter_reduce_(1, sums.states.expand_as(scores), scores, "amax")
        moves = transitions.masked_fill(transitions <= FORBIDDEN, -torch.inf)
        path = crf.best_states(best, moves, *sums.sequences)[:, None]
        tags = scores.masked_fill(sums.states != path, -torch.inf).argmax(dim=1, keepdim=True)
        shares = sums.tag_weights.gather(1, tags) / sums.potentials.gather(1, path).clamp(min=TINY)
        chances, following = sums.marginals.gather(1, path), path.roll(-1, dims=0)
        moved = sums.weights[path, following] * sums.arriving.gather(1, following)
        given = (moved * sums.leaving.gather(1, path) / chances.clamp(min=TINY)).roll(1, dims=0)
        found = (torch.cat([chances, given], dim=1) * shares).clamp(max=1)
        self.tags = tags[:, 0].numpy(force=True)
        self.marginals, self._given = found.numpy(force=True).T

    def given_previous(self, tokens: np.ndarray) -> np.ndarray:
        return np.asarray(self._given[tokens])
