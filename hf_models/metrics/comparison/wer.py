"""Word and character error rates, from RapidFuzz's edit distances."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from .scorer import References, Scorer, best_rows, pairs

# As in jiwer, one tab or no-break space does not end a word.
_GAP = re.compile(r"\s\s+")


class WerScorer(Scorer):
    def __init__(self, lowercase: bool = False) -> None:
        self._lowercase = lowercase

    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray:
        rows = np.array([self._edits(*pair) for pair in pairs(predictions, references)])
        words, characters = rows[:, :4], rows[:, 4:]
        # An empty reference is a gap in its file, where there is another.
        gaps = np.where(rows[:, -1], 0, np.inf)
        best = (
            best_rows(r, -r[:, :-1].sum(axis=1) - gaps, references) for r in (words, characters)
        )
        return np.hstack(list(best))

    def _edits(self, prediction: str, reference: str) -> list[int]:
        """Three kinds of edits and the reference's length in words; then one, in characters."""
        if self._lowercase:
            prediction, reference = prediction.lower(), reference.lower()
        prediction, reference = prediction.strip(), reference.strip()
        found, wanted = (_GAP.sub(" ", t).split(" ") if t else [] for t in (prediction, reference))
        edits = [edit[0] for edit in Levenshtein.editops(wanted, found).as_list()]
        counts = map(edits.count, ("replace", "delete", "insert"))
        return [*counts, len(wanted), Levenshtein.distance(reference, prediction), len(reference)]

    def scores(self, totals: list[Any]) -> dict[str, Any]:
        substitutions, deletions, insertions, words, character_edits, characters = totals
        return {
            "score": 100 * (substitutions + deletions + insertions) / max(words, 1),
            "cer": 100 * character_edits / max(characters, 1),
            "substitutions": substitutions,
            "deletions": deletions,
            "insertions": insertions,
            "hits": words - substitutions - deletions,
            "words": words,
        }

    def signature(self, reference_count: int | str) -> str:
        return f"nrefs:{reference_count}|case:{'lc' if self._lowercase else 'mixed'}"
