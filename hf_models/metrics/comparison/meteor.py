"""METEOR (Lavie and Agarwal 2007), with words aligned as NLTK aligns them."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...errors import InputError
from .scorer import References, Scorer
from .stems import stemmer_for
from .words import WordFinder, language_code

Unmatched = list[tuple[int, str]]
"""Positions, with their words."""


class MeteorScorer(Scorer):
    def __init__(
        self,
        lang: str = "en",
        stem: bool = True,
        synonyms: bool = False,
        tokenize: str | None = None,
        alpha: float = 0.9,
        beta: float = 3.0,
        gamma: float = 0.5,
    ) -> None:
        if not (0 <= alpha <= 1 and 0 <= gamma <= 1 and beta >= 0):
            raise InputError("Give an alpha and a gamma from 0 to 1, and a beta from 0 up.")
        self._words = WordFinder(tokenize, lang, lowercase=True)
        self._stemmer = stemmer_for(lang) if stem else None
        self._synonyms = _wordnet_synonyms(lang) if synonyms else None
        self._weights = alpha, beta, gamma

    def _measure(self, predictions: Sequence[str], references: References) -> np.ndarray:
        best = [
            max(self._compare(words, self._words(reference)) for reference in own)
            for words, own in zip(map(self._words, predictions), references, strict=True)
        ]
        return np.column_stack([best, np.ones(len(best))])

    def _compare(self, prediction: list[str], reference: list[str]) -> tuple[float, ...]:
        """The score, the precision, the recall and the penalty."""
        links: dict[int, int] = {}
        found, wanted = _link(list(enumerate(prediction)), list(enumerate(reference)), links)
        if self._stemmer and found and wanted:
            _, stem, initial = self._stemmer
            if not self._synonyms:  # Stemming is most of the work, and most words can be spared it.
                initials = {initial(word) for _, word in wanted}
                found = [entry for entry in found if initial(entry[1]) in initials]
                initials = {initial(word) for _, word in found}
                wanted = [entry for entry in wanted if initial(entry[1]) in initials]
            found = [(i, stem(word)) for i, word in found]
            found, wanted = _link(found, [(j, stem(word)) for j, word in wanted], links)
        if self._synonyms:
            _link(found, wanted, links, self._synonyms)
        if not links:
            return 0, 0, 0, 0
        alpha, beta, gamma = self._weights
        precision, recall = len(links) / len(prediction), len(links) / len(reference)
        chunks = sum([links.get(i - 1) != j - 1 for i, j in links.items()])
        penalty = gamma * (chunks / len(links)) ** beta
        mean = precision * recall / (alpha * precision + (1 - alpha) * recall)
        return (1 - penalty) * mean, precision, recall, penalty

    def scores(self, totals: list[Any]) -> dict[str, Any]:
        names = "score", "precision", "recall", "penalty"
        return {n: 100 * total / totals[-1] for n, total in zip(names, totals[:-1], strict=True)}

    def signature(self, reference_count: int | str) -> str:
        stages = "exact" + "+stem" * bool(self._stemmer) + "+synonym" * bool(self._synonyms)
        stemmer = f"|stemmer:{self._stemmer.name}" if self._stemmer else ""
        weights = "alpha:{:g}|beta:{:g}|gamma:{:g}".format(*self._weights)
        return f"nrefs:{reference_count}|tok:{self._words.name}|stages:{stages}{stemmer}|{weights}"


def _link(
    found: Unmatched,
    wanted: Unmatched,
    links: dict[int, int],
    synonyms: Callable[[str], Collection[str]] | None = None,
) -> tuple[Unmatched, Unmatched]:
    """From the end, link each word to the last free one that it matches. Returns the rest."""
    places: dict[str, list[int]] = {}
    for j, word in wanted:
        places.setdefault(word, []).append(j)
    left = []
    for i, word in reversed(found):
        if synonyms:
            options = filter(None, map(places.get, synonyms(word)))
            free = max(options, key=lambda option: option[-1], default=None)
        else:
            free = places.get(word)
        if free:
            links[i] = free.pop()
        else:
            left.append((i, word))
    taken = set(links.values())
    return left[::-1], [entry for entry in wanted if entry[0] not in taken]


def _wordnet_synonyms(lang: str) -> Callable[[str], Collection[str]]:
    from nltk.corpus import wordnet

    if language_code(lang) != "en":
        raise InputError(f"WordNet's synonyms are English; leave them out for {lang!r}.")
    try:
        wordnet.ensure_loaded()
    except LookupError:
        remedy = "run `python -m nltk.downloader wordnet`, or leave synonyms out"
        raise InputError(f"Synonyms need WordNet; {remedy}.") from None

    @cache
    def synonyms(word: str) -> Collection[str]:
        names = {lemma.name() for sense in wordnet.synsets(word) for lemma in sense.lemmas()}
        return {word, *(name for name in names if "_" not in name)}

    return synonyms
