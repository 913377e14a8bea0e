"""Files with a JSON value on each line, or with one that holds them all."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError
from .text import format_suffix, line_error, read_lines, read_passages

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_PASSAGE_CHARACTERS = 1_000_000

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


def _listed(whole: Any) -> Iterable[Any]:
    return whole if isinstance(whole, list) else [whole]


def read_json_records(
    path: str | Path,
    parse: Callable[[Any], Record],
    example: str,
    unpack: Callable[[Any], Iterable[Any]] = _listed,
) -> Iterator[Record]:
    """From JSON lines, or from a `.json` file that is one value, which `unpack` takes apart."""
    if format_suffix(path) != ".json" or (whole := _read_whole(path)) is None:
        yield from (record for _, record in read_json_lines(path, parse, example))
        return
    for number, value in enumerate(unpack(whole), start=1):
        try:
            yield parse(value)
        except ValueError as error:
            raise InputError(f"{path}, record {number}: {error}") from None


def _read_whole(path: str | Path) -> Any:
    """None, if the file has a value on each line."""
    try:
        return json.loads("".join(text for text, _ in read_passages(path, _PASSAGE_CHARACTERS)))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not error.doc.strip():
            return None
        problem = f"this is not JSON ({error.msg}); save the file again, whole."
        raise line_error(path, error.lineno, problem) from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply; give a list of records.") from None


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
