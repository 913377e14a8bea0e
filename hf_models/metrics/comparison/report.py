"""Every metric for one system or two, with how far each figure can be trusted."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .bleu import BleuScorer
from .chrf import ChrfScorer
from .meteor import MeteorScorer
from .resampling import intervals, paired_p_values
from .rouge import RougeScorer
from .scorer import References, Scorer
from .wer import WerScorer

Rows = dict[str, str]
"""Each row's name, and the scorer's figure that it shows."""


def report_scorers(
    lang: str, lowercase: bool, tokenize: str | None, synonyms: bool
) -> list[tuple[Scorer, Rows]]:
    return [
        (BleuScorer(lowercase, tokenize, lang), {"bleu": "score"}),
        (ChrfScorer(lowercase=lowercase), {"chrf": "score", "chrf3": "chrf3"}),
        (ChrfScorer(word_order=2, lowercase=lowercase), {"chrf++": "score"}),
        (RougeScorer(), {"rouge1": "rouge1", "rouge2": "rouge2", "rouge": "score"}),
        (MeteorScorer(lang, synonyms=synonyms, tokenize=tokenize), {"meteor": "score"}),
        (WerScorer(lowercase), {"wer": "score", "cer": "cer"}),
    ]


def report(
    scorers: list[tuple[Scorer, Rows]],
    predictions: Sequence[str],
    references: References,
    baseline: Sequence[str] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> dict[str, dict[str, Any]]:
    """A row has `score`, `low`, `high` and `signature`, and a scorer's main row its details.

    With a baseline, it also has that system's row as `baseline`, and `p_value`.
    """
    table: dict[str, dict[str, Any]] = {}
    for scorer, rows in scorers:
        systems = [predictions] if baseline is None else [predictions, baseline]
        statistics = [scorer.statistics(system, references) for system in systems]
        figures = partial(_figures, scorer, rows, statistics[0].dtype)
        own, *others = (
            _rows(scorer.summary(one, references), rows, intervals(one, figures, resamples, seed))
            for one in statistics
        )
        for other in others:
            p_values = paired_p_values(statistics[0], statistics[1], figures, resamples, seed)
            for name, p_value in zip(rows, p_values.tolist(), strict=True):
                own[name] |= {"baseline": other[name], "p_value": p_value}
        table |= own
    return table


def _figures(scorer: Scorer, rows: Rows, dtype: np.dtype, totals: np.ndarray) -> list[float]:
    scores = scorer.scores(totals.astype(dtype).tolist())
    return [scores[figure] for figure in rows.values()]


def _rows(summary: dict[str, Any], rows: Rows, ranges: np.ndarray) -> dict[str, dict[str, Any]]:
    return {
        name: {"score": summary[figure], "low": low, "high": high}
        | (summary if figure == "score" else {"signature": summary["signature"]})
        for (name, figure), (low, high) in zip(rows.items(), ranges.tolist(), strict=True)
    }
