"""Scores as the rows that `nnlp evaluate` prints."""

from typing import Any

Table = list[list[str]]

_HEADINGS = {
    "upos": "UPOS",
    "xpos": "XPOS",
    "feats": "FEATS",
    "unseen": "All tags, unseen words",
    "precision": "Precision",
    "recall": "Recall",
    "calibration_error": "Calibration error",
    "words": "Words",
    "unseen_words": "Unseen words",
    "entities": "Entities",
    "network_score": "Network alone",
    "events": "Words and ends",
    "unknown": "Unknown words",
    "chrf": "chrF2",
    "segments": "Segments",
    "pieces": "Pieces",
    "bytes": "Bytes, % of pieces",
    "shared_pieces": "Shared pieces",
    "shared": "Their % of both texts",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "pairs": "Pairs",
    "macro_f1": "Macro F1",
    "exact_match": "Exact match",
    "guessed": "Pieces guessed",
    "next_sentence": "Next sentence",
    "retrieval": "Translations retrieved",
    "texts": "Texts",
    "questions": "Questions",
    "skipped": "Skipped: unknown words",
}
_TYPE_HEADINGS = {
    "score": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "entities": "Entities",
}


def totals_table(scores: dict[str, Any], score_heading: str | None) -> Table:
    headings = {"score": score_heading, **_HEADINGS}
    return [[h, _cell(scores[n])] for n, h in headings.items() if h and scores.get(n) is not None]


def type_table(types: dict[str, Any]) -> Table:
    rows = [
        [label, *(_cell(part[name]) for name in _TYPE_HEADINGS)] for label, part in types.items()
    ]
    return [["Type", *_TYPE_HEADINGS.values()], *rows] if rows else []


def _cell(value: float) -> str:
    return f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
