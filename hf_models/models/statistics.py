"""What a corpus holds."""

from typing import Any

import numpy as np

from ..kernels.ngram import START
from ..kernels.windows import END_OF_TEXT
from .counting import count_ngrams
from .spool import SpooledCorpus

_LONGEST = 5


def describe(corpus: SpooledCorpus) -> tuple[dict[str, Any], np.ndarray]:
    """Its figures, and its words' counts from the highest down. N-grams stay in their sentence."""
    numbers: dict[str, int] = {}
    ids = [
        numbers.setdefault(form, START + 1 + len(numbers)) for form in corpus.normal_forms(False)
    ]
    read = corpus.read(0, corpus.size)
    stream = np.append(START, np.where(read == END_OF_TEXT, START, np.array([*ids, 0, 0])[read]))
    ngrams, ranked, is_text = {}, np.zeros(0), np.ones(1, bool)
    for n, level in enumerate(count_ngrams(stream, START + 1 + len(numbers), _LONGEST), start=1):
        is_text = is_text[level.contexts] & (level.words > START)
        counts = level.counts[is_text]
        ranked = np.sort(counts)[::-1] if n == 1 else ranked
        once = int((counts == 1).sum())
        share = 100 * once / max(len(counts), 1)
        ngrams[n] = {
            "total": int(counts.sum()),
            "distinct": len(counts),
            "once": once,
            "once_share": share,
        }
    sizes = {"sentences": corpus.texts, "words": corpus.words, "vocabulary": len(numbers)}
    return {**sizes, "ngrams": ngrams}, ranked
