"""A corpus as a stream of a language model's ids, and as its training batches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...kernels.ngram import END, START
from ...kernels.windows import END_OF_TEXT
from ...labels import IGNORED_LABEL
from ...tokenization.sentence_words import SentenceTokenizer, Stream
from ..spool import SpooledCorpus

_WORDS_IN_FEATURE = 16


def stream_of(corpus: SpooledCorpus, tokenizer: SentenceTokenizer) -> Stream:
    numbers = corpus.read(0, corpus.size)
    is_end = numbers == END_OF_TEXT
    lengths = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
    return Stream.of(tokenizer.word_ids(corpus.forms)[numbers[~is_end]], lengths)


class Stretches(Sequence[dict[str, np.ndarray]]):
    """Short rows of a stream, all of one length, each after the history that its words need."""

    def __init__(self, ids: np.ndarray, history: int) -> None:
        self._history, self._length = max(history, 1), -(-len(ids) // _WORDS_IN_FEATURE)
        self._ids = np.pad(
            ids.astype(np.int32), (self._history, _WORDS_IN_FEATURE), constant_values=START
        )

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        start = range(self._length)[index] * _WORDS_IN_FEATURE
        ids = self._ids[start : start + self._history + _WORDS_IN_FEATURE]
        labels = np.where(ids == START, IGNORED_LABEL, ids)
        labels[: self._history] = IGNORED_LABEL
        return {"input_ids": ids, "labels": labels}


def collate_sentences(tokenizer: SentenceTokenizer, features: Sequence[Any]) -> Any:
    """A feature with no labels, such as the tokenizer gives, is scored whole."""
    return tokenizer.pad(list(map(_labelled, features)), return_tensors="pt")


def _labelled(feature: Mapping[str, Any]) -> Mapping[str, Any]:
    if "labels" in feature:
        return feature
    ids = np.asarray(feature["input_ids"])
    ids = ids if ids[-1] == END else np.append(ids, END)
    return {"input_ids": ids, "labels": np.where(ids == START, IGNORED_LABEL, ids)}
