"""What vectors are scored on: pairs of words or sentences with people's scores, and analogies."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .tables import DELIMITERS, Row, split_rows
from .text import line_error, read_lines

_LINES_TO_GUESS_FROM = 200
_MOST_HEADING_ROWS = 10
_TEXT_NAME = re.compile(r"(word|sentence|sent|text|term|w|s)[ _]?[12ab]")
_SCORE_NAME = re.compile(r"score|sim.*|related.*|human.*|mean|gold|rating|label")
_NUMBER = re.compile(r"[-+]?([0-9]{1,20}([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_REMEDY = (
    "give two words or sentences and a score, or the four words of an analogy, on each line, or "
    "name the columns word1, word2 and score in a header."
)

_logger = logging.getLogger(__name__)


class Pairs(NamedTuple):
    firsts: list[str]
    seconds: list[str]
    scores: list[float]


class Analogies(NamedTuple):
    questions: list[list[str]]
    """The first word is to the second as the third is to the fourth."""


class _Layout(NamedTuple):
    columns: tuple[int, ...]
    """Where the two texts and the score are, or the four words of an analogy."""
    most_cells: int
    is_named: bool = False

    def fits(self, cells: Sequence[str]) -> bool:
        if not max(self.columns) < len(cells) <= self.most_cells:
            return False
        if self.columns == _NUMBERED and not (self.is_named or cells[0].isdigit()):
            return False
        *texts, last = (cells[column] for column in self.columns)
        if self == _ANALOGY:
            return all(texts) and not any(_NUMBER.fullmatch(c) and "." in c for c in cells)
        return all(texts) and bool(_NUMBER.fullmatch(last))


_NUMBERED = (1, 2, 3)
_ANALOGY = _Layout((0, 1, 2, 3), 4)
# The score last or first; numbered rows; the STS benchmark's own columns. Ties go to the earlier.
_UNNAMED = [*map(_Layout, [(0, 1, 2), (1, 2, 0), _NUMBERED, (5, 6, 4)], [3, 3, 4, 9]), _ANALOGY]


def read_benchmark(path: str | Path) -> Pairs | Analogies:
    """The content tells which it is. A title, a header and the names of sections are skipped."""
    lines = _content(path)
    if not (found := _find_layout(lines)):
        raise InputError(f"{path} holds no similarity scores or analogies; {_REMEDY}")
    delimiter, layout = found
    rows = split_rows(lines, delimiter)
    heading = _heading_rows(rows, layout)
    if heading and not layout.is_named and len(rows[heading - 1][1]) > 1:
        number, cells = rows[heading - 1]
        _logger.warning(f"{path}, line {number}: {cells!r:.60} has no score, so it is the header.")
    rows = rows[heading:]
    for number, cells in rows:
        if not layout.fits(cells):
            wanted = "four words" if layout == _ANALOGY else "two texts and a score"
            raise line_error(path, number, f"this is not {wanted}, as the rest are; correct it.")
    if layout == _ANALOGY:
        return Analogies([cells for _, cells in rows])
    firsts, seconds, scores = ([cells[column] for _, cells in rows] for column in layout.columns)
    return Pairs(firsts, seconds, [float(score.replace(",", ".")) for score in scores])


def holds_benchmark(path: Path) -> bool:
    """Whether most of its first lines are such rows."""
    return path.is_file() and path.suffix != ".spacy" and bool(_find_layout(_content(path)))


def _content(path: str | Path) -> list[tuple[int, str]]:
    return [row for row in read_lines(path) if not _is_comment(row[1])]


def _find_layout(lines: list[tuple[int, str]]) -> tuple[str, _Layout] | None:
    sample = [row for row in lines if row[1].strip(DELIMITERS)][:_LINES_TO_GUESS_FROM]
    guesses = {d: _guess_layout(split_rows(sample, d)) for d in DELIMITERS}
    delimiter = max(guesses, key=lambda d: guesses[d][1])
    layout, fitting = guesses[delimiter]
    return (delimiter, layout) if fitting >= max(len(sample) / 2 - 1, 1) else None


def _is_comment(line: str) -> bool:
    """A sentence may start with the same marks, but its line ends in a score."""
    return line.startswith(("# ", ": ")) and not re.search(r"[\t,;] ?[0-9.]+\s*$", line[-40:])


def _guess_layout(rows: Sequence[Row]) -> tuple[_Layout, int]:
    """The one that a header names or that most rows fit, and how many rows do."""
    named = [layout for _, cells in rows[:_MOST_HEADING_ROWS] if (layout := _named_layout(cells))]
    counts = {one: sum(one.fits(cells) for _, cells in rows) for one in named[:1] or _UNNAMED}
    return Counter(counts).most_common(1)[0]


def _named_layout(cells: Sequence[str]) -> _Layout | None:
    texts = [i for i, name in enumerate(cells) if _TEXT_NAME.fullmatch(name.lower())]
    scores = [i for i, name in enumerate(cells) if _SCORE_NAME.fullmatch(name.lower())]
    scores.sort(key=lambda i: cells[i].lower() == "label")
    return _Layout((*texts, scores[0]), len(cells), True) if len(texts) == 2 and scores else None


def _heading_rows(rows: Sequence[Row], layout: _Layout) -> int:
    """What stands above the first full row is a title or a header, unless it holds a score."""
    for i, (_, cells) in enumerate(rows[:_MOST_HEADING_ROWS]):
        if _named_layout(cells):
            return i + 1
    for i, (_, cells) in enumerate(rows[:_MOST_HEADING_ROWS]):
        if layout.fits(cells) or (len(cells) > 1 and _NUMBER.fullmatch(cells[-1])):
            return i
    return 0
