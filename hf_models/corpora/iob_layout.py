"""Telling which columns of a file hold the words, the entity tags and the sentences' ids."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ..entities import split_tag

UNKNOWN = ("_", "-")
DOCUMENT_START = "-DOCSTART-"

_WORD_HEADING = re.compile(r"(word|token|form|text)s?", re.IGNORECASE)
_TAG_HEADING = re.compile(
    r"((ner|ne|entity|iob2?|bio)[ _-]?)?(tag|label)s?|ner|ne|entity|iob2?|bio", re.IGNORECASE
)
_SENTENCE_HEADING = re.compile(r"sent(ence)?[ _-]?(id|idx|no|number|#)?", re.IGNORECASE)
_ID = re.compile(r"\D{0,30}\d+([-.:_]\d+)*")
_LINES_IN_TITLE = 20

Split = Callable[[str], list[str]]


class Layout(NamedTuple):
    split: Split
    word: int
    tag: int | None
    sentence: int | None = None
    """A column whose value changes with each sentence."""
    header_size: int = 0
    tag_columns: int = 1


def find_layout(lines: list[str]) -> Layout:
    """By a header, or else by the cells. Where no column has tags, `tag` is None."""
    splits = _at_white_space, _at(";"), _at(","), _at("\t")
    for split in splits:
        if layout := _by_header(lines, split):
            return layout
    content = [line for line in lines if not line.startswith(("#", DOCUMENT_START))]
    layouts = (_by_cells(list(filter(None, map(split, content))), split) for split in splits)
    first = next(layouts)
    return first if first.tag else next((layout for layout in layouts if layout.tag), first)


def is_tag(cell: str) -> bool:
    try:
        split_tag(cell)
    except ValueError:
        return False
    return True


def _by_header(lines: list[str], split: Split) -> Layout | None:
    for size, cells in enumerate(map(split, lines[:_LINES_IN_TITLE]), start=1):
        if len(cells) > 1 and (is_tag(cells[-1]) or is_tag(cells[1])):
            break
        word, tag, sentence = (
            next((i for i, cell in enumerate(cells) if heading.fullmatch(cell)), None)
            for heading in (_WORD_HEADING, _TAG_HEADING, _SENTENCE_HEADING)
        )
        if word is not None and tag is not None and not cells[0].startswith("#"):
            return Layout(split, word, tag, sentence, size)
    return None


def _by_cells(rows: list[list[str]], split: Split) -> Layout:
    """After any ids comes the word. The tags follow it, or else come last, after chunks."""
    widths = Counter(map(len, rows))
    width = max(widths, key=widths.__getitem__, default=0)
    columns = list(zip_longest(*(row[:width] for row in rows), fillvalue=""))
    known = [Counter(cell for cell in column if cell and cell not in UNKNOWN) for column in columns]
    tags = [
        i
        for i in range(1, width)
        if 2 * sum(count for cell, count in known[i].items() if is_tag(cell))
        >= known[i].total()
        > 0
    ]
    last_word = (tags[0] if tags else width) - 1
    word, sentence = 0, None
    while word < last_word and known[word] and all(map(_ID.fullmatch, known[word])):
        if 2 * sum(a == b or not b for a, b in pairwise(columns[word])) > len(rows):
            sentence = word
        word += 1
    if not tags:
        return Layout(split, word, None, sentence)
    return Layout(split, word, tags[0] if word == last_word else tags[-1], sentence, 0, len(tags))


def _at_white_space(line: str) -> list[str]:
    """Tabs win, so that a word between them may hold spaces."""
    cells = line.rstrip("\t ").split("\t")
    return [cell.strip(" ") for cell in cells] if len(cells) > 1 else re.findall(r"[^\t ]+", line)


def _at(delimiter: str) -> Split:
    def split(line: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=delimiter), [])
        except csv.Error:  # A field past the module's limit on size.
            cells = line.split(delimiter)
        return [cell.strip(" ") for cell in cells] if any(cells) else []

    return split
