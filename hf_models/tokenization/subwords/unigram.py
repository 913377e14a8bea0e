"""The unigram model of subwords (Kudo 2018)."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TypedDict

import numpy as np
from tokenizers import models, trainers

from ...errors import InputError
from ...kernels.lattice import Trie, best_paths, sample_paths, suffix_totals
from ...kernels.pair_table import ABSENT, pair_table
from ...ragged import Ragged
from ...settings import check_n_best
from .base import Subwords
from .counting import run_trainer
from .notation import SPECIAL_TOKENS

_LONGEST_PIECE = 16
_RESTORING_STEP = 1e-4
_PRIVATE_USE = range(0xF0000, 0x110000)
# The search keeps 24 bytes for each symbol and rank.
_MOST_SEARCH_STATES = 50_000_000


class Segmentation(TypedDict):
    pieces: list[str]
    ids: list[int]
    logprob: float
    """The sum of the pieces' natural logarithms."""
    probability: float
    """Its share of the text's total."""


class Unigram(Subwords):
    """`sample` takes `alpha`, the power to which each segmentation's probability is raised."""

    model_class = models.Unigram
    strength = "alpha", 0.2

    @staticmethod
    def _learn(
        runs: Counter[str], letters: list[str], first: list[str], size: int
    ) -> models.Unigram:
        # The trainer's candidates are the strings that go on in two ways among the different runs,
        # which most whole words do not. So each common run also comes once with a sign of its own.
        common = sorted((r for r in runs if runs[r] > 1), key=lambda run: (-runs[run], run))
        signs = dict(zip(map(chr, _PRIVATE_USE), common, strict=False))
        trainer = trainers.UnigramTrainer(
            vocab_size=size - len(first) + len(signs),
            max_piece_length=_LONGEST_PIECE,
            initial_alphabet=letters,
            show_progress=False,
        )
        runs = runs - Counter(signs.values()) + Counter(run + s for s, run in signs.items())
        learnt = run_trainer(models.Unigram(), trainer, runs)["vocab"]
        rarest = min(score for _, score in learnt)
        # It puts pruned characters back a few steps above the rarest, in no fixed order.
        restored = rarest + _RESTORING_STEP * (len(letters) + len(signs))
        learnt = [
            (piece, _settled(score, rarest) if len(piece) == 1 and score < restored else score)
            for piece, score in learnt
            if piece not in signs
        ]
        total = np.logaddexp.reduce([score for _, score in learnt] + [rarest] * len(first))
        # The trainer sums in no fixed order, so the last digits differ between runs.
        scored = [(piece, round(score - total, 6)) for piece, score in learnt]
        scored.sort(key=lambda entry: (-entry[1], entry[0]))
        unknown = first.index(SPECIAL_TOKENS["unk_token"])
        return models.Unigram([(p, scored[-1][1]) for p in first] + scored, unknown, True)

    def logprobs(self, texts: Iterable[str]) -> list[float]:
        """The natural logarithm of each text's probability, summed over all its segmentations."""
        return [self._total(symbols) for symbols in self._symbols_of(texts)]

    def n_best(self, text: str, count: int) -> list[Segmentation]:
        """The `count` likeliest segmentations, best first, or all if there are fewer."""
        check_n_best(count)
        symbols = self._symbols_of([text]).values
        if len(symbols) * count > _MOST_SEARCH_STATES:
            raise InputError(
                f"{count} segmentations of {len(text):,} characters are too many; "
                "ask for fewer, or split the text."
            )
        values, bounds, logprobs = best_paths(symbols, self._trie, self._scores, count)
        total = self._total(symbols)
        return [
            Segmentation(
                pieces=self.pieces(ids),
                ids=ids,
                logprob=logprob,
                probability=math.exp(logprob - total),
            )
            for ids, logprob in zip(Ragged(values, bounds).tolist(), logprobs.tolist(), strict=True)
        ]

    def _total(self, symbols: np.ndarray) -> float:
        return float(suffix_totals(symbols, self._trie, self._scores)[0])

    def _draw(self, symbols: Ragged, seed: int, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        if not 0 <= alpha < math.inf:
            raise InputError(f"alpha is {alpha}; give a number from 0 up.")
        return sample_paths(symbols.values, symbols.bounds, self._trie, alpha * self._scores, seed)

    @cached_property
    def _scores(self) -> np.ndarray:
        scores = [score for _, score in json.loads(self._backend.to_str())["model"]["vocab"]]
        return np.pad(scores, (0, len(self.vocabulary) - len(scores)))

    @cached_property
    def _trie(self) -> Trie:
        branches: dict[tuple[int, int], int] = {}
        pieces = np.full(len(self._spellings.values), ABSENT)
        for piece, spelling in enumerate(self._spellings.tolist()):
            node = 0
            for symbol in spelling:
                node = branches.setdefault((node, symbol), len(branches)) + 1
            pieces[node - 1] = piece
        depth = int(self._spellings.lengths.max())
        return Trie(pair_table(np.array(list(branches), np.int64)), pieces, depth)


def _settled(score: float, rarest: float) -> float:
    return rarest if abs(math.remainder(score - rarest, _RESTORING_STEP)) < 1e-9 else score
