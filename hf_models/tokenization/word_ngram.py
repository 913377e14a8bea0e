"""The tokenizer of word vectors: whole words, and character n-grams for those that it lacks."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import mmh3
import numpy as np

from .alphabet import normal_form
from .splitting import SplittingRules
from .whole_words import WholeWordTokenizer

NO_WORD = "[NO WORD]"
"""Pads, and stands for unknown words. It has the last id, and no vector."""


class Ngrams(NamedTuple):
    """Hashes a word and its n-grams to rows of one table, as spaCy's floret vectors do."""

    shortest: int
    longest: int
    buckets: int

    def rows(self, word: str) -> list[int]:
        marked = f"<{word}>"
        parts = (
            marked[start : start + size]
            for size in range(self.shortest, min(self.longest, len(marked)) + 1)
            for start in range(len(marked) - size + 1)
        )
        keys = (part.encode("utf-8", "surrogatepass") for part in chain([marked], parts))
        return [(mmh3.mmh3_x64_128_uintdigest(key) & 0xFFFFFFFF) % self.buckets for key in keys]

    def encode(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The rows of all the words, end to end, and how many belong to each. "" has none."""
        rows = [self.rows(word) if word else [] for word in words]
        return np.fromiter(chain(*rows), np.int64), np.fromiter(map(len, rows), np.int64)


class WordNgramTokenizer(WholeWordTokenizer):
    """With n-grams it also gives `ngram_ids`, those of a text's unknown words end to end, and
    `ngram_counts`, how many each word has.
    """

    model_input_names = ["input_ids", "ngram_ids", "ngram_counts", "attention_mask"]  # noqa: RUF012
    special_tokens = {"pad_token": NO_WORD, "unk_token": NO_WORD}  # noqa: RUF012

    @classmethod
    def from_words(
        cls,
        words: Sequence[str],
        lowercase: bool,
        ngrams: Ngrams | None,
        splitting_rules: SplittingRules | None,
    ) -> Self:
        """`words` are in the order of their vectors. Of two that read alike, one is used."""
        parts = {"lowercase": lowercase, "ngrams": ngrams, "splitting_rules": splitting_rules}
        return cls(vocabulary={"words": [*words, NO_WORD], **parts})

    def _take_vocabulary(self, vocabulary: Mapping[str, Any]) -> None:
        self.lowercase: bool = vocabulary["lowercase"]
        self.ngrams = Ngrams(*vocabulary["ngrams"]) if vocabulary["ngrams"] else None
        self.no_word = len(self.words) - 1
        self._ids = {}
        for i, word in enumerate(self.words[:-1]):
            known = self._ids.setdefault(form := normal_form(word, self.lowercase), i)
            if word == form != self.words[known]:  # "us" wins over "US".
                self._ids[form] = i
        self._ids[NO_WORD] = self.no_word

    def _vocabulary(self) -> dict[str, Any]:
        return {"lowercase": self.lowercase, "ngrams": self.ngrams}

    def word_id(self, word: str) -> int:
        return self._ids.get(normal_form(word, self.lowercase), self.no_word)

    def word_ids(self, words: Sequence[str]) -> np.ndarray:
        known = self._ids.get
        # Most words are in their normal form already.
        return np.array([known(word) or self.word_id(word) for word in words], np.int64)

    def encode_words(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        ids = self.word_ids(words)
        encoded = {"input_ids": ids}
        if self.ngrams:
            encoded["ngram_ids"], encoded["ngram_counts"] = self.ngrams.encode(
                normal_form(word, self.lowercase) if i == self.no_word else ""
                for word, i in zip(words, ids.tolist(), strict=True)
            )
        return encoded

    features = encode_words
