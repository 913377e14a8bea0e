"""Cutting documents into parts that a model can translate, and joining the translations."""

import heapq
import logging
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...tokenization.sentences import Span, find_sentences, halve

_logger = logging.getLogger(__name__)


class Candidate(NamedTuple):
    text: str
    score: float
    is_whole: bool = True
    """False if the model had not ended it at the limit on its length."""
    source_ids: Sequence[int] = ()
    ids: Sequence[int] = ()


class Part(NamedTuple):
    start: int
    end: int
    candidates: list[Candidate]
    """Best first."""


Translate = Callable[[list[str]], list[list[Candidate]]]
"""A source that is too long for the model gets no candidates."""


def translate_parts(
    texts: Sequence[str], sentences: Sequence[list[Span] | None], translate: Translate
) -> list[list[list[Part]]]:
    """For each text and each of its sentences, the parts in order."""
    spans = [
        find_sentences(t) if own is None else own for t, own in zip(texts, sentences, strict=True)
    ]
    found: list[list[list[Part]]] = [[[] for _ in own] for own in spans]
    waiting = [
        (text, line, parts)
        for text, own, sentence_parts in zip(texts, spans, found, strict=True)
        for span, parts in zip(own, sentence_parts, strict=True)
        for line in find_sentences(text, *span)
    ]
    unfinished = []
    while waiting:
        sources = [text[start:end] for text, (start, end), _ in waiting]
        # Given no words, a model makes some up.
        distinct = [source for source in dict.fromkeys(sources) if any(map(str.isalpha, source))]
        translations = dict(zip(distinct, translate(distinct), strict=True))
        current, waiting = waiting, []
        for source, (text, span, parts) in zip(sources, current, strict=True):
            candidates = translations.get(source, [Candidate(source, 0.0)])
            if not candidates or (not candidates[0].is_whole and len(source.split()) > 1):
                waiting += [(text, half, parts) for half in halve(text, *span)]
                continue
            if not candidates[0].is_whole:
                unfinished.append(source)
            parts.append(Part(*span, candidates))
    if unfinished:
        message = "The model went on without end for %d single words, such as %.40r."
        _logger.warning(message, len(unfinished), unfinished[0])
    return [[sorted(parts) for parts in own] for own in found]


def describe(text: str, sentences: list[list[Part]], n_best: int) -> dict[str, Any]:
    """What users get for a text. A score is the mean of its parts' scores."""
    parts = [part for own in sentences for part in own]
    result = _joined(text, parts, [0] * len(parts), 0, len(text))
    spans = [(own, own[0].start, own[-1].end) for own in sentences if own]
    result["sentences"] = [
        {"start": start, "end": end, **_joined(text, own, [0] * len(own), start, end)}
        for own, start, end in spans
    ]
    if n_best:
        choices = _best_choices(parts, n_best)
        result["alternatives"] = [_joined(text, parts, ranks, 0, len(text)) for ranks in choices]
    return result


def _joined(text: str, parts: list[Part], ranks: list[int], start: int, end: int) -> dict[str, Any]:
    chosen = [part.candidates[rank] for part, rank in zip(parts, ranks, strict=True)]
    pieces = [text[start : parts[0].start if parts else end]]
    for (part, following), (translation, *_) in zip(pairwise([*parts, None]), chosen, strict=True):
        gap = text[part.end : following.start if following else end]  # type: ignore[union-attr]
        # Chinese and Japanese put no space between sentences, and the target language may.
        if (
            following
            and not gap
            and unicodedata.east_asian_width(translation[-1:] or " ") not in "WF"
        ):
            gap = " "
        pieces += translation, gap
    score = sum(candidate.score for candidate in chosen) / max(len(chosen), 1)
    return {"translation_text": "".join(pieces), "score": score}


def _best_choices(parts: list[Part], count: int) -> list[list[int]]:
    """The rank of each part's candidate, in the `count` combinations that lose the least."""
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    for place, (_, _, candidates) in enumerate(parts):
        changed = [
            (loss + candidates[0].score - candidates[rank].score, (*changes, (place, rank)))
            for loss, changes in best
            for rank in range(1, len(candidates))
        ]
        best = heapq.nsmallest(count, best + changed)
    changes = (dict(changes) for _, changes in best)
    return [[ranks.get(place, 0) for place in range(len(parts))] for ranks in changes]
