"""Lines as rows of cells."""

import csv
from collections.abc import Sequence

DELIMITERS = "\t;, "
_MOST_LINES_IN_ROW = 20

Row = tuple[int, list[str]]
"""A line's number and its cells."""


def split_rows(lines: Sequence[tuple[int, str]], delimiter: str) -> list[Row]:
    """Cells are trimmed, and empty rows and empty last cells are left out."""
    rows, done = [], 0
    while done < len(lines):
        cells, used = _cells(lines[done : done + _MOST_LINES_IN_ROW], delimiter)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((lines[done][0], cells))
        done += used
    return rows


def _cells(lines: Sequence[tuple[int, str]], delimiter: str) -> tuple[list[str], int]:
    """The first row, and how many lines it takes. Quotes that break CSV's rules are text."""
    first = lines[0][1]
    if delimiter == " ":
        return first.split(), 1
    if '"' in first:
        # Files with tabs seldom quote, so there an open quote does not run on into the next line.
        texts = (f"{line}\n" for _, line in (lines[:1] if delimiter == "\t" else lines))
        reader = csv.reader(texts, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            pass
    return first.split(delimiter), 1
