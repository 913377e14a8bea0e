"""JSON lines that each have a text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .json_lines import checked_text, read_json_lines

# As spaCy, Prodigy, doccano, Label Studio and `nnlp apply` name them.
ENTITY_KEYS = ("entities", "ents", "spans", "label", "labels")


def read_texts(
    path: str | Path, example: str = '{"text": "Ann left."}'
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number, and its object, whose "text" has that key in lower case."""
    return read_json_lines(path, partial(_parse_record, example), example)


def _parse_record(example: str, value: Any) -> dict[str, Any]:
    match value:
        case [str(text), dict(annotations)]:
            record = {**annotations, "text": text}
        case dict():
            record = {"text" if key.lower() == "text" else key: value[key] for key in value}
        case _:
            record = {}
    checked_text(record.get("text"), "text", example)
    return record


def other_fields(record: dict[str, Any]) -> dict[str, Any]:
    """Such as an id. Entities are left out, or they would be taken for a model's."""
    return {
        key: value
        for key, value in record.items()
        if key != "text" and not (key.lower() in ENTITY_KEYS and _are_spans(value))
    }


def _are_spans(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)
