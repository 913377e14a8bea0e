"""The `rouge` module. Its imports are absolute, so that `evaluate.load` can take its path."""

from hf_models.metrics import text_metric
from hf_models.metrics.comparison.rouge import RougeScorer


class Rouge(text_metric.TextMetric):
    """ROUGE-N and ROUGE-L, averaged over the segments.

    Options: max_order, use_stemmer, lang.
    Returns: score (the F of ROUGE-L); rouge1, rouge2 and rougeL, each also with _precision and
    _recall; signature.
    """

    scorer_class = RougeScorer
