"""The ARPA format of back-off n-gram models.

An order is four arrays over its n-grams, sorted by the first two: the place of each one's context
in the order below, its last word, and its natural log-probability and back-off.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .text import check_rereadable, created, line_error, read_lines, spaceless

Order = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

_LN_10 = math.log(10)
_NEVER = -99
# What KenLM gives an unknown word if the file has no <unk>.
_MISSING_UNKNOWN = -100
_SIZE = re.compile(r"ngram\s+([0-9]{1,3})\s*=\s*([0-9]{1,12})", re.IGNORECASE)
_ROWS_IN_BLOCK = 100_000


def write_arpa(
    path: str | Path, words: Sequence[str], sizes: Sequence[int], orders: Iterable[Order]
) -> None:
    """A word that would read as an earlier one, such as a literal <s>, gets a leading backslash."""
    spellings: dict[str, None] = {}
    for word in map(spaceless, words):
        while word in spellings:
            word = "\\" + word
        spellings[word] = None
    names, trail = np.array(list(spellings), object), []
    with created(path) as file:
        counts = "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, start=1))
        file.write(f"\\data\\\n{counts}".encode())
        for n, (contexts, last_words, *logarithms) in enumerate(orders, start=1):
            trail.append((contexts, last_words))
            file.write(f"\n\\{n}-grams:\n".encode())
            row = "%.7g\t" + " ".join(["%s"] * n) + ("\t%.7g\n" if n < len(sizes) else "\n")
            for start in range(0, len(last_words), _ROWS_IN_BLOCK):
                places = np.arange(start, min(start + _ROWS_IN_BLOCK, len(last_words)))
                chance, *backoff = (
                    np.maximum(np.minimum(values[places], limit) / _LN_10, _NEVER).tolist()
                    for values, limit in zip(logarithms, (0, np.inf), strict=True)
                    if len(values)
                )
                columns = []
                for earlier, level_words in reversed(trail):
                    columns.append(names[level_words[places]].tolist())
                    places = earlier[places]
                rows = zip(chance, *reversed(columns), *backoff, strict=True)
                file.write("".join(map(row.__mod__, rows)).encode("utf-8", "backslashreplace"))
        file.write(b"\n\\end\\\n")


def is_arpa(path: str | Path) -> bool:
    """Some programs write a few lines of their own before the header."""
    check_rereadable(path)
    try:
        lines = zip(range(100), read_lines(path), strict=False)
        return any(line.strip().lower() == "\\data\\" for _, (_, line) in lines)
    except InputError:
        return False


def read_arpa(path: str | Path, marks: Sequence[str]) -> tuple[list[str], list[Order]]:
    """The words, which start with `marks`: <unk>, <s> and </s>. Then each order."""
    reader = _Reader(path, marks)
    orders: list[Order] = []
    for n, size in enumerate(reader.sizes, start=1):
        reader.expect(f"\\{n}-grams:")
        ids, values, numbers = reader.section(n, size)
        orders.append(reader.sort(orders, ids, values, numbers))
    reader.expect("\\end\\")
    return reader.words, orders


class _Reader:
    def __init__(self, path: str | Path, marks: Sequence[str]) -> None:
        self.path, self.marks, self.number = path, marks, 1
        self.ids = {mark: i for i, mark in enumerate(marks)}
        self._lines = self._read()
        if not any(line.lower() == "\\data\\" for line in self._lines):
            raise InputError(f"{path} has no line \\data\\; give an n-gram model in ARPA format.")
        self.sizes: list[int] = []
        self.line = next(self._lines, "")
        while (size := _SIZE.fullmatch(self.line)) and int(size[1]) == len(self.sizes) + 1:
            self.sizes.append(int(size[2]))
            self.line = next(self._lines, "")
        if not self.sizes:
            self.expect("ngram 1=COUNT")

    def _read(self) -> Iterator[str]:
        for self.number, line in read_lines(self.path):  # noqa: B020
            if content := line.strip(" \t"):
                yield content

    def error(self, problem: str, number: int | None = None) -> InputError:
        remedy = "correct it, or copy the file again, whole."
        return line_error(self.path, number or self.number, f"{problem}; {remedy}")

    def expect(self, wanted: str) -> None:
        if self.line.lower() != wanted.lower():
            found = f"this is {self.line!r:.40}" if self.line else "the file ends"
            raise self.error(f"{found} where {wanted} should come")

    def section(self, n: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The word ids, the two logarithms and the line number of each n-gram."""
        ids, values, numbers, known = array("i"), array("d"), array("q"), self.ids
        self.line = ""
        for line in self._lines:
            if line[0] == "\\":
                self.line = line
                break
            cells = line.replace("\t", " ").split(" ")
            cells = list(filter(None, cells)) if "" in cells else cells
            try:
                if not n < len(cells) <= n + 2:
                    raise ValueError
                values.extend((float(cells[0]), float(cells[-1]) if len(cells) > n + 1 else 0))
                if n == 1:
                    known.setdefault(cells[1], len(known))
                ids.extend(map(known.__getitem__, cells[1 : n + 1]))
            except ValueError:
                raise self.error(
                    f"this is not a log-probability, {n} words and a back-off"
                ) from None
            except KeyError as error:
                raise self.error(f"the word {error!s:.40} is not among the 1-grams") from None
            numbers.append(self.number)
        if len(numbers) != size:
            ending = "the section" if self.line else "the file"
            raise self.error(
                f"{ending} ends after {len(numbers):,} of the header's {size:,} {n}-grams"
            )
        if n == 1:
            ids = self._complete_words(ids, values, numbers)
        return np.array(ids).reshape(-1, n), np.array(values).reshape(-1, 2), np.array(numbers)

    def _complete_words(self, ids: Any, values: Any, numbers: Any) -> Any:
        """Check the 1-grams for the marks, and give them an unknown word if they have none."""
        unknown, *others = self.marks
        for mark in others:
            if self.ids[mark] not in ids:
                raise self.error(f"the 1-grams above lack {mark}")
        self.words = list(self.ids)
        if self.ids[unknown] in ids:
            return ids
        if unknown.upper() in self.ids:  # As KenLM reads it.
            listed = [self.words[i] for i in ids]
            self.words.remove(unknown.upper())
            self.ids = {word: i for i, word in enumerate(self.words)} | {unknown.upper(): 0}
            return list(map(self.ids.__getitem__, listed))
        values.extend((_MISSING_UNKNOWN, 0))
        numbers.append(0)
        return [*ids, self.ids[unknown]]

    def sort(
        self, below: Sequence[Order], ids: np.ndarray, values: np.ndarray, numbers: np.ndarray
    ) -> Order:
        def refuse(is_wrong: np.ndarray, problem: str) -> None:
            if is_wrong.any():
                raise self.error(problem, int(numbers[is_wrong].min()))

        refuse(~(values[:, 0] <= 0) | ~(values[:, 1] < 1e30), "a logarithm is too large, or NaN")
        contexts = np.zeros(len(ids), np.int64)
        for (earlier, words, *_), column in zip(below, ids.T, strict=False):
            listed, wanted = np.append(earlier << 32 | words, 2**62), contexts << 32 | column
            contexts = listed.searchsorted(wanted)
            refuse(listed[contexts] != wanted, "this n-gram less its last word is not listed")
        keys = contexts << 32 | ids[:, -1]
        by_key = keys.argsort(kind="stable")
        keys, numbers = keys[by_key], numbers[by_key]
        refuse(np.diff(keys, prepend=-1) == 0, "this n-gram is listed twice")
        log_probs, backoffs = np.maximum(values[by_key] * _LN_10, -1e30).astype(np.float32).T
        return keys >> 32, keys.astype(np.int32), log_probs, backoffs
