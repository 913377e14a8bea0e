"""The `meteor` module. Its imports are absolute, so that `evaluate.load` can take its path."""

from hf_models.metrics import text_metric
from hf_models.metrics.comparison.meteor import MeteorScorer


class Meteor(text_metric.TextMetric):
    """METEOR, averaged over the segments.

    Options: lang, stem, synonyms, tokenize, alpha, beta, gamma.
    Returns: score, precision, recall, penalty, signature.
    """

    scorer_class = MeteorScorer
