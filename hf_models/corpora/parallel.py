"""Parallel text: two aligned files, a table or JSON lines."""

import locale
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from ..errors import InputError
from .json_lines import JSON_SUFFIXES, read_json_lines
from .segments import read_aligned
from .tables import TABLE_SUFFIXES, Row, read_table
from .text import format_suffix, line_error, read_lines

_SOURCE_NAMES = "source", "src", "source_text", "input"
_TARGET_NAMES = "target", "tgt", "trg", "target_text", "translation", "output"
_MOST_TITLE_ROWS = 2
_EXAMPLE = '{"source": "A dog.", "target": "Ein Hund."}'

Places = tuple[int, int]
"""The source's and the target's, among columns or keys."""


class Pair(TypedDict):
    source: str
    target: str


def read_parallel(
    path: str | Path, target: str | Path | None = None, lang: str | None = None
) -> list[Pair]:
    """Empty sides are kept. `lang` picks the source where the sides are named by language."""
    if target is not None:
        sides: Any = zip(*read_aligned(path, target), strict=True)
    elif format_suffix(path) in JSON_SUFFIXES:
        sides = (one for _, one in read_json_lines(path, partial(_json_sides, lang), _EXAMPLE))
    else:
        sides = _read_table(path, lang)
    pairs = [Pair(source=one, target=other) for one, other in sides]
    while pairs and not (pairs[-1]["source"] + pairs[-1]["target"]).strip():
        pairs.pop()
    if not pairs:
        raise InputError(f"{path} has no text; give a file with a sentence a line.")
    return pairs


def holds_pairs(path: str | Path) -> bool:
    """Whether a file is a table, or has JSON lines with no "text"."""
    suffix = format_suffix(path)
    if suffix in JSON_SUFFIXES:
        first = next((line for _, line in read_lines(path) if line.strip()), "")
        return '"text"' not in first.lower()
    return suffix in TABLE_SUFFIXES


def _named_sides(names: list[str]) -> Places | None:
    names = [name.lower() for name in names]
    sources = [names.index(name) for name in _SOURCE_NAMES if name in names]
    targets = [names.index(name) for name in _TARGET_NAMES if name in names]
    return (sources[0], targets[0]) if sources and targets else None


def _language(name: str) -> str:
    """ "de" for "de-DE", "DE" and "German"."""
    return re.split("[-_.]", locale.normalize(name.lower()))[0]


def _sides_by_language(languages: dict[int, str], lang: str | None) -> Places | None:
    """`languages` are the names at some places. An "id" beside two others is not Indonesian."""
    codes = {
        i: _language(n) for i, n in languages.items() if len(languages) == 2 or n.lower() != "id"
    }
    own = _language(lang or "")
    if len(codes) != 2 or own not in codes.values():
        return None
    source, target = sorted(codes, key=lambda place: codes[place] != own)
    return source, target


def _json_sides(lang: str | None, record: Any) -> list[str]:
    if isinstance(record, dict) and isinstance(record.get("translation"), dict):
        record = record["translation"]
    names = list(record) if isinstance(record, dict) else []
    places = _named_sides(names) or _sides_by_language(dict(enumerate(names)), lang)
    if places is None:
        remedy = 'name them "source" and "target", or by two languages of which --lang is one'
        raise ValueError(f"the two sides are not named; {remedy}.")
    texts = [list(record.values())[place] for place in places]
    if not all(isinstance(text, str | None) for text in texts):
        raise ValueError("a side is no string; put its text in quotes.")
    return [text or "" for text in texts]


def _read_table(path: str | Path, lang: str | None) -> Iterator[list[str]]:
    rows = read_table(path)
    if rows and all(len(cells) < 2 for _, cells in rows):
        raise InputError(f"{path} has one column; give its translations as --target FILE.")
    start, places = _header(path, rows, lang)
    width = len(rows[start - 1][1]) if start else 2
    for number, cells in rows[start:]:
        if len(cells) > width:
            remedy = 'remove the extra separator, or name "source" and "target" in a header'
            raise line_error(path, number, f"{len(cells)} columns are too many; {remedy}.")
        yield [cells[place] if place < len(cells) else "" for place in places]


def _header(path: str | Path, rows: list[Row], lang: str | None) -> tuple[int, Places]:
    """How many rows the header and any title take, and the places that it gives."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    for index, (_, cells) in enumerate(top):
        if places := _named_sides(cells):
            return index + 1, places
    # Short words look like language codes, so only the first row with several cells is tried.
    for index, (number, cells) in enumerate(top):
        languages = {
            i: c for i, c in enumerate(cells) if c.lower().replace("-", "_") in locale.locale_alias
        }
        if places := _sides_by_language(languages, lang):
            return index + 1, places
        if len(languages) == len(cells) > 1:
            remedy = "give the source's as --lang, or put the header source, target above it"
            raise line_error(path, number, f"this may be a header of languages; {remedy}.")
        if len(cells) > 1:
            break
    return 0, (0, 1)
