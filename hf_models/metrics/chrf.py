"""The `chrf` module. Its imports are absolute, so that `evaluate.load` can take its path."""

from hf_models.metrics import text_metric
from hf_models.metrics.comparison.chrf import ChrfScorer


class Chrf(text_metric.TextMetric):
    """The F-score of character n-grams; with word_order=2, chrF++.

    Options: beta, char_order, word_order, lowercase, whitespace.
    Returns: score, chrf3 (the score with beta=3), beta, char_order, word_order, signature.
    """

    scorer_class = ChrfScorer
