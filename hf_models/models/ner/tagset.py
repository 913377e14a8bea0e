"""BIOES tags, in which one run of tags means exactly one span with one type."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ...corpora.entity_records import EntitySentence, entity_tags
from ...entities import OUTSIDE, Entity, entities_of, open_edges

OUTSIDE_ID = 0

# By whether a word opens its entity, and whether it closes it.
_PREFIXES = {(True, False): "B", (False, False): "I", (False, True): "E", (True, True): "S"}
_Place = tuple[bool | None, bool | None]
"""None is unknown, as it can be next to a word with no tag."""


class EntityTagset:
    def __init__(self, types: Sequence[str]) -> None:
        exact = [(label, place) for label in types for place in _PREFIXES]
        sides = True, False, None
        vague = [place for place in product(sides, sides) if None in place]
        partial = [(label, place) for label in types for place in vague]
        self.types = list(types)
        self.tags = [OUTSIDE, *(f"{_PREFIXES[place]}-{label}" for label, place in exact)]
        self.state_sizes = [1] * len(self.tags)
        self.unknown_id = len(self.tags)
        self._ids: dict[tuple[str, _Place], int] = {
            **{key: i for i, key in enumerate(exact, start=1)},
            **{key: i for i, key in enumerate(partial, start=self.unknown_id + 1)},
        }
        self.tag_sets = np.zeros((1 + len(partial), len(self.tags)), bool)
        self.tag_sets[0] = True
        for row, (label, place) in enumerate(partial, start=1):
            for full in product(*((True, False) if side is None else [side] for side in place)):
                self.tag_sets[row, self._ids[label, (full[0], full[1])]] = True

        # For each tag, and then for the edge of a sequence, which is like O.
        labels = np.array(["", *(label for label, _ in exact), ""])
        opens, closes = np.array([(True, True), *(place for _, place in exact), (True, True)]).T
        self.allowed = np.where(closes[:, None], opens, ~opens & (labels[:, None] == labels))
        self._opens, self._closes = opens & (labels != ""), closes & (labels != "")

    def labels(self, sentence: EntitySentence) -> list[int]:
        """Ids for the CRF's loss. A type that training never saw is unknown."""
        tags = entity_tags(sentence)
        ids = [OUTSIDE_ID if tag else self.unknown_id for tag in tags]
        for entity in entities_of(tags):
            (start, end, label), (may_start_sooner, may_end_later) = (
                entity,
                open_edges(tags, entity),
            )
            for i in range(start, end):
                opens = None if i == start and may_start_sooner else i == start
                closes = None if i == end - 1 and may_end_later else i == end - 1
                ids[i] = self._ids.get((label, (opens, closes)), self.unknown_id)
        return ids

    def attributes(self) -> list[list[int]]:
        """Each tag, its prefix and its type. Saved weights depend on this numbering."""
        tags, prefixes = len(self.tags), len(_PREFIXES)
        return [[OUTSIDE_ID]] + [
            [i + 1, tags + i % prefixes, tags + prefixes + i // prefixes] for i in range(tags - 1)
        ]

    def entities(self, path: np.ndarray, lengths: np.ndarray | None = None) -> list[Entity]:
        """The entities on a valid path of tag ids, which closes each at its sequence's end."""
        starts, lasts = np.flatnonzero(self._opens[path]), np.flatnonzero(self._closes[path])
        labels = (self.types[i] for i in ((path[starts] - 1) // len(_PREFIXES)).tolist())
        return list(map(Entity, starts.tolist(), (lasts + 1).tolist(), labels))
