"""How well a vocabulary suits a corpus, and how much of it two corpora share."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from ...errors import InputError
from .base import Subwords
from .notation import RESERVED

_TEXTS_IN_BATCH = 1000


def score_subwords(
    subwords: Subwords, texts: Iterable[str], other_texts: Iterable[str] | None = None
) -> dict[str, float]:
    """Percentages are of running pieces. Only pieces of two or more letters count as shared."""
    counts, words = _count(subwords, texts)
    total = counts.total()
    scores = {
        "score": total / words,
        "words": words,
        "pieces": total,
        "bytes": 100 * sum(counts[piece] for piece in range(len(RESERVED))) / total,
    }
    if other_texts is not None:
        others, _ = _count(subwords, other_texts)
        shared = [
            piece
            for piece in counts.keys() & others.keys()
            if piece >= len(RESERVED) and sum(map(str.isalpha, subwords.vocabulary[piece])) > 1
        ]
        scores["shared_pieces"] = len(shared)
        uses = sum(counts[piece] + others[piece] for piece in shared)
        scores["shared"] = 100 * uses / (total + others.total())
    return scores


def _count(subwords: Subwords, texts: Iterable[str]) -> tuple[Counter[int], int]:
    counts, words, remaining = Counter[int](), 0, iter(texts)
    while batch := list(islice(remaining, _TEXTS_IN_BATCH)):
        counts.update(chain.from_iterable(subwords.encode(batch)))
        words += sum(len(text.split()) for text in batch)
    if not words:
        raise InputError("There are no words to score; give a file of text.")
    return counts, words
