"""Parallel text: two aligned files, a table or JSON lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from ..errors import InputError
from .offsets import JSON_SUFFIXES
from .segments import read_aligned
from .tables import Row, split_rows
from .text import format_suffix, line_error, read_lines

_TABLE_SUFFIXES = ".tsv", ".csv", ".tab"
_SOURCE_NAMES = "source", "src", "source_text", "input"
_TARGET_NAMES = "target", "tgt", "trg", "target_text", "translation", "output"
_ROWS_TO_TELL_DELIMITER = 50
_MOST_TITLE_ROWS = 2


class Pair(TypedDict):
    source: str
    target: str


def read_parallel(
    path: str | Path, target: str | Path | None = None, lang: str | None = None
) -> list[Pair]:
    """Empty sides are kept. `lang` picks the source where the sides are named by language."""
    suffix = format_suffix(path)
    if target is not None:
        sides: Any = zip(*read_aligned(path, target), strict=True)
    elif suffix in JSON_SUFFIXES:
        sides = _read_json(path, lang)
    else:
        sides = _read_table(path, suffix, lang)
    pairs = [Pair(source=one, target=other) for one, other in sides if (one + other).strip()]
    if not pairs:
        raise InputError(f"{path} has no text; give a file with a sentence a line.")
    return pairs


def _sides(names: list[str], lang: str | None) -> tuple[int, int] | None:
    """Which of the names are the source's and the target's, if they say."""
    names = [name.lower() for name in names]
    sources, targets = (
        [names.index(n) for n in known if n in names] for known in (_SOURCE_NAMES, _TARGET_NAMES)
    )
    if sources and targets:
        return sources[0], targets[0]
    codes = [name for name in names if name != "id" and len(name.partition("-")[0]) == 2]
    if len(codes) == 2 and lang and lang.lower() in codes:
        codes.sort(key=lambda code: code != lang.lower())
        return names.index(codes[0]), names.index(codes[1])
    return None


def _read_json(path: str | Path, lang: str | None) -> Iterator[list[str]]:
    for number, line in read_lines(path, newline="\n"):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise line_error(path, number, "this is not JSON; write an object a line.") from None
        if isinstance(record, dict) and isinstance(record.get("translation"), dict):
            record = record["translation"]
        places = _sides(list(record), lang) if isinstance(record, dict) else None
        if places is None:
            remedy = 'name them "source" and "target", or by two languages of which --lang is one'
            raise line_error(path, number, f"the two sides are not named; {remedy}.")
        texts = [list(record.values())[place] for place in places]
        if not all(isinstance(text, str | None) for text in texts):
            raise line_error(path, number, "a side is no string; put its text in quotes.")
        yield [text or "" for text in texts]


def _read_table(path: str | Path, suffix: str, lang: str | None) -> Iterator[list[str]]:
    lines = list(read_lines(path, newline="\n"))
    delimiters = "\t;," if suffix in _TABLE_SUFFIXES else "\t"
    delimiter = max(delimiters, key=lambda d: _regularity(lines[:_ROWS_TO_TELL_DELIMITER], d))
    rows, places, width = split_rows(lines, delimiter), (0, 1), 2
    if rows and all(len(cells) < 2 for _, cells in rows):
        raise InputError(f"{path} has one column; give its translations as --target FILE.")
    for index, (_, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        if named := _sides(cells, lang):
            rows, places, width = rows[index + 1 :], named, len(cells)
            break
    for number, cells in rows:
        if len(cells) > width:
            remedy = 'quote the text, or name the columns "source" and "target" in a header'
            raise line_error(path, number, f"{len(cells)} columns are too many; {remedy}.")
        yield [cells[place] if place < len(cells) else "" for place in places]


def _regularity(lines: list[tuple[int, str]], delimiter: str) -> int:
    """How many rows have the commonest number of cells, if that is several."""
    rows: list[Row] = split_rows(lines, delimiter)
    widths = [len(cells) for _, cells in rows if len(cells) > 1]
    return max(map(widths.count, widths), default=0)
