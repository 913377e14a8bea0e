"""The `wer` module. Its imports are absolute, so that `evaluate.load` can take its path."""

from hf_models.metrics import text_metric
from hf_models.metrics.comparison.wer import WerScorer


class Wer(text_metric.TextMetric):
    """The word error rate, in percent. Lower is better.

    Options: lowercase.
    Returns: score, cer, substitutions, deletions, insertions, hits, words, signature.
    """

    scorer_class = WerScorer
