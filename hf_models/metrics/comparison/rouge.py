"""ROUGE-N and ROUGE-L (Lin 2004), in any script."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from rapidfuzz.distance import LCSseq

from ...errors import InputError
from .ngrams import clipped_matches, ngram_counts
from .scorer import References, Scorer, best_rows, pairs
from .stems import stemmer_for

_UNSPACED = "".join(
    rf"\p{{{script}}}" for script in ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Mymr")
)
# Where words are not set apart by spaces, each character counts as one.
_WORD = regex.compile(
    rf"(?V1)[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*"
    r"|[\p{L}\p{N}]\p{M}*"
)
_ASCII_WORD = re.compile("[a-z0-9]+")
_LONGEST_UNSTEMMED = 3
_PARTS = "", "_precision", "_recall"


class RougeScorer(Scorer):
    def __init__(self, max_order: int = 2, use_stemmer: bool = False, lang: str = "en") -> None:
        if max_order < 1:
            raise InputError(f"max_order is {max_order}; give a number from 1 up.")
        self._order, self._stemmer = max_order, stemmer_for(lang) if use_stemmer else None
        if use_stemmer and not self._stemmer:
            raise InputError(f"There is no stemmer for {lang!r}; leave use_stemmer out.")

    def _words(self, segment: str) -> list[str]:
        if segment.isascii():
            words = _ASCII_WORD.findall(segment.lower())
        else:
            words = _WORD.findall(
                unicodedata.normalize("NFC", segment.replace("İ", "i").casefold())
            )
        if not self._stemmer:
            return words
        return [self._stemmer.stem(w) if len(w) > _LONGEST_UNSTEMMED else w for w in words]

    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray:
        split = [list(map(self._words, own)) for own in references]
        found, wanted = zip(*pairs(list(map(self._words, predictions)), split), strict=True)
        ngrams = clipped_matches(found, [[words] for words in wanted], self._order)
        shared = np.column_stack([ngrams, list(map(LCSseq.similarity, found, wanted))])
        columns = [*range(self._order), 0]  # A subsequence is measured against the words.
        precision, recall = (
            shared / np.maximum(ngram_counts(side, self._order)[:, columns], 1)
            for side in (found, wanted)
        )
        f = 2 * precision * recall / np.where(shared, precision + recall, 1)
        kinds = np.stack([f, precision, recall], axis=2).swapaxes(0, 1)
        best = [best_rows(rows, rows[:, 0], references) for rows in kinds]
        return np.column_stack([*best, np.ones(len(predictions))])

    def scores(self, totals: list[Any]) -> dict[str, Any]:
        names = [f"rouge{n}{part}" for n in (*range(1, self._order + 1), "L") for part in _PARTS]
        means = {n: 100 * total / totals[-1] for n, total in zip(names, totals[:-1], strict=True)}
        return {"score": means["rougeL"], **means}

    def signature(self, reference_count: int | str) -> str:
        return (
            f"nrefs:{reference_count}|case:lc|stem:{self._stemmer.name if self._stemmer else 'no'}"
        )
