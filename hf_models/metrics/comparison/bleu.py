"""BLEU (Papineni et al. 2002), with sacreBLEU's tokenizers, formula and signature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU

from ...errors import InputError
from .ngrams import clipped_matches, ngram_counts
from .scorer import References, Scorer
from .words import WordFinder

_USUAL_ORDER = 4


class BleuScorer(Scorer):
    def __init__(
        self,
        lowercase: bool = False,
        tokenize: str | None = None,
        lang: str = "",
        max_order: int = _USUAL_ORDER,
        smooth_method: str = "exp",
        smooth_value: float | None = None,
        effective_order: bool = False,
    ) -> None:
        if smooth_method not in BLEU.SMOOTH_DEFAULTS or max_order < 1:
            methods = ", ".join(BLEU.SMOOTH_DEFAULTS)
            raise InputError(f"Give a max_order from 1 up, and a smooth_method from {methods}.")
        self._words, self._order = WordFinder(tokenize, lang, lowercase), max_order
        self._formula: dict[str, Any] = {
            "smooth_method": smooth_method,
            "smooth_value": smooth_value,
            "effective_order": effective_order,
            "max_ngram_order": max_order,
        }
        self._library: Any = BLEU(lowercase, tokenize=self._words.name, **self._formula)

    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray:
        found = list(map(self._words, predictions))
        wanted = [list(map(self._words, own)) for own in references]
        closest = [
            min((abs(len(reference) - len(words)), len(reference)) for reference in own)[1]
            for words, own in zip(found, wanted, strict=True)
        ]
        matches = clipped_matches(found, wanted, self._order)
        return np.column_stack([matches, ngram_counts(found, self._order), closest])

    def scores(self, totals: list[Any]) -> dict[str, Any]:
        matches, ngrams = totals[: self._order], totals[self._order : -1]
        bleu = BLEU.compute_bleu(matches, ngrams, ngrams[0], totals[-1], **self._formula)
        names = "score", "precisions", "counts", "totals", "bp", "sys_len", "ref_len"
        return {name: getattr(bleu, name) for name in names}

    def signature(self, reference_count: int | str) -> str:
        self._library.num_refs = reference_count
        order = f"|order:{self._order}" if self._order != _USUAL_ORDER else ""
        return f"{self._library.get_signature()}{order}"
