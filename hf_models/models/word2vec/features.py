"""A corpus as training steps: for the kernel as they are drawn, and for torch as tensors."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from transformers import BatchEncoding

from ...errors import InputError
from ...kernels.windows import END_OF_TEXT, UNKNOWN, Sampler, Windows, draw_windows
from ...tokenization.word_ngram import WordNgramTokenizer
from ..spool import SpooledCorpus

WORDS_IN_FEATURE = 256
# A window reaches over the words that subsampling drops.
_MARGIN_IN_WINDOWS = 16


class Steps:
    """Any stretch of a corpus, as a model's ids or as its training steps."""

    def __init__(
        self, corpus: SpooledCorpus, tokenizer: WordNgramTokenizer, sampler: Sampler | None = None
    ) -> None:
        self.corpus, self.sampler, self.no_word = corpus, sampler, tokenizer.no_word
        ids = np.fromiter(map(tokenizer.word_id, corpus.forms), np.int32, len(corpus.forms))
        ids[ids == tokenizer.no_word] = UNKNOWN
        # The marks are negative, so they index themselves from the end.
        self._ids = np.append(ids, np.array([END_OF_TEXT, UNKNOWN], np.int32))
        self.text_ends = self.paragraphs = np.zeros(0, np.int64)
        """For paragraph vectors: where each text ends in the corpus, and its row."""

    def ids(self, start: int, end: int) -> np.ndarray:
        return self._ids[self.corpus.read(start, end)]

    def draw(self, start: int, end: int, seed: int) -> Windows:
        """The steps for the words from `start` to `end`, whose context goes on past both."""
        assert self.sampler is not None
        margin = _MARGIN_IN_WINDOWS * self.sampler.window
        first = max(start - margin, 0)
        paragraphs = self.paragraphs[self.text_ends.searchsorted(first) :]
        ids = self.ids(first, end + margin)
        windows: Windows = draw_windows(
            ids, start - first, end - first, paragraphs, self.sampler, seed
        )
        return windows


class TrainingSet(Sequence[dict[str, np.ndarray]]):
    """Each feature is the steps of a short stretch of the corpus, drawn afresh when it is read."""

    def __init__(self, steps: Steps, window: int) -> None:
        steps.corpus.check_not_empty()
        self._steps, self._window = steps, window

    def __len__(self) -> int:
        return -(-self._steps.corpus.size // WORDS_IN_FEATURE)

    def __getitem__(self, index: Any) -> Any:
        start = range(0, self._steps.corpus.size, WORDS_IN_FEATURE)[index]
        windows = self._steps.draw(start, start + WORDS_IN_FEATURE, random.getrandbits(63))
        return feature_of(windows, self._window, self._steps.no_word)


def collate_steps(sampler: Sampler | None, no_word: int, features: Sequence[Any]) -> BatchEncoding:
    """From features that are only texts' ids, the steps are drawn here."""
    if "labels" in features[0]:
        return join_features(features)
    if sampler is None:
        raise InputError("Ids do not say which paragraph is theirs; use task.training_set.")
    texts = [feature["input_ids"] for feature in features]
    ids = np.concatenate([np.append(text, END_OF_TEXT) for text in texts]).astype(np.int32)
    ids[ids == no_word] = UNKNOWN
    windows = draw_windows(ids, 0, len(ids), np.zeros(0, np.int64), sampler, random.getrandbits(63))
    return join_features([feature_of(windows, sampler.window, no_word)])


def feature_of(windows: Windows, window: int, no_word: int) -> dict[str, np.ndarray]:
    """The arguments of the model's `forward` for these steps."""
    places = windows.targets[:, None] + np.r_[-window:0, 1 : window + 1]
    inside = (places >= windows.starts[:, None]) & (places < windows.ends[:, None])
    return {
        "input_ids": np.append(windows.words, no_word)[np.where(inside, places, -1)],
        "labels": windows.words[windows.targets],
        "noise_ids": windows.noise,
        "paragraph_ids": windows.paragraphs,
    }


def join_features(features: Sequence[Mapping[str, Any]]) -> BatchEncoding:
    """The steps of all the features make one batch."""
    columns = {name: np.concatenate([one[name] for one in features]) for name in features[0]}
    return BatchEncoding({name: torch.from_numpy(columns[name]).long() for name in columns})
