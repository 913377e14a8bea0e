"""Perplexity, from the log-probabilities of a text's events: its words and its sentences' ends."""

from collections.abc import Sequence

import datasets
import evaluate
import numpy as np

_USAGE = """
Args:
    predictions: for each text, the natural logarithms of its events' probabilities.
Returns:
    score: the perplexity over all the events. Lower is better.
    logprob, events: their sum and their number.
"""


class Perplexity(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.List(datasets.Value("float64"))})
        return evaluate.MetricInfo(__doc__, "", features, _USAGE)

    def _compute(self, predictions: Sequence[Sequence[float]]) -> dict[str, float]:
        logprobs = np.concatenate([[], *predictions])
        # Rounding can take a certain event a little over zero.
        if not len(logprobs) or not (logprobs < 1e-3).all():
            raise ValueError(f"There must be events, each with a logarithm up to 0.{_USAGE}")
        total, events = float(logprobs.sum()), len(logprobs)
        return {"score": float(np.exp(-total / events)), "logprob": total, "events": events}
