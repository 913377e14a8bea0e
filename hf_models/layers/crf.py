"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels import crf, matmul, tag_states
from ..kernels.sequences import Sequences, longest_first
from .packed import PackedModule, to_numpy

MAX_TRANSITION = 15.0
"""Transition scores are held within this bound, under which float32 sums cannot underflow."""

_SKIPPED = -100


class CRF(PackedModule):
    """Exact likelihoods, best paths and marginals, at a cost of tags + states**2 a token.

    Tags that belong to one state share their transition scores. `state_sizes` gives the number
    of consecutive tags in each state; with all ones, every pair of tags has its own score.

    Methods take emissions, [tokens, tags], and lengths, [sequences]. The dynamic programs run on
    the CPU, wherever the tensors are.
    """

    def __init__(self, state_sizes: Sequence[int]) -> None:
        super().__init__()
        self.bounds = np.cumsum([0, *state_sizes])
        self.states = np.repeat(np.arange(len(state_sizes)), state_sizes)
        # From a row's state to a column's. The last of each is the edge of the sequence.
        self.transitions = nn.Parameter(torch.zeros(len(state_sizes) + 1, len(state_sizes) + 1))

    def loss(
        self,
        emissions: Tensor,
        lengths: np.ndarray,
        labels: Tensor,
        tag_sets: np.ndarray | None = None,
    ) -> Tensor:
        """The negative log-likelihood of `labels`, [tokens], added up over the sequences.

        A label of -100 takes its token out of the chain, as subword tokenizers need. The label
        `tags + i` says only that the tag is in tag_sets[i], a row of booleans, and the likelihood
        sums over those.
        """
        ids, tags = to_numpy(labels), len(self.states)
        kept = ids != _SKIPPED
        if not kept.all():
            sequence = np.repeat(np.arange(len(lengths)), lengths)
            lengths = np.bincount(sequence[kept], minlength=len(lengths))
            emissions, ids = emissions[torch.from_numpy(kept)], ids[kept]
        limit = tags + (0 if tag_sets is None else len(tag_sets))
        if ((ids < 0) | (ids >= limit)).any():
            raise ValueError(f"Labels must be from 0 to {limit - 1}, or {_SKIPPED}.")
        is_set = ids >= tags
        if tag_sets is None or not is_set.any():
            gold = self.path_score(emissions, lengths, ids)
        else:
            allowed = ids[:, None] == np.arange(tags)
            allowed[is_set] = tag_sets[ids[is_set] - tags]
            excluded = torch.from_numpy(~allowed).to(emissions.device)
            gold = self.log_partition(emissions.masked_fill(excluded, -torch.inf), lengths)
        return self.log_partition(emissions, lengths) - gold

    def log_partition(self, emissions: Tensor, lengths: np.ndarray) -> Tensor:
        """The log of the summed weight of all paths, added up over the sequences."""
        return _LogPartition.apply(
            emissions.float(), self._bounded(), self.bounds, self._sequences(emissions, lengths)
        )

    def path_score(self, emissions: Tensor, lengths: np.ndarray, tags: np.ndarray) -> Tensor:
        """The score of the path `tags`, [tokens], added up over the sequences."""
        edge = len(self.bounds) - 1
        edges = np.append(0, lengths[lengths > 0].cumsum())
        path = torch.from_numpy(np.insert(self.states[tags], edges, edge))
        moves = self._bounded()[path[:-1], path[1:]]
        columns = torch.from_numpy(tags[:, None]).to(emissions.device)
        return emissions.float().gather(1, columns).sum() + moves.sum()

    def decode(self, emissions: Tensor, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each token's tag on the best path, and the marginal probability of that tag."""
        chain = self.packed(lambda: _Chain(self._bounded()))
        scores, sequences = to_numpy(emissions.float()), self._sequences(emissions, lengths)
        best = tag_states.best_in_states(scores, self.bounds)
        states = chain.viterbi(best, sequences)
        peaks = best.max(axis=1)
        potentials = tag_states.sum_in_states(scores, self.bounds, peaks)
        marginals = chain.forward_backward(potentials, sequences)[1]
        chosen = np.arange(len(states)), states
        share_of_state = np.exp(best[chosen] - peaks) / potentials[chosen]
        probabilities = np.minimum(marginals[chosen] * share_of_state, 1)
        return tag_states.best_tags(scores, self.bounds, states), probabilities

    def _sequences(self, emissions: Tensor, lengths: np.ndarray) -> Sequences:
        tokens, tags = emissions.shape
        if tags != len(self.states):
            raise ValueError(f"The CRF has {len(self.states)} tags, but got {tags} scores a token.")
        return longest_first(lengths, tokens)

    def _bounded(self) -> Tensor:
        return self.transitions.float().clamp(-MAX_TRANSITION, MAX_TRANSITION)


class _Chain:
    """One set of transition scores, laid out for the kernels."""

    def __init__(self, transitions: Tensor) -> None:
        scores = to_numpy(transitions)
        self.moves = scores[:-1, :-1].copy()
        self.edges = scores[-1, :-1].copy(), scores[:-1, -1].copy()
        self.weights = np.exp(self.moves)
        self.packed = matmul.pack(self.weights), matmul.pack(self.weights.T), *np.exp(self.edges)

    @cached_property
    def advantage(self) -> np.ndarray:
        return np.stack([(self.moves - row).max(axis=1) for row in self.moves])

    def viterbi(self, emissions: np.ndarray, sequences: Sequences) -> np.ndarray:
        return crf.viterbi(emissions, sequences, self.moves, self.advantage, *self.edges)

    def forward_backward(
        self, potentials: np.ndarray, sequences: Sequences
    ) -> tuple[np.ndarray, ...]:
        return crf.forward_backward(potentials, sequences, *self.packed)


class _LogPartition(torch.autograd.Function):
    """Its gradient is the expected count of each tag and transition."""

    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, transitions: Tensor, bounds: np.ndarray, sequences: Sequences
    ) -> Tensor:
        ctx.chain, ctx.sequences, ctx.bounds = _Chain(transitions), sequences, bounds
        ctx.scores, ctx.peaks = to_numpy(emissions), to_numpy(emissions.amax(dim=1))
        ctx.potentials = tag_states.sum_in_states(ctx.scores, bounds, ctx.peaks)
        log_scales, *ctx.posterior = ctx.chain.forward_backward(ctx.potentials, ctx.sequences)
        return emissions.new_tensor((log_scales + ctx.peaks).sum(dtype=np.float64))

    @staticmethod
    def backward(ctx: Any, d_total: Tensor) -> tuple[Tensor, Tensor, None, None]:
        marginals, leaving, arriving = ctx.posterior
        starts, lengths = ctx.sequences
        factors = marginals / ctx.potentials
        tag_counts = tag_states.share_among_tags(ctx.scores, ctx.bounds, ctx.peaks, factors)
        move_counts = np.zeros((len(ctx.bounds),) * 2, np.float32)
        pairs = torch.from_numpy(leaving).T @ torch.from_numpy(arriving)
        move_counts[:-1, :-1] = pairs.numpy() * ctx.chain.weights
        move_counts[-1, :-1] = marginals[starts].sum(axis=0)
        move_counts[:-1, -1] = marginals[starts + lengths - 1].sum(axis=0)
        d_emissions, d_transitions = (
            torch.from_numpy(counts).to(d_total.device).mul_(d_total)
            for counts in (tag_counts, move_counts)
        )
        return d_emissions, d_transitions, None, None
