"""Rows of pieces to guess, drawn afresh each time they are read."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...labels import IGNORED_LABEL

_MASKED, _MASKED_OR_SWAPPED = 0.8, 0.9

Row = dict[str, Any]


class Masker:
    """Of the chosen pieces 80% are masked, 10% swapped and 10% left (Devlin et al. 2019)."""

    def __init__(self, tokenizer: Any, rate: float) -> None:
        self._rate, self._mask = rate, tokenizer.mask_token_id
        self._is_plain = np.ones(len(tokenizer), bool)
        self._is_plain[tokenizer.all_special_ids] = False
        self._plain = np.flatnonzero(self._is_plain)

    def __call__(self, row: Row, draws: np.random.Generator) -> Row:
        """At least one piece is chosen, so that the shortest text has a loss."""
        ids = row["input_ids"].copy()
        places = np.flatnonzero(self._is_plain[ids])
        count = max(int(self._rate * len(places) + draws.random()), 1)
        chosen = draws.permutation(places)[:count]
        labels = np.full_like(ids, IGNORED_LABEL)
        labels[chosen] = ids[chosen]
        fates = draws.random(len(chosen))
        swapped = chosen[fates < _MASKED_OR_SWAPPED]
        ids[swapped] = self._plain[draws.integers(len(self._plain), size=len(swapped))]
        ids[chosen[fates < _MASKED]] = self._mask
        return {**row, "input_ids": ids, "labels": labels}


class DrawnRows(Sequence[Row]):
    def __getitem__(self, index: Any) -> Any:
        return self.draw(range(len(self))[index], np.random.default_rng(random.getrandbits(63)))

    def fixed(self) -> Iterator[Row]:
        """The same draws each time, for scores that can be compared."""
        draws = np.random.default_rng(0)
        return (self.draw(index, draws) for index in range(len(self)))

    def draw(self, index: int, draws: np.random.Generator) -> Row:
        raise NotImplementedError


def even_parts(start: int, end: int, room: int) -> list[tuple[int, int]]:
    """The fewest stretches of up to `room` that cover a range."""
    count = -(-(end - start) // room)
    cuts = [start + (end - start) * i // max(count, 1) for i in range(count + 1)]
    return list(pairwise(cuts))
