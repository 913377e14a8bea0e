"""Perplexity among spaCy's scores."""

import math
from collections.abc import Mapping


def perplexity_scores(scores: Mapping[str, float]) -> dict[str, float | None]:
    """spaCy cannot save an infinite score."""
    return {"perplexity": scores["score"] if math.isfinite(scores["score"]) else None}
