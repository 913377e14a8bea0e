"""chrF and chrF++ (Popović 2015, 2017), with sacreBLEU's formula and signature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import CHRF

from ...errors import InputError
from .ngrams import Symbols, clipped_matches, ngram_counts
from .scorer import References, Scorer, best_rows, pairs


class ChrfScorer(Scorer):
    def __init__(
        self,
        beta: int = 2,
        char_order: int = 6,
        word_order: int = 0,
        lowercase: bool = False,
        whitespace: bool = False,
    ) -> None:
        if beta < 0 or char_order < 1 or word_order < 0:
            raise InputError("Give a char_order from 1 up, and a beta and word_order from 0 up.")
        self._libraries: dict[str, Any] = {
            name: CHRF(char_order, word_order, weight, lowercase, whitespace)
            for name, weight in (("score", beta), ("chrf3", 3))
        }
        self._settings = self._libraries["score"]

    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray:
        settings = self._settings
        sides = [list(side) for side in zip(*pairs(predictions, references), strict=True)]
        if settings.lowercase:
            sides = [list(map(str.lower, side)) for side in sides]
        characters = [[t if settings.whitespace else "".join(t.split()) for t in s] for s in sides]
        rows = _counts(characters[0], characters[1], settings.char_order)
        if settings.word_order:
            found, wanted = (list(map(settings._remove_punctuation, side)) for side in sides)
            rows = np.hstack([rows, _counts(found, wanted, settings.word_order)])
        if len(rows) == len(predictions):
            return np.tile(rows, len(self._libraries))
        # Which reference is best depends on beta.
        merits = (
            list(map(one._compute_f_score, rows.tolist())) for one in self._libraries.values()
        )
        return np.hstack([best_rows(rows, merit, references) for merit in merits])

    def scores(self, totals: list[Any]) -> dict[str, Any]:
        width = len(totals) // len(self._libraries)
        scores = {
            name: library._compute_f_score(totals[i * width : (i + 1) * width])
            for i, (name, library) in enumerate(self._libraries.items())
        }
        return scores | {
            n: getattr(self._settings, n) for n in ("beta", "char_order", "word_order")
        }

    def signature(self, reference_count: int | str) -> str:
        self._settings.num_refs = reference_count
        return str(self._settings.get_signature())


def _counts(found: Sequence[Symbols], wanted: Sequence[Symbols], order: int) -> np.ndarray:
    """For each order: the prediction's n-grams, the reference's, and the shared ones."""
    of_reference = ngram_counts(wanted, order)
    of_prediction = ngram_counts(found, order) * (of_reference > 0)
    shared = clipped_matches(found, [[reference] for reference in wanted], order)
    return np.stack([of_prediction, of_reference, shared], axis=2).reshape(len(found), -1)
