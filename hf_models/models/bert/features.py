"""Runs of sentences, each cut in two, whose second half is swapped half of the time."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...tokenization.sentences import find_sentences
from ..encoders.masking import DrawnRows, Row, even_parts

FOLLOWS, DOES_NOT_FOLLOW = 0, 1


class SentenceRuns(DrawnRows):
    """Runs are of many lengths, as the texts are that the model will read."""

    def __init__(self, task: Any, documents: Sequence[str], has_pairs: bool) -> None:
        self._task, self._mask, self._has_pairs = task, task.masker, has_pairs
        self._room = room = task.room(1 + has_pairs)
        sentences = [[text[a:b] for a, b in find_sentences(text)] for text in documents]
        self._pieces = task.reader.ids([one for document in sentences for one in document])
        firsts = np.cumsum([0, *map(len, sentences)]).tolist()
        draws, runs = np.random.default_rng(0), []
        for first, stop in pairwise(firsts):
            bounds = self._pieces.bounds[first : stop + 1].tolist()
            start, wanted = bounds[0], draws.integers(room // 4, room + 1)
            for reached, end in pairwise(bounds):
                if reached - start >= wanted or (reached > start and end - start > room):
                    runs += even_parts(start, reached, room)
                    start, wanted = reached, draws.integers(room // 4, room + 1)
            runs += even_parts(start, bounds[-1], room)
        self._runs = np.array(runs, np.int64).reshape(-1, 2)

    def __len__(self) -> int:
        return len(self._runs)

    def draw(self, index: int, draws: np.random.Generator) -> Row:
        if not self._has_pairs:
            ids = self._pieces.values[slice(*self._runs[index])]
            return self._mask(self._task.row(ids)[0], draws)
        (first, second), label = self._halves(index, draws), FOLLOWS
        if len(self) > 1 and draws.random() < 0.5:
            other = (index + int(draws.integers(1, len(self)))) % len(self)
            second = self._halves(other, draws)[1][: self._room - len(first)]
            label = DOES_NOT_FOLLOW
        row = self._task.row(first, second)[0]
        return {**self._mask(row, draws), "next_sentence_label": label}

    def _halves(self, index: int, draws: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Cut between two sentences or, in a run that has only one, anywhere."""
        (start, end), bounds, ids = self._runs[index], self._pieces.bounds, self._pieces.values
        inside = bounds[bounds.searchsorted(start, side="right") : bounds.searchsorted(end)]
        if len(inside):
            cut = inside[draws.integers(len(inside))]
        else:
            cut = draws.integers(start + 1, max(end, start + 2))
        return ids[start:cut], ids[cut:end]
