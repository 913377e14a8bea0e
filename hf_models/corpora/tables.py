"""Lines as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .text import MAX_LINE_LENGTH, format_suffix, read_lines

DELIMITERS = "\t;, "
TABLE_SUFFIXES = ".tsv", ".csv", ".tab"
_MOST_LINES_IN_ROW = 20
_ROWS_TO_TELL_DELIMITER = 50
_DOUBLED_QUOTE = re.compile(r'(?:^|\t)"[^"\t]*""(?:[^"\t]|"")*"(?:\t|$)')

Row = tuple[int, list[str]]
"""A line's number and its cells."""


def read_table(path: str | Path, long_cells: bool = False) -> list[Row]:
    """Between tabs, commas or semicolons. With `long_cells`, a cell may be a whole document."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    every = list(read_lines(path))
    lines = [line for line in every if line[1].strip()]
    top = lines[:_ROWS_TO_TELL_DELIMITER]
    if format_suffix(path) in TABLE_SUFFIXES and 2 * sum("\t" in t for _, t in top) < len(top):
        # In a file of one column, a few texts have semicolons.
        (semicolons, rows), (commas, _) = (_regularity(split_rows(top, d)) for d in ";,")
        delimiter = ";" if semicolons >= max(commas, rows / 2) else ","
        return (
            split_rows(every, delimiter, len(every)) if long_cells else split_rows(lines, delimiter)
        )
    # Between tabs, quotes are text, unless a program has doubled some or put them around all.
    is_quoted = any(_DOUBLED_QUOTE.search(line) for _, line in lines)
    # R puts them around the header's cells, but not around numbers.
    telling = lines[:1] if long_cells else lines
    if is_quoted or all(line[0] == line[-1] == '"' and '"\t"' in line for _, line in telling):
        plain = split_rows(lines, "\t")
    else:
        plain = [(n, [cell.strip() for cell in line.rstrip().split("\t")]) for n, line in lines]
    if not (long_cells and _misfits(plain)):
        return plain
    # Or unless quotes that run over line ends make more of the rows whole.
    return min(plain, split_rows(every, "\t", len(every)), key=_misfits)


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows have the commonest number of cells, if that is several; and all the rows."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values(), default=0), len(rows)


def _misfits(rows: list[Row]) -> int:
    regular, count = _regularity(rows)
    return count - regular if regular else 0


def split_rows(
    lines: Sequence[tuple[int, str]], delimiter: str, most_lines: int | None = None
) -> list[Row]:
    """Cells are trimmed, and empty rows and empty last cells are left out."""
    # Files with tabs seldom quote, so there an open quote does not run on into the next line.
    most_lines = most_lines or (1 if delimiter == "\t" else _MOST_LINES_IN_ROW)
    rows, done = [], 0
    while done < len(lines):
        cells, used = _cells(lines, range(done, min(done + most_lines, len(lines))), delimiter)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((lines[done][0], cells))
        done += used
    return rows


def _cells(
    lines: Sequence[tuple[int, str]], places: range, delimiter: str
) -> tuple[list[str], int]:
    """The first row at `places`, and how many lines it takes. Quotes that break CSV are text."""
    first = lines[places[0]][1]
    if delimiter == " ":
        return first.split(), 1
    if '"' in first:
        texts = (f"{lines[i][1]}\n" for i in places)
        reader = csv.reader(texts, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            pass
    return first.split(delimiter), 1
