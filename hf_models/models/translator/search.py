"""What the engines share that search for translations."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import NamedTuple

_PIECES_IN_BATCH = 2048
"""Counting each beam's."""


class Hypothesis(NamedTuple):
    ids: list[int]
    """With the end of sentence, if it got that far."""
    score: float
    """The ids' log-probability, over their number to the power of the length penalty."""


class Search(NamedTuple):
    beams: int
    kept: int
    """How many hypotheses to return."""
    length_penalty: float


def output_limit(source_length: int) -> int:
    return 4 * source_length + 24


class Engine(ABC):
    def search(self, sources: list[list[int]], how: Search) -> list[list[Hypothesis]]:
        """Each source's best.

        A batch holds sources of one length, so that none is changed by padding.
        """
        by_length = defaultdict(list)
        for index, ids in enumerate(sources):
            by_length[len(ids)].append(index)
        batches: list[list[int]] = []
        for length, indices in sorted(by_length.items(), reverse=True):
            parts = -(-len(indices) * length * how.beams // _PIECES_IN_BATCH)
            batches += filter(None, (indices[part::parts] for part in range(parts)))
        results = self._run([[sources[i] for i in batch] for batch in batches], how)
        found = dict(zip((i for batch in batches for i in batch), results, strict=True))
        return [found[index] for index in range(len(sources))]

    @abstractmethod
    def _run(self, batches: list[list[list[int]]], how: Search) -> list[list[Hypothesis]]:
        """For all the batches' sources, in order."""
