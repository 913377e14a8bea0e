"""JSONL with a text and its entities' character offsets on each line."""

import logging
from bisect import bisect_left, bisect_right
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..entities import Entity, iob2_tags, paragraph_starts, sealed
from .entity_records import EntitySentence
from .json_texts import ENTITY_KEYS, read_texts
from .text import WordSpans, line_error

_FIELD_KEYS = (
    ("start", "start_offset"),
    ("end", "end_offset"),
    ("label", "entity_group", "labels"),
)
_EXAMPLE = '{"text": "Ann left.", "entities": [[0, 3, "PER"]]}'

_logger = logging.getLogger(__name__)


def read_offsets(path: str | Path, word_spans: WordSpans) -> list[EntitySentence]:
    """A record for each paragraph. An entity that does not fit the words makes them unknown."""
    sentences: list[EntitySentence] = []
    misfits: list[int] = []
    unaccepted = 0
    for number, given in read_texts(path, _EXAMPLE):
        record = {key.lower(): value for key, value in given.items()}
        try:
            if record.get("answer", "accept") != "accept":
                unaccepted += 1
                continue
            text, entities = record["text"], _parse_entities(record)
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
        paragraphs, count = _align(text, word_spans(text), entities)
        sentences += paragraphs
        misfits += [number] * count
    if misfits:
        _logger.warning(
            f"{path}: {len(misfits):,} of the entities start or end inside a word, or cross a "
            f"blank line, the first on line {misfits[0]}. Their words count as unknown."
        )
    if unaccepted:
        _logger.warning(f'{path}: {unaccepted:,} texts whose answer is not "accept" are left out.')
    return sentences


def _parse_entities(record: dict[str, Any]) -> list[Entity]:
    given = [record[key] for key in ENTITY_KEYS if isinstance(record.get(key), list)]
    # Prodigy leaves out an empty list.
    if not given and "answer" not in record:
        raise ValueError(f'there is no list of "entities"; write each line as {_EXAMPLE}.')
    entities = sorted(
        {_parse_entity(item, record["text"]) for item in next(filter(None, given), [])}
    )
    for first, second in pairwise(entities):
        if second.start < first.end:
            raise ValueError(f"the entities {list(first)} and {list(second)} overlap; keep one.")
    return entities


def _parse_entity(item: Any, text: str) -> Entity:
    fields = item
    if isinstance(item, dict):
        if item.get("answer", "accept") != "accept":
            raise ValueError("an entity's own answer is not accept; export only accepted ones.")
        fields = [next((item[key] for key in keys if key in item), None) for keys in _FIELD_KEYS]
    match fields:
        case [int(start), int(end), str(label) | [str(label)]] if label.strip():
            if not 0 <= start < end <= len(text) or text[start:end].isspace():
                raise ValueError(
                    f"the entity from {start} to {end} marks nothing in a text of {len(text)} "
                    "characters; count characters from 0, and end one past the last."
                )
            return Entity(start, end, " ".join(label.split()))
    raise ValueError(f'cannot read the entity {item!r:.60}; write it as [0, 3, "PER"].')


def _align(
    text: str, spans: list[tuple[int, int]], entities: list[Entity]
) -> tuple[list[EntitySentence], int]:
    """The paragraphs, and how many entities did not fit."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    breaks = paragraph_starts(text, starts)
    fitting, misfits = [], []
    for start, end, label in entities:
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        fits = first < stop and start <= starts[first] and ends[stop - 1] <= end
        if fits and breaks.isdisjoint(range(first + 1, stop)):
            fitting.append(Entity(first, stop, label))
        else:
            misfits.append((first, stop))
    words, tags = [text[start:end] for start, end in spans], iob2_tags(fitting, len(spans))
    for first, stop in misfits:
        tags[first:stop] = [None] * (stop - first)
    tags = sealed(tags)
    cuts = pairwise(sorted({0, *breaks, len(words)}))
    return [EntitySentence(words=words[a:b], ner=tags[a:b]) for a, b in cuts], len(misfits)
