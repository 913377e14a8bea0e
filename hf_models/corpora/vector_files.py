"""Word vectors in word2vec's text and binary formats, and GloVe's, which has no header."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .text import (
    check_rereadable,
    created,
    format_suffix,
    line_error,
    opened,
    read_lines,
    spaceless,
)

MAX_DIM = 4096

_FLOAT = np.dtype("<f4")
_HEADER = re.compile(r"[ \t]*([0-9]{1,12})[ \t]+([0-9]{1,12})[ \t]*")
_TEXT_ROW = re.compile(rb"\s*\S+(?:[ \t]++[-+.0-9eE]++)+[ \t]*(?:[\r\n]|\Z)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LONGEST_WORD = 1_000_000


class WordVectors(NamedTuple):
    words: list[str]
    vectors: np.ndarray


def read_vectors(path: str | Path) -> WordVectors:
    """The format is told from the content, since `.bin` and `.txt` are both used for either."""
    words, numbers = [], bytearray()
    for word, vector in _binary_rows(path) if _is_binary(path) else _text_rows(path):
        words.append(word)
        numbers += vector
    if not words:
        raise InputError(f"{path} has no vectors; give a file with a word and its numbers a line.")
    return WordVectors(words, np.frombuffer(numbers, _FLOAT).reshape(len(words), -1))


def write_vectors(
    path: str | Path, words: Sequence[str], vectors: np.ndarray, binary: bool
) -> None:
    """The format ends a word at white space, so any inside a word is written as `_`."""
    numbers = " ".join(["%.9g"] * vectors.shape[1])
    with created(path) as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for word, row in zip(words, vectors.astype(_FLOAT, copy=False), strict=True):
            name = spaceless(word).encode("utf-8", "backslashreplace")
            values = row.tobytes() if binary else (numbers % tuple(row.tolist())).encode()
            file.write(b"%s %s\n" % (name, values))


def _is_binary(path: str | Path) -> bool:
    check_rereadable(path)
    with opened(path, "rb") as file:
        first, rest = file.readline(64), file.read(4096)
    is_named_so, has_control_bytes = format_suffix(path) == ".bin", _CONTROL_BYTE.search(rest)
    if _HEADER.fullmatch(first.decode("latin-1").rstrip("\r\n")):
        return bool(has_control_bytes or (is_named_so and not _TEXT_ROW.match(rest)))
    if is_named_so and has_control_bytes:
        raise InputError(
            f"{path} does not start with word2vec's header, the numbers of words and dimensions. "
            "If it is a whole fastText or gensim model, give its .vec file or export its vectors."
        )
    return False


def _text_rows(path: str | Path) -> Iterator[tuple[str, bytes]]:
    promised, dim, source, found, opening = None, 0, "", 0, 0
    for number, line in read_lines(path):
        # Other kinds of white space occur as words.
        cells = list(filter(None, line.replace("\t", " ").split(" ")))
        if not cells:
            continue
        if not opening:
            opening = number
            if header := _HEADER.fullmatch(line):
                promised, dim, source = int(header[1]), int(header[2]), "the header says"
                _check_dim(path, number, dim)
                continue
            dim, source = len(cells) - 1, f"line {number} has"
            _check_dim(path, number, dim)
        # GloVe has words with spaces in them.
        if len(cells) <= dim or (len(cells) > dim + 1 and any(map(_is_number, cells[1:-dim]))):
            problem = f"the row has {len(cells) - 1} values, but {source} {dim}"
            raise line_error(path, number, f"{problem}; correct the one that is wrong.")
        try:
            with np.errstate(over="ignore"):
                vector = np.array(cells[-dim:], _FLOAT)
        except ValueError:
            wrong = next(cell for cell in cells[-dim:] if not _is_number(cell))
            problem = f"{wrong!r:.40} is no number; write a word, then numbers such as -0.25."
            raise line_error(path, number, problem) from None
        if not np.isfinite(vector).all():
            raise line_error(path, number, "a number is infinite or NaN; correct the row.")
        found += 1
        yield " ".join(cells[:-dim]), vector.tobytes()
    if promised not in (None, found):
        problem = f"the header says {promised:,} words, but {found:,} follow"
        raise line_error(path, opening, f"{problem}; correct it, or copy the file again, whole.")


def _binary_rows(path: str | Path) -> Iterator[tuple[str, bytes]]:
    with opened(path, "rb") as file:
        promised, dim = map(int, file.readline().split())
        _check_dim(path, 1, dim)
        remedy = f"check the header, which says {promised:,} words of {dim} numbers"
        for row in range(1, promised + 1):
            name, vector = _read_word(file), file.read(dim * _FLOAT.itemsize)
            if not name or len(vector) < dim * _FLOAT.itemsize:
                raise InputError(f"{path} ends in vector {row:,}; copy it again, or {remedy}.")
            try:
                word = name.decode("utf-8")
            except UnicodeDecodeError:
                raise InputError(
                    f"{path}, vector {row:,}: the word is not UTF-8; {remedy}."
                ) from None
            if not np.isfinite(np.frombuffer(vector, _FLOAT)).all():
                raise InputError(f"{path}, vector {row:,}: a number is infinite or NaN; {remedy}.")
            yield word, vector
        if file.read(64).strip():
            raise InputError(f"{path} goes on after its last vector; {remedy}.")


def _read_word(file: Any) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) not in (b" ", b"") and len(word) < _LONGEST_WORD:
        word += byte
    # Some writers end each vector with a line break.
    return bytes(word.removeprefix(b"\n"))


def _check_dim(path: str | Path, number: int, dim: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise line_error(
            path,
            number,
            f"this gives {dim:,} dimensions, not 1 to {MAX_DIM:,}; start with the numbers of words "
            "and dimensions, or with a word and its numbers, all between spaces.",
        )


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
