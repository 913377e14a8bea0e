"""The one path from words to emission scores, for sentences of any number and length."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...tokenization import WordCharTokenizer
from ..threads import map_in_threads
from .modeling import Labeller

WINDOW = 1024
"""A longer sequence is tagged this many words at a time, so that memory stays bounded."""
MARGIN = 64
"""Words of context that are read on each side of a window."""
_WORDS_IN_BATCH = 2048

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch(NamedTuple):
    """Sequences that lie end to end, each a sentence or a window of one with its margins."""

    emissions: Tensor
    lengths: np.ndarray
    positions: np.ndarray
    """Each token's place among the words of all the sentences."""
    kept: np.ndarray
    """False for the tokens in a margin, which belong to another window."""


class _Window(NamedTuple):
    words: Sequence[str]
    position: int
    keep_from: int
    keep_to: int


def map_batches(
    function: Callable[[Batch], Result],
    model: Labeller,
    tokenizer: WordCharTokenizer,
    sentences: Sequence[Sequence[str]],
) -> list[Result]:
    def run(windows: list[_Window]) -> Result:
        emissions, lengths = emissions_of(model, tokenizer, [window.words for window in windows])
        starts = lengths.cumsum() - lengths
        shifts = np.array([window.position for window in windows]) - starts
        kept = np.ones(len(emissions), bool)
        for (words, _, keep_from, keep_to), at in zip(windows, starts.tolist(), strict=True):
            if keep_to - keep_from < len(words):
                kept[at : at + keep_from] = kept[at + keep_to : at + len(words)] = False
        positions = np.arange(len(kept)) + shifts.repeat(lengths)
        return function(Batch(emissions, lengths, positions, kept))

    return predict_in_threads(run, model, list(_batches(sentences)))


def predict_in_threads(
    function: Callable[[Item], Result], model: nn.Module, batches: Sequence[Item]
) -> list[Result]:
    def run(batch: Item) -> Result:
        with torch.inference_mode():  # It holds for one thread only.
            return function(batch)

    was_training = model.training
    if was_training:
        model.eval()
    try:
        return map_in_threads(run, batches)
    finally:
        if was_training:
            model.train()


def whole_batches(items: Sequence[Item], size: Callable[[Item], int]) -> list[list[Item]]:
    """The items in order and uncut, in batches that are small enough to stay in the cache."""
    placed = zip(accumulate(map(size, items)), items, strict=True)
    groups = groupby(placed, key=lambda pair: pair[0] // _WORDS_IN_BATCH)
    return [[item for _, item in group] for _, group in groups]


def emissions_of(
    model: Labeller, tokenizer: WordCharTokenizer, sequences: Sequence[Sequence[str]]
) -> tuple[Tensor, np.ndarray]:
    """The scores and lengths of whole sequences, with each distinct word encoded once."""
    words, rows, lengths = distinct_words(sequences)
    device = model.crf.transitions.device
    word_ids, char_ids, char_counts, word_rows = (
        torch.from_numpy(ids).to(device) for ids in (*tokenizer.encode_words(words), rows)
    )
    return model.read(word_ids, char_ids, char_counts, lengths, word_rows)[0], lengths


def distinct_words(sequences: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words, each token's place among them, and the sequences' lengths."""
    places: dict[str, int] = {}
    rows = [places.setdefault(word, len(places)) for word in chain.from_iterable(sequences)]
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    return list(places), np.array(rows, np.int64), lengths


def _batches(sentences: Sequence[Sequence[str]]) -> Iterator[list[_Window]]:
    batch: list[_Window] = []
    size = position = 0
    for words in sentences:
        for start in range(0, len(words), WINDOW):
            first, end = max(start - MARGIN, 0), min(start + WINDOW, len(words))
            shown = words[first : end + MARGIN]
            batch.append(_Window(shown, position + first, start - first, end - first))
            size += end - start
            if size >= _WORDS_IN_BATCH:
                yield batch
                batch, size = [], 0
        position += len(words)
    if batch:
        yield batch
