"""Where a model goes wrong on a corpus, and whether its confidences show it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from ... import metrics
from ...tokenization.word_char import UNKNOWN_ID, WordCharTokenizer
from .calibration import Outcome
from .task import LabellingTask

_CONFUSIONS, _ERRORS = 20, 50
_BAND_STARTS = (2, 5, 20, 100)


class Band(NamedTuple):
    name: str
    size: int
    accuracy: float


class Analysis(NamedTuple):
    calibration_error: float | None
    """From 0 to 100, or None where nothing was predicted."""
    bins: list[dict[str, float]]
    confusions: list[tuple[tuple[str | None, str | None], int]]
    bands: list[Band]
    errors: list[Outcome]
    """The most confident of `error_count` wrong predictions."""
    error_count: int


def analyse(task: LabellingTask, records: Sequence[Any]) -> Analysis:
    outcomes = task.outcomes(records)
    predictions = [outcome for outcome in outcomes if outcome.predicted is not None]
    reliability: dict[str, Any] = {"score": None, "bins": []}
    if predictions:
        reliability = metrics.load("calibration_error").compute(
            predictions=[outcome.confidence for outcome in predictions],
            references=[outcome.is_right for outcome in predictions],
        )
    confusions = Counter((o.gold, o.predicted) for o in outcomes if not o.is_right)
    errors = sorted((o for o in predictions if not o.is_right), key=lambda o: -o.confidence)
    return Analysis(
        reliability["score"],
        reliability["bins"],
        confusions.most_common(_CONFUSIONS),
        _by_frequency(task, [outcome for outcome in outcomes if outcome.gold is not None]),
        errors[:_ERRORS],
        len(errors),
    )


def _by_frequency(task: LabellingTask, outcomes: list[Outcome]) -> list[Band]:
    if not isinstance(task.tokenizer, WordCharTokenizer):
        return []  # A plain checkpoint keeps no counts.
    tokenizer, counts = task.tokenizer, task.model.words.word_counts.tolist()
    # Of a word outside the vocabulary, the model knows only whether training had it.
    exact_from = min(counts[UNKNOWN_ID + 1 :], default=float("inf"))
    counts += [0] * (len(tokenizer) - len(counts))  # Words that only pretrained vectors had.
    starts = [0, 1, *(start for start in _BAND_STARTS if start >= exact_from)]

    @cache
    def band_of(word: str) -> int:
        count = counts[tokenizer.word_id(word)] or int(tokenizer.has_seen(word))
        return bisect_right(starts, count) - 1

    sizes, right = Counter[int](), Counter[int]()
    for outcome in outcomes:
        band = min(map(band_of, outcome.words[outcome.start : outcome.end]))
        sizes[band] += 1
        right[band] += outcome.is_right
    names = [
        f"{start} or more"
        if end is None
        else f"{start} to {end - 1}"
        if end > start + 1
        else str(start)
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    return [Band(names[band], sizes[band], right[band] / sizes[band]) for band in sorted(sizes)]
