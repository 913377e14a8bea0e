"""Files with a JSON value on each line."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .text import line_error, read_lines

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

Record = TypeVar("Record")


def read_json_lines(
    path: str | Path, parse: Callable[[Any], Record], example: str
) -> Iterator[tuple[int, Record]]:
    """Each line's number, and what `parse` makes of its value. A ValueError names the line."""
    for number, line in read_lines(path):
        if content := line.lstrip("\ufeff").strip():
            try:
                yield number, parse(_loaded(content, example))
            except ValueError as error:
                raise line_error(path, number, str(error)) from None


def _loaded(line: str, example: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too large")
        raise ValueError(f"this is not JSON ({cause}); write each line as {example}.") from None


def plain_name(name: str) -> str:
    """A key or a column's name, without its letter case, spaces, dashes and underscores."""
    return "".join(name.lower().replace("-", " ").replace("_", " ").split())


def fields_of(value: Any) -> dict[str, Any]:
    """An object's values by the plain names of their keys. Anything else has none."""
    return {plain_name(key): one for key, one in value.items()} if isinstance(value, dict) else {}


def first_of(fields: Mapping[str, Any], names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def checked_text(value: Any, name: str, example: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f'there is no "{name}"; write each line as {example}.')
    value.encode()  # Half a surrogate pair is valid JSON, but no text.
    return value
