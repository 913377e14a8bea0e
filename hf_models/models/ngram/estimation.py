"""Interpolated modified Kneser-Ney as KenLM has it (Heafield et al. 2013)."""

import logging

import numpy as np

from ...kernels.ngram import START
from ...layers.ngram_table import Level
from ..counting import count_ngrams

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])

_logger = logging.getLogger(__name__)


def estimate(stream: np.ndarray, size: int, order: int, smoothed: bool = True) -> list[Level]:
    """Kneser-Ney or, if not `smoothed`, maximum likelihood at the longest context that was seen."""
    counted = list(count_ngrams(stream, size, order))
    levels: list[Level] = []
    lower, opens_sentence, fallbacks = np.array([1 / (size - 1)]), counted[0].words == START, []
    for n, (contexts, words, counts, suffixes) in enumerate(counted, start=1):
        opens_sentence = opens_sentence[contexts] if n > 1 else opens_sentence
        if smoothed and n < order:
            # The number of different words before it, where there can be any.
            preceded = np.bincount(counted[n].suffixes, minlength=len(words))
            counts = np.where(opens_sentence, counts, preceded)
        if n == 1:
            counts[START] = 0
        kinds = np.minimum(counts, 3)
        discounts = _discounts(counts) if smoothed else np.zeros(4)
        if discounts is None:
            discounts = _FALLBACK_DISCOUNTS
            fallbacks += [n] * (len(words) > 0)
        taken = discounts[kinds]
        totals, spare = (np.bincount(contexts, mass, len(lower)) for mass in (counts, taken))
        lower = (counts - taken + spare[contexts] * lower[suffixes]) / totals[contexts]
        if n == 1:
            lower[START] = 0
        else:
            weights = np.divide(spare, totals, out=np.ones(len(totals)), where=totals > 0)
            levels[-1] = levels[-1]._replace(backoffs=_log(weights))
        levels.append(Level(contexts, words, _log(lower), np.zeros(0)))
    if fallbacks:
        _logger.warning(
            f"The counts of order {', '.join(map(str, fallbacks))} give no valid discounts, as is "
            "usual for little text or a small vocabulary; falling back on the default discounts "
            "0.5, 1 and 1.5."
        )
    return levels


def _discounts(counts: np.ndarray) -> np.ndarray | None:
    """For counts of 0, 1, 2, and 3 or more (Chen and Goodman 1998)."""
    tally = np.bincount(np.minimum(counts, 5), minlength=6)
    if not tally[1:4].all():
        return None
    times = np.arange(1, 4)
    discounts = times - (times + 1) * tally[1] / (tally[1] + 2 * tally[2]) * tally[2:5] / tally[1:4]
    return np.append(0, discounts) if (discounts > 0).all() else None


def _log(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        logarithms: np.ndarray = np.log(values.astype(np.float32))
    return logarithms
