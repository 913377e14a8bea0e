"""Lines of UTF-8 text, from a file, a compressed file or standard input."""

import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import smart_open

from ..errors import InputError

MAX_LINE_LENGTH = 10_000_000
STANDARD_INPUT = "-"

WordSpans = Callable[[str], list[tuple[int, int]]]
"""Finds where each word of a text starts and ends."""

_COMPRESSIONS = (".gz", ".bz2", ".xz")
_LETTERS_IN_LONG_WORD = 10
_UNDECODED = re.compile("[\udc80-\udcff]")


def format_suffix(path: str | Path) -> str:
    """The extension in lower case, leaving aside that of a compression."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


def line_error(path: str | Path, number: int, message: str) -> InputError:
    name = "standard input" if path == STANDARD_INPUT else path
    return InputError(f"{name}, line {number}: {message}")


@contextmanager
def opened(path: str | Path, mode: str, **options: Any) -> Iterator[Any]:
    """The file to read, decompressed by its extension. A failure to read it is an InputError."""
    try:
        with smart_open.open(
            sys.stdin.fileno() if path == STANDARD_INPUT else Path(path).absolute(),
            mode,
            compression=_compression_of(path),
            closefd=path != STANDARD_INPUT,
            **options,
        ) as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Check the path and the file.") from None


def created(path: str | Path) -> Any:
    """A new binary file, compressed by its extension."""
    return smart_open.open(Path(path).absolute(), "wb", compression=_compression_of(path))


def check_rereadable(path: str | Path) -> None:
    """For a file whose start is read first, to tell its format."""
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{path} is a pipe or a folder; name a file, which may be compressed.")


def spaceless(word: str) -> str:
    """For the formats that end a word at white space."""
    return re.sub(r"\s", "_", word, flags=re.ASCII)


def count_words(text: str) -> int:
    """Roughly, for a schedule. A script without spaces has a word for every few characters."""
    return max(len(words := text.split()), sum(map(len, words)) // _LETTERS_IN_LONG_WORD)


def _compression_of(path: str | Path) -> str:
    """As smart_open names it."""
    suffix = Path(path).suffix.lower()
    return suffix if suffix in _COMPRESSIONS else "disable"


def read_lines(path: str | Path, newline: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line's number and its text without the line end. `newline` is as for `open`."""
    for number, part in _read_parts(path, MAX_LINE_LENGTH + 2, newline):
        line = part.rstrip("\r\n")
        if len(line) > MAX_LINE_LENGTH:
            problem = f"the line has over {MAX_LINE_LENGTH:,} characters; split it."
            raise line_error(path, number, problem)
        if number == 1 and not part.endswith("\n"):  # A file with no line feed has other ends.
            yield from enumerate(line.split("\r"), start=1)
        else:
            yield number, line


def read_passages(path: str | Path, size: int) -> Iterator[tuple[str, bool]]:
    """Lines of any length, cut at white space after about `size` characters.

    With each passage comes whether it ends its line.
    """
    held, ends_line = "", True
    for number, part in _read_parts(path, size):
        ends_line = part[-1] in "\r\n"
        unfinished = "" if part[-1].isspace() else part.rsplit(None, 1)[-1]
        if len(unfinished) < len(part):
            yield held + part[: len(part) - len(unfinished)], ends_line
            held = ""
        held += unfinished
        if len(held) > MAX_LINE_LENGTH:
            problem = f"over {MAX_LINE_LENGTH:,} characters have no white space; split them."
            raise line_error(path, number, problem)
    if not ends_line:
        yield held, True


def _read_parts(
    path: str | Path, size: int, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """Up to `size` characters of a line at a time, each with the line's number."""
    number = 1
    with opened(path, "r", encoding="utf-8-sig", errors="surrogateescape", newline=newline) as file:
        while part := file.readline(size):
            if not part.isascii() and _UNDECODED.search(part):
                raise line_error(path, number, "this is not UTF-8 text; save it as UTF-8.")
            if "\0" in part:
                problem = "the line has a NUL, as UTF-16 and binary files do; save it as UTF-8."
                raise line_error(path, number, problem)
            yield number, part
            number += part[-1] in "\r\n"
