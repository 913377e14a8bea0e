"""A translator's scores."""

from collections.abc import Sequence


def score_translations(predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """sacreBLEU's BLEU and chrF. BLEU counts characters where the references have few spaces."""
    from ...metrics.comparison.bleu import BleuScorer  # Translating needs no sacreBLEU.
    from ...metrics.comparison.chrf import ChrfScorer
    from ...metrics.comparison.words import has_few_spaces

    listed = [[reference] for reference in references]
    bleu = BleuScorer(tokenize="char" if has_few_spaces(references) else None)
    scorers = {"score": bleu, "chrf": ChrfScorer()}
    return {name: scorer.compute(predictions, listed)["score"] for name, scorer in scorers.items()}
