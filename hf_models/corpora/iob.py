"""Entity tags in columns, a word a line, as in CoNLL-2003, WNUT and Universal NER."""

import logging
import re
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ..entities import split_tag
from ..errors import InputError
from .entity_records import EntitySentence
from .iob_layout import DOCUMENT_START, UNKNOWN, Layout, find_layout, is_tag
from .text import line_error, read_lines

IOB_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")

_NAMED_COMMENT = re.compile(r"# ?[\w. -]+ = ")

_logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]
"""A line's number and its cells. The break between sentences has none."""


def read_iob(path: str | Path, needs_tags: bool = True) -> list[EntitySentence]:
    # Files joined with `cat` keep their byte-order marks, which can also be words.
    lines = [re.sub(r"^\ufeff(?=\S)", "", line) for _, line in read_lines(path)]
    layout = find_layout(lines)
    if layout.tag is None and needs_tags:
        raise InputError(
            f"{path} has no column of entity tags; give a word and a tag such as O or B-PER on "
            "each line, or name a file of character offsets *.jsonl."
        )
    if layout.tag and layout.tag_columns > 1 and needs_tags:
        _logger.warning(f"{path} has several columns of tags; column {layout.tag + 1} is read.")
    return [
        _parse_sentence(path, rows, layout)
        for is_word, rows in groupby(_rows(lines, layout), key=lambda row: bool(row[1]))
        if is_word
    ]


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _rows(lines: list[str], layout: Layout) -> Iterator[Row]:
    sentence = ""
    for number, line in enumerate(lines[layout.header_size :], start=layout.header_size + 1):
        cells = layout.split(line)
        if line.startswith("#") and _is_comment(line, _cell(cells, layout.tag), layout):
            continue
        if _cell(cells, layout.sentence) not in ("", sentence):
            sentence = _cell(cells, layout.sentence)
            yield number, []
        yield number, [] if line.startswith(DOCUMENT_START) or not line.strip() else cells


def _is_comment(line: str, tag: str, layout: Layout) -> bool:
    """Where the word comes first, it can be a hashtag or the sign itself."""
    if layout.word or _NAMED_COMMENT.match(line):
        return True
    return line.startswith("# ") and not (is_tag(tag) or tag in UNKNOWN)


def _parse_sentence(path: str | Path, rows: Iterator[Row], layout: Layout) -> EntitySentence:
    sentence = EntitySentence(words=[], ner=[])
    for number, cells in rows:
        word = _cell(cells, layout.word)
        tag = UNKNOWN[0] if layout.tag is None else _cell(cells, layout.tag)
        try:
            if not word or not tag:
                column, name = (layout.tag, "tag") if word else (layout.word, "word")
                raise ValueError(
                    f"column {(column or 0) + 1} has no {name} in {' '.join(cells)[:40]!r}; "
                    "write _ for an unknown tag, and start a comment with # and a space."
                )
            parts = () if tag in UNKNOWN else split_tag(tag)
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
        sentence["words"].append(sys.intern(word))
        sentence["ner"].append(sys.intern("-".join(filter(None, parts))) or None)
    return sentence
