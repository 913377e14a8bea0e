"""The `bleu` module. Its imports are absolute, so that `evaluate.load` can take its path."""

from hf_models.metrics import text_metric
from hf_models.metrics.comparison.bleu import BleuScorer


class Bleu(text_metric.TextMetric):
    """Corpus BLEU: clipped word n-gram precisions, with a brevity penalty.

    Options: lowercase, tokenize, lang, max_order, smooth_method, smooth_value, effective_order.
    Returns: score, precisions, counts, totals, bp, sys_len, ref_len, signature.
    """

    scorer_class = BleuScorer
