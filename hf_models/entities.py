"""Entities as spans of words and as a tag for each word, in IOB1, IOB2, BIOES or BILOU."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

OUTSIDE = "O"
Tags = Sequence[str | None]
"""None is a word whose tag is unknown."""

_TAG = re.compile(r"([BIESLUM])[-_](\S(?:.*\S)?)", re.IGNORECASE)
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix, one of B, I, O, E and S, and its entity type."""
    if tag.upper() == OUTSIDE:
        return OUTSIDE, ""
    if not (match := _TAG.fullmatch(tag)):
        raise ValueError(f"{tag[:40]!r} is not an entity tag; write O, or B-TYPE and I-TYPE.")
    prefix = match[1].upper()
    return _SYNONYMS.get(prefix, prefix), match[2]


def entities_of(tags: Tags) -> list[Entity]:
    """Whatever the scheme: an I or E that continues nothing opens an entity."""
    entities: list[Entity] = []
    open_label = None
    for i, tag in enumerate(tags):
        prefix, label = split_tag(tag or OUTSIDE)
        if prefix in "IE" and label == open_label:
            entities[-1] = Entity(entities[-1].start, i + 1, label)
        elif prefix != OUTSIDE:
            entities.append(Entity(i, i + 1, label))
        open_label = label if prefix in "BI" else None
    return entities


def iob2_tags(entities: Iterable[Entity], length: int) -> list[str | None]:
    tags: list[str | None] = [OUTSIDE] * length
    for start, end, label in entities:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return tags


def open_edges(tags: Tags, entity: Entity) -> tuple[bool, bool]:
    """Whether the entity may start sooner, and may end later, in a word whose tag is unknown."""
    start, end, _ = entity
    first, last = (split_tag(tags[i] or OUTSIDE)[0] for i in (start, end - 1))
    return (
        first in "IE" and start > 0 and not tags[start - 1],
        last in "BI" and end < len(tags) and not tags[end],
    )


def settled(tags: Tags) -> list[str | None]:
    """In IOB2, with an entity unknown unless both of its ends are known."""
    entities = entities_of(tags)
    result = [tag and new for tag, new in zip(tags, iob2_tags(entities, len(tags)), strict=True)]
    for entity in entities:
        if any(open_edges(tags, entity)):
            result[entity.start : entity.end] = [None] * (entity.end - entity.start)
    return result


def sealed(tags: Tags) -> list[str | None]:
    """For entities that are known whole: one that an unknown word follows is marked as ended."""
    result = list(tags)
    for entity in entities_of(tags):
        if open_edges(tags, entity)[1]:
            result[entity.end - 1] = (
                f"{'E' if entity.end > entity.start + 1 else 'S'}-{entity.label}"
            )
    return result


def paragraph_starts(text: str, word_starts: Sequence[int]) -> set[int]:
    """The words that follow a blank line, which no entity runs across."""
    return {bisect_left(word_starts, gap.end()) for gap in _BLANK_LINE.finditer(text)}
