"""Sequences of ids of any lengths, end to end in one array."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    bounds: np.ndarray
    """Sequence i is values[bounds[i] : bounds[i + 1]]."""

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int] | np.ndarray]) -> Self:
        bounds = np.cumsum([0, *map(len, sequences)])
        if len(sequences) and isinstance(sequences[0], np.ndarray):
            return cls(np.concatenate(sequences).astype(np.int32), bounds)
        return cls(np.fromiter(chain.from_iterable(sequences), np.int32, bounds[-1]), bounds)

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> Self:
        values = np.concatenate([np.empty(0, np.int32), *(part.values for part in parts)])
        return cls(values, np.cumsum(np.concatenate([[0], *(part.lengths for part in parts)])))

    def __getitem__(self, index: int) -> np.ndarray:
        return self.values[self.bounds[index] : self.bounds[index + 1]]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.values[start:end] for start, end in pairwise(self.bounds.tolist()))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def ranges(self) -> np.ndarray:
        """[sequences, 2]: where each starts and ends."""
        return np.stack([self.bounds[:-1], self.bounds[1:]], axis=1)

    def grouped(self, counts: np.ndarray) -> "Ragged":
        """The same values, with each run of `counts` rows joined into one."""
        return Ragged(self.values, self.bounds[np.append(0, counts.cumsum())])

    def take(self, indices: np.ndarray) -> Self:
        starts = self.bounds[indices]
        lengths = self.bounds[indices + 1] - starts
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
        return type(self)(self.values[places], bounds)

    def tolist(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.bounds.tolist())]
