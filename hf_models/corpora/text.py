"""Lines of UTF-8 text, from a file, a compressed file or standard input."""

import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import smart_open

from ..errors import InputError

MAX_LINE_LENGTH = 10_000_000
STANDARD_INPUT = "-"

WordSpans = Callable[[str], list[tuple[int, int]]]
"""Finds where each word of a text starts and ends."""

_COMPRESSIONS = (".gz", ".bz2", ".xz")
_UNDECODED = re.compile("[\udc80-\udcff]")


def format_suffix(path: str | Path) -> str:
    """The extension in lower case, leaving aside that of a compression."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


def line_error(path: str | Path, number: int, message: str) -> InputError:
    name = "standard input" if path == STANDARD_INPUT else path
    return InputError(f"{name}, line {number}: {message}")


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Each line's number and its text without the line end."""
    suffix = Path(path).suffix.lower()
    try:
        with smart_open.open(
            sys.stdin.fileno() if path == STANDARD_INPUT else Path(path).absolute(),
            encoding="utf-8-sig",
            errors="surrogateescape",
            compression=suffix if suffix in _COMPRESSIONS else "disable",
            closefd=path != STANDARD_INPUT,
        ) as file:
            lines = iter(lambda: file.readline(MAX_LINE_LENGTH + 2), "")
            for number, ended in enumerate(lines, start=1):
                line = ended.rstrip("\r\n")
                if _UNDECODED.search(line):
                    raise line_error(path, number, "this is not UTF-8 text; save it as UTF-8.")
                if "\0" in line:
                    problem = "the line has a NUL, as UTF-16 and binary files do; save it as UTF-8."
                    raise line_error(path, number, problem)
                if len(line) > MAX_LINE_LENGTH:
                    problem = f"the line has over {MAX_LINE_LENGTH:,} characters; split it."
                    raise line_error(path, number, problem)
                yield number, line
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Check the path and the file.") from None
