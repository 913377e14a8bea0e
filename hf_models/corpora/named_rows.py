"""Tables whose header, if they have one, names their columns."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .json_lines import Record, plain_name
from .tables import Row
from .text import line_error

_MOST_TITLE_ROWS, _ROWS_TO_TELL = 5, 200


def find_header(
    rows: Sequence[Row], is_header: Callable[[list[str]], bool]
) -> tuple[int, list[str]]:
    """How many rows the header and any title take, and the columns' plain names."""
    for index, (_, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        names = list(map(plain_name, cells))
        if is_header(names) and all(len(title) < len(cells) for _, title in rows[:index]):
            # Data may spell a column's name, as a class "review" does, but then it does so again.
            below = [row for _, row in rows[index + 1 : _ROWS_TO_TELL] if len(row) > 1]
            repeated = [
                n for i, n in enumerate(names) if any([cells[i]] == r[i : i + 1] for r in below)
            ]
            if is_header([name for name in names if name not in repeated]):
                return index + 1, names
    return 0, []


def parse_rows(
    path: str | Path, rows: Sequence[Row], names: list[str], parse: Callable[[Any], Record]
) -> Iterator[Record]:
    """`parse` gets each row as a dict. A ValueError gets the line's name."""
    for number, cells in rows:
        try:
            if len(cells) > len(names):
                raise ValueError(
                    f"there are {len(cells)} columns, not {len(names)}; "
                    "put double quotes around text that has the separator in it."
                )
            yield parse(dict(zip(names, [*cells, *[""] * len(names)], strict=False)))
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
