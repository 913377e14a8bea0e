"""How well predicted similarities follow people's scores."""

from collections.abc import Sequence

import datasets
import evaluate
import numpy as np

_USAGE = """
Args:
    predictions, references: a number for each pair, on any scales.
    method: "spearman", the default, or "pearson": which of the two is also the `score`.
Returns:
    score, pearson, spearman: correlations from -100 to 100. They are 0 if a side never varies.
"""


class Correlation(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = dict.fromkeys(("predictions", "references"), datasets.Value("float64"))
        return evaluate.MetricInfo(__doc__, "", datasets.Features(features), _USAGE)

    def _compute(
        self, predictions: Sequence[float], references: Sequence[float], method: str = "spearman"
    ) -> dict[str, float]:
        sides = np.array([predictions, references], float)
        if method not in ("pearson", "spearman") or not np.isfinite(sides).all():
            raise ValueError(f"The numbers must be finite, and the method known.{_USAGE}")
        found = {"pearson": _pearson(*sides), "spearman": _pearson(*map(_ranks, sides))}
        return {"score": found[method], **found}


def _pearson(first: np.ndarray, second: np.ndarray) -> float:
    return (
        100 * float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0
    )


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: np.ndarray = (counts.cumsum() - counts / 2)[places]
    return ranks
