"""Subword vocabularies, on the `tokenizers` library."""

from .base import Subwords, SubwordSettings
from .bpe import Bpe
from .unigram import Unigram

SUBWORD_KINDS: dict[str, type[Subwords]] = {"bpe": Bpe, "unigram": Unigram}

__all__ = ["SUBWORD_KINDS", "Bpe", "SubwordSettings", "Subwords", "Unigram"]
