"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..kernels import gpu, n_best
from ..kernels.sequences import Sequences, longest_first
from ..labels import IGNORED_LABEL
from .chain import FORBIDDEN, BestPath, Chain, Decoding, Posterior
from .packed import PackedModule, to_numpy

MAX_TRANSITION = 15.0
"""Transition scores are held within this bound, under which float32 sums cannot underflow."""


class CRF(PackedModule):
    """Exact likelihoods, best paths and marginals, at a cost of tags + states**2 a token.

    Tags that belong to one state share their transition scores. `state_sizes` gives the number
    of consecutive tags in each state; with all ones, every pair of tags has its own score.
    `allowed`, booleans shaped like `transitions`, rules out the moves where it is False. Unless
    they are `learnt`, transitions stay at zero, which leaves a softmax for each token.

    Methods take emissions, [tokens, tags], and lengths, [sequences]. The dynamic programs run in
    Triton on a GPU, and else on the CPU, as `best_paths` always does.
    """

    def __init__(
        self, state_sizes: Sequence[int], allowed: np.ndarray | None = None, learnt: bool = True
    ) -> None:
        super().__init__()
        self.bounds = np.cumsum([0, *state_sizes])
        self.states = np.repeat(np.arange(len(state_sizes)), state_sizes)
        # From a row's state to a column's. The last of each is the edge of the sequence.
        zeros = torch.zeros(len(state_sizes) + 1, len(state_sizes) + 1)
        self.transitions = nn.Parameter(zeros) if learnt else nn.Buffer(zeros)
        self.allowed = allowed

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
        kept = ids != IGNORED_LABEL
        if not kept.all():
            sequence = np.repeat(np.arange(len(lengths)), lengths)
            lengths = np.bincount(sequence[kept], minlength=len(lengths))
            emissions, ids = emissions[torch.from_numpy(kept)], ids[kept]
        limit = tags + (0 if tag_sets is None else len(tag_sets))
        if ((ids < 0) | (ids >= limit)).any():
            raise ValueError(f"Labels must be from 0 to {limit - 1}, or {IGNORED_LABEL}.")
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
        sequences = self._sequences(emissions, lengths)
        return _LogPartition.apply(emissions.float(), self._bounded(), self, sequences)

    def path_score(self, emissions: Tensor, lengths: np.ndarray, tags: np.ndarray) -> Tensor:
        """The score of the path `tags`, [tokens], added up over the sequences."""
        edge = len(self.bounds) - 1
        edges = np.append(0, lengths[lengths > 0].cumsum())
        path = torch.from_numpy(np.insert(self.states[tags], edges, edge))
        moves = self._bounded()[path[:-1], path[1:]]
        columns = torch.from_numpy(tags[:, None]).to(emissions.device)
        return emissions.float().gather(1, columns).sum() + moves.sum()

    def decode(self, emissions: Tensor, lengths: np.ndarray, temperature: float = 1.0) -> BestPath:
        """The best path, with probabilities under all scores divided by `temperature`."""
        sequences = self._sequences(emissions, lengths)
        if _runs_in_triton(emissions):
            from .device_chain import DeviceDecoding

            with torch.no_grad():
                tempered, moves = emissions.float() / temperature, self._bounded(temperature)
                return DeviceDecoding(tempered, sequences, self.states, moves)
        scores, chain = self._tempered(emissions, temperature)
        return Decoding(scores, sequences, self.bounds, chain)

    def best_paths(
        self, emissions: Tensor, lengths: np.ndarray, count: int, temperature: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `count` best ways to tag all the sequences, [paths, tokens], and their probabilities.

        There are fewer where fewer are possible.
        """
        scores, chain = self._tempered(emissions, temperature)
        sequences = self._sequences(emissions, lengths)
        opens = np.zeros(len(scores), bool)
        opens[sequences.starts] = True
        paths, totals = n_best.best_paths(scores, opens, self.states, chain.scores, count)
        log_partition = Posterior(scores, sequences, self.bounds, chain).log_partition
        return paths, np.minimum(np.exp(totals - log_partition), 1)

    def _tempered(self, emissions: Tensor, temperature: float) -> tuple[np.ndarray, Chain]:
        chain = self.packed(
            lambda: Chain(to_numpy(self._bounded(temperature))), self.transitions, key=temperature
        )
        return emissions.float().numpy(force=True) * np.float32(1 / temperature), chain

    def _sequences(self, emissions: Tensor, lengths: np.ndarray) -> Sequences:
        tokens, tags = emissions.shape
        if tags != len(self.states):
            raise ValueError(f"The CRF has {len(self.states)} tags, but got {tags} scores a token.")
        return longest_first(lengths, tokens)

    def _bounded(self, temperature: float = 1.0) -> Tensor:
        scores = self.transitions.float().clamp(-MAX_TRANSITION, MAX_TRANSITION)
        if temperature != 1:
            scores = (scores / temperature).clamp(-MAX_TRANSITION, MAX_TRANSITION)
        if self.allowed is None:
            return scores
        return scores.masked_fill(torch.from_numpy(~self.allowed).to(scores.device), FORBIDDEN)


def _runs_in_triton(emissions: Tensor) -> bool:
    return len(emissions) > 0 and gpu.runs_on(emissions.device)


class _LogPartition(torch.autograd.Function):
    """Its gradient is the expected count of each tag and transition."""

    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, transitions: Tensor, crf: CRF, sequences: Sequences
    ) -> Tensor:
        if _runs_in_triton(emissions):
            from .device_chain import DevicePosterior

            ctx.posterior = DevicePosterior(emissions, sequences, crf.states, transitions)
            total: Tensor = ctx.posterior.log_partition.float()
            return total
        chain, peaks = Chain(to_numpy(transitions)), to_numpy(emissions.amax(dim=1))
        ctx.posterior = Posterior(to_numpy(emissions), sequences, crf.bounds, chain, peaks)
        return emissions.new_tensor(ctx.posterior.log_partition)

    @staticmethod
    def backward(ctx: Any, d_total: Tensor) -> tuple[Tensor, Tensor, None, None]:
        d_emissions, d_transitions = (
            torch.as_tensor(counts).to(d_total.device).mul_(d_total)
            for counts in (ctx.posterior.tag_counts(), ctx.posterior.move_counts())
        )
        return d_emissions, d_transitions, None, None
