"""The tokenizer of language models: whole words, between the marks of a sentence's ends."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from ..kernels.ngram import END, START, UNKNOWN
from .alphabet import normal_form
from .splitting import SplittingRules
from .whole_words import WholeWordTokenizer

MARKS = ["<unk>", "<s>", "</s>"]
"""In a text, `<unk>` is the word that unknown words are read as. The other two are only text."""
NOT_IN_VOCABULARY = -1


class Stream(NamedTuple):
    """Sentences end to end, each from START to END."""

    ids: np.ndarray
    is_unknown: np.ndarray

    @classmethod
    def of(cls, word_ids: np.ndarray, lengths: np.ndarray) -> Self:
        ends = (lengths + 2).cumsum()
        ids = np.full(len(word_ids) + 2 * len(lengths), END, np.int64)
        is_word = np.ones(len(ids), bool)
        is_word[ends - 1] = is_word[ends - lengths - 2] = False
        ids[is_word], ids[ends - lengths - 2] = word_ids, START
        is_unknown = ids == NOT_IN_VOCABULARY
        ids[is_unknown] = UNKNOWN
        return cls(ids, is_unknown)


class _TextIds(dict[str, int]):
    lowercase = False

    def __missing__(self, word: str) -> int:
        return self.get(normal_form(word, self.lowercase), NOT_IN_VOCABULARY)


class SentenceTokenizer(WholeWordTokenizer):
    """A text's ids start with <s>, and have no </s>, so that `generate` can go on from them.

    Load it with `add_eos_token=True` to get that too. It pads on the left with <s>,
    before which a model never looks.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    special_tokens = dict(  # noqa: RUF012
        zip(("unk_token", "bos_token", "eos_token", "pad_token"), [*MARKS, "<s>"], strict=True)
    )
    padding_side = "left"

    @classmethod
    def from_words(
        cls, words: Sequence[str], lowercase: bool, splitting_rules: SplittingRules | None
    ) -> Self:
        """`words` get the ids after the marks."""
        parts = {"lowercase": lowercase, "splitting_rules": splitting_rules}
        return cls(vocabulary={"words": [*MARKS, *words], **parts})

    def _take_vocabulary(self, vocabulary: Mapping[str, Any]) -> None:
        self.lowercase: bool = vocabulary["lowercase"]
        self._text_ids = _TextIds({MARKS[UNKNOWN]: UNKNOWN})
        self._text_ids.lowercase = self.lowercase
        self._text_ids.update(
            zip(self.words[END + 1 :], range(END + 1, len(self.words)), strict=True)
        )
        self._ids = {**self._text_ids, MARKS[START]: START, MARKS[END]: END}

    def _vocabulary(self) -> dict[str, Any]:
        return {"lowercase": self.lowercase}

    def word_id(self, word: str) -> int:
        return max(self._text_ids[word], UNKNOWN)

    def word_ids(self, words: Any) -> np.ndarray:
        """With NOT_IN_VOCABULARY for an unknown word."""
        return np.fromiter(map(self._text_ids.__getitem__, words), np.int32)

    def stream(self, sentences: Sequence[Sequence[str]]) -> Stream:
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        return Stream.of(self.word_ids(chain.from_iterable(sentences)), lengths)

    def features(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        ids = self.stream([words]).ids
        return {"input_ids": ids if self.init_kwargs.get("add_eos_token") else ids[:-1]}

    def _decode(self, token_ids: Any, *args: Any, **kwargs: Any) -> str:
        """Words that go on from others start with a space, since callers append them to those."""
        text: str = super()._decode(token_ids, *args, **kwargs)
        goes_on = text and not isinstance(token_ids, int) and token_ids[0] != START
        return f" {text}" if goes_on else text

    def __len__(self) -> int:
        return len(self.words)
