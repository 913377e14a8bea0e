"""Entity tags in columns, a word a line, as in CoNLL-2003, WNUT and Universal NER."""

import csv
import logging
import re
import sys
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from ..entities import split_tag
from ..errors import InputError
from .entity_records import EntitySentence
from .text import line_error, read_lines

_UNKNOWN = ("_", "-")
_DOCUMENT_START = "-DOCSTART-"
_TAG_HEADING = re.compile(r"(ner|ne|entity|iob2?|bio)?[ _-]?(tags?|labels?)?", re.IGNORECASE)
_ROWS_TO_GO_BY = 500

_logger = logging.getLogger(__name__)

Line = tuple[int, str]


def _at_white_space(line: str) -> list[str]:
    """Tabs win, so that a word between them may hold spaces."""
    cells = line.rstrip("\t ").split("\t")
    return [cell.strip(" ") for cell in cells] if len(cells) > 1 else re.findall(r"[^\t ]+", line)


def _at(delimiter: str) -> Callable[[str], list[str]]:
    def split(line: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=delimiter), [])
        except csv.Error:  # A field past the module's limit on size.
            cells = line.split(delimiter)
        return [cell.strip(" ") for cell in cells] if any(cells) else []

    return split


class _Layout(NamedTuple):
    split: Callable[[str], list[str]]
    word: int
    tag: int
    tag_columns: int


def read_iob(path: str | Path) -> list[EntitySentence]:
    # Files joined with `cat` keep their byte-order marks, which can also be words.
    lines = [(n, re.sub(r"^\ufeff(?=\S)", "", line)) for n, line in read_lines(path)]
    layout = _find_layout(path, lines)
    if layout.tag_columns > 1:
        _logger.warning(f"{path} has several columns of tags; column {layout.tag + 1} is read.")
    rows = _rows(lines[_header_size(lines, layout) :], layout)
    return [
        _parse_sentence(path, group, layout)
        for is_word, group in groupby(rows, key=lambda row: bool(row[1]))
        if is_word
    ]


def _find_layout(path: str | Path, lines: list[Line]) -> _Layout:
    """The tags follow the word, or else come last, after parts of speech and chunks."""
    for split in (_at_white_space, _at(";"), _at(",")):
        all_rows = (split(line) for _, line in lines if not line.startswith(("#", _DOCUMENT_START)))
        # A row of unknown tags alone says nothing about which column is which.
        labelled = (row for row in all_rows if any(cell not in _UNKNOWN for cell in row[1:]))
        rows = list(islice((row for row in labelled if any(map(_is_tag, row[1:]))), _ROWS_TO_GO_BY))
        columns = [
            column
            for column in range(1, max(map(len, rows), default=0))
            if 2 * sum(_is_tag(row[column]) for row in rows if len(row) > column) > len(rows)
        ]
        if columns:
            is_numbered = columns[0] > 1 and all(row[0].isdecimal() for row in rows)
            word = int(is_numbered)
            tag = columns[0] if columns[0] == word + 1 else columns[-1]
            return _Layout(split, word, tag, len(columns))
    raise InputError(
        f"{path} has no column of entity tags; give a word and a tag such as O or B-PER on each "
        "line, or name a file of character offsets *.jsonl."
    )


def _is_tag(cell: str) -> bool:
    try:
        split_tag(cell)
    except ValueError:
        return False
    return True


def _header_size(lines: list[Line], layout: _Layout) -> int:
    """The lines up to a row that names the columns, if one comes before any tag."""
    for count, (_, line) in enumerate(lines, start=1):
        if cell := "".join(layout.split(line)[layout.tag : layout.tag + 1]):
            if _TAG_HEADING.fullmatch(cell) and cell not in _UNKNOWN:
                return count
            if _is_tag(cell) or cell in _UNKNOWN:
                break
    return 0


def _rows(lines: list[Line], layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """Each line's cells, less the comments. The break between sentences has none."""
    for number, line in lines:
        cells = layout.split(line)
        if line.startswith("#"):
            # Without word numbers, a hashtag or the sign itself can be a word.
            tag = "".join(cells[layout.tag : layout.tag + 1])
            if layout.word or (line.startswith("# ") and not (_is_tag(tag) or tag in _UNKNOWN)):
                continue
        yield number, [] if line.startswith(_DOCUMENT_START) or not line.strip() else cells


def _parse_sentence(
    path: str | Path, rows: Iterator[tuple[int, list[str]]], layout: _Layout
) -> EntitySentence:
    sentence = EntitySentence(words=[], ner=[])
    for number, cells in rows:
        if len(cells) <= layout.tag or not cells[layout.word] or not cells[layout.tag]:
            raise line_error(
                path,
                number,
                f"expected a word in column {layout.word + 1} and a tag in column "
                f"{layout.tag + 1} but found {' '.join(cells)[:40]!r}; write _ for an unknown "
                "tag, and start a comment with # and a space.",
            )
        try:
            tag = None if cells[layout.tag] in _UNKNOWN else split_tag(cells[layout.tag])
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
        sentence["words"].append(sys.intern(cells[layout.word]))
        sentence["ner"].append(tag and sys.intern("-".join(filter(None, tag))))
    return sentence
