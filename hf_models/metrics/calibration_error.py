"""Expected calibration error: how far confidences are from the share of them that is right."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

_USAGE = """
Args:
    predictions: a confidence from 0 to 1 for each prediction.
    references: whether each prediction was right.
    bins: into how many ranges of equal width the confidences are put; 10 by default.
Returns:
    score: the gap between a bin's mean confidence and its accuracy, averaged over the
        predictions, from 0 to 100. Lower is better.
    bins: the `low` and `high` ends, `count`, `confidence` and `accuracy` of each bin that is
        not empty, from 0 to 1.
"""


class CalibrationError(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = {"predictions": datasets.Value("float64"), "references": datasets.Value("bool")}
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_USAGE,
            features=datasets.Features(features),
        )

    def _compute(
        self, predictions: Sequence[float], references: Sequence[bool], bins: int = 10
    ) -> dict[str, Any]:
        confidences, is_right = np.array(predictions), np.array(references)
        if bins < 1 or not ((confidences >= 0) & (confidences <= 1)).all():
            raise ValueError("Confidences must be from 0 to 1, and there must be a bin.")
        places = np.minimum((confidences * bins).astype(int), bins - 1)
        table = [
            {
                "low": place / bins,
                "high": (place + 1) / bins,
                "count": int((places == place).sum()),
                "confidence": float(confidences[places == place].mean()),
                "accuracy": float(is_right[places == place].mean()),
            }
            for place in np.unique(places).tolist()
        ]
        gaps = sum(row["count"] * abs(row["confidence"] - row["accuracy"]) for row in table)
        return {"score": 100 * gaps / len(confidences), "bins": table}
