"""The one path from words to tags, for sentences of any number and length."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from ...tokenization import WordCharTokenizer
from ..threads import map_in_threads
from .modeling import TaggerForTokenClassification

WINDOW = 1024
"""A longer sequence is tagged this many words at a time, so that memory stays bounded."""
MARGIN = 64
"""Words of context that are read on each side of a window."""
_WORDS_IN_BATCH = 2048


class Tagging(NamedTuple):
    """For all the words, end to end: the id of each one's tag, and its marginal probability."""

    tags: list[int]
    scores: list[float]


class _Window(NamedTuple):
    words: Sequence[str]
    keep_from: int
    keep_to: int


def predict(
    model: TaggerForTokenClassification,
    tokenizer: WordCharTokenizer,
    sentences: Sequence[Sequence[str]],
) -> Tagging:
    was_training = model.training
    if was_training:
        model.eval()
    try:
        parts = map_in_threads(partial(_tag, model, tokenizer), list(_batches(sentences)))
    finally:
        if was_training:
            model.train()
    return Tagging(
        [tag for part in parts for tag in part.tags],
        [score for part in parts for score in part.scores],
    )


def _batches(sentences: Sequence[Sequence[str]]) -> Iterator[list[_Window]]:
    batch: list[_Window] = []
    size = 0
    for words in sentences:
        for start in range(0, len(words), WINDOW):
            first, end = max(start - MARGIN, 0), min(start + WINDOW, len(words))
            batch.append(_Window(words[first : end + MARGIN], start - first, end - first))
            size += end - start
            if size >= _WORDS_IN_BATCH:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


@torch.inference_mode()
def _tag(
    model: TaggerForTokenClassification,
    tokenizer: WordCharTokenizer,
    windows: list[_Window],
) -> Tagging:
    sequences = [window.words for window in windows]
    distinct: dict[str, int] = {}
    rows = [distinct.setdefault(word, len(distinct)) for word in chain.from_iterable(sequences)]
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    device = model.scorer.bias.device
    word_ids, char_ids, char_counts, word_rows = (
        torch.from_numpy(ids).to(device)
        for ids in (*tokenizer.encode_words(list(distinct)), np.array(rows))
    )
    emissions = model.emissions(word_ids, char_ids, char_counts, lengths, word_rows)
    tags, scores = model.crf.decode(emissions, lengths)
    kept = np.ones(len(rows), bool)
    for (words, keep_from, keep_to), start in zip(windows, lengths.cumsum() - lengths, strict=True):
        if keep_to - keep_from < len(words):
            kept[start : start + keep_from] = kept[start + keep_to : start + len(words)] = False
    return Tagging(tags[kept].tolist(), scores[kept].tolist())
