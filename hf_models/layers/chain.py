"""What a CRF says about some sequences, in NumPy: expected counts, best paths and confidences.

`scores` is [tokens, tags], and state c stands for the tags from bounds[c] up to bounds[c + 1].
"""

from functools import cached_property

import numpy as np
import torch

from ..kernels import crf, matmul, tag_states
from ..kernels.sequences import Sequences

FORBIDDEN = -60.0
"""The score of a move that no path takes. In sums it is finite, so that none comes to zero."""

TINY = float(np.finfo(np.float32).tiny)


class Chain:
    """One set of transition scores, [states + 1, states + 1], laid out for the kernels."""

    def __init__(self, transitions: np.ndarray) -> None:
        self.scores = np.where(transitions > FORBIDDEN, transitions, np.float32(-np.inf))
        self.weights = np.exp(transitions[:-1, :-1])
        edges = np.exp(transitions[-1, :-1]), np.exp(transitions[:-1, -1])
        self.for_sums = matmul.pack(self.weights), matmul.pack(self.weights.T), *edges

    @cached_property
    def for_viterbi(self) -> tuple[np.ndarray, ...]:
        moves = self.scores[:-1, :-1].copy()
        with np.errstate(invalid="ignore"):  # A move that neither state has gains nothing.
            advantage = np.stack([np.fmax.reduce(moves - row, axis=1) for row in moves])
        return moves, advantage, self.scores[-1, :-1].copy(), self.scores[:-1, -1].copy()


class Posterior:
    """The distribution over paths. `peaks` is each token's highest score."""

    def __init__(
        self,
        scores: np.ndarray,
        sequences: Sequences,
        bounds: np.ndarray,
        chain: Chain,
        peaks: np.ndarray | None = None,
    ) -> None:
        self.scores, self.sequences, self.bounds, self.chain = scores, sequences, bounds, chain
        self.peaks = scores.max(axis=1) if peaks is None else peaks
        self.potentials = tag_states.sum_in_states(scores, bounds, self.peaks)
        self.log_scales, self.marginals, self.leaving, self.arriving = crf.forward_backward(
            self.potentials, sequences, *chain.for_sums
        )

    @property
    def log_partition(self) -> float:
        return float(self.log_scales.sum(dtype=np.float64) + self.peaks.sum(dtype=np.float64))

    def tag_counts(self) -> np.ndarray:
        """[tokens, tags]: each tag's marginal probability."""
        factors = self.marginals / self.potentials
        counts: np.ndarray = tag_states.share_among_tags(
            self.scores, self.bounds, self.peaks, factors
        )
        return counts

    def move_counts(self) -> np.ndarray:
        """[states + 1, states + 1]: how often each move is expected, over all the sequences."""
        starts, lengths = self.sequences
        counts = np.zeros((len(self.bounds),) * 2, np.float32)
        # NumPy's product would start a second team of threads beside torch's.
        pairs = torch.from_numpy(self.leaving).T @ torch.from_numpy(self.arriving)
        counts[:-1, :-1] = pairs.numpy() * self.chain.weights
        counts[-1, :-1] = self.marginals[starts].sum(axis=0)
        counts[:-1, -1] = self.marginals[starts + lengths - 1].sum(axis=0)
        return counts


class BestPath:
    tags: np.ndarray
    marginals: np.ndarray
    """The probability of each of the tags."""

    def given_previous(self, tokens: np.ndarray) -> np.ndarray:
        """The probability of each one's tag if the tag before it is right."""
        raise NotImplementedError

    def span_probabilities(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The probability that all of tags[start:end] are right, for spans within sequences."""
        probabilities = self.marginals[starts].astype(np.float64)
        # Paths form a Markov chain, so each further tag depends only on the one before.
        for step in range(1, int((ends - starts).max(initial=0))):
            running = np.flatnonzero(starts + step < ends)
            probabilities[running] *= self.given_previous(starts[running] + step)
        return probabilities


class Decoding(BestPath):
    def __init__(
        self, scores: np.ndarray, sequences: Sequences, bounds: np.ndarray, chain: Chain
    ) -> None:
        best = tag_states.best_in_states(scores, bounds)
        self._states = crf.viterbi(best, sequences, *chain.for_viterbi)
        self._posterior = posterior = Posterior(scores, sequences, bounds, chain, best.max(axis=1))
        chosen = np.arange(len(best)), self._states
        self._share_of_state = np.exp(best[chosen] - posterior.peaks) / posterior.potentials[chosen]
        self.tags = tag_states.best_tags(scores, bounds, self._states)
        self.marginals = np.minimum(posterior.marginals[chosen] * self._share_of_state, 1)

    def given_previous(self, tokens: np.ndarray) -> np.ndarray:
        posterior, states = self._posterior, self._states
        before, now = (tokens - 1, states[tokens - 1]), states[tokens]
        pair = posterior.chain.weights[before[1], now] * posterior.arriving[tokens - 1, now]
        given = pair * posterior.leaving[before] / np.maximum(posterior.marginals[before], TINY)
        return np.asarray(np.minimum(given * self._share_of_state[tokens], 1))
