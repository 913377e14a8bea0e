"""Texts, or pairs of texts, with their classes: tables, JSON lines or label-first lines."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from statistics import mean, mode
from typing import Any, NotRequired, TypedDict

from ..errors import InputError
from .json_lines import JSON_SUFFIXES, checked_text, fields_of, first_of, read_json_records
from .named_rows import find_header, parse_rows
from .tables import TABLE_SUFFIXES, Row, read_table
from .text import format_suffix, line_error, read_lines

_PAIR_NAMES = (
    ("text", "textpair"),
    ("text1", "text2"),
    ("texta", "textb"),
    ("sentence1", "sentence2"),
    ("sentencea", "sentenceb"),
    ("premise", "hypothesis"),
    ("question1", "question2"),
    ("question", "sentence"),
)
_TEXT_NAMES = (
    *("text", "sentence", "review", "content", "tweet", "message", "comment", "document", "body"),
)
_LABEL_NAMES = "label", "labels", "cats", "goldlabel"
# These may as well be metadata, so one is the label only if it is alone.
_LIKELY_LABEL_NAMES = (
    *("class", "category", "sentiment", "language", "lang", "intent", "topic", "isduplicate"),
    "target",
)
_INDEX_NAMES = "", "id", "idx", "index"
_EXAMPLE = '{"text": "A fine film.", "label": "positive"}'
_MARK = "__label__"
_MARKED = re.compile(rf"(?:{_MARK}\S+\s*)+")
_WHOLE = re.compile(r"(-?\d+)\.0+")
# Half of the different words in running text occur once, and few of a corpus's classes do.
_MOST_SINGLE_SHARE, _MOST_SINGLE, _FEWEST_ROWS_TO_TELL = 0.3, 3, 20


class LabelledText(TypedDict):
    text: str
    text_pair: NotRequired[str]
    label: NotRequired[str | list[str]]
    """A list, where a text may be in any number of classes."""


def read_labelled_texts(path: str | Path, needs_labels: bool = True) -> Iterator[LabelledText]:
    parse, suffix = _Parser(needs_labels), format_suffix(path)
    if suffix in JSON_SUFFIXES:
        return read_json_records(path, parse, _EXAMPLE)
    if suffix not in TABLE_SUFFIXES:
        lines = [(n, line.lstrip("\ufeff")) for n, line in read_lines(path) if line.strip()]
        is_marked = bool(lines) and lines[0][1].lstrip().startswith(_MARK)
        if is_marked or 2 * sum("\t" in line.strip() for _, line in lines) <= len(lines):
            return iter(_read_label_first(path, lines, is_marked))
    rows = read_table(path, long_cells=True)
    start, names = find_header(rows, _is_header)
    texts = {*_TEXT_NAMES, *chain.from_iterable(_PAIR_NAMES)}
    others = [name for name in names if name not in texts and name not in _INDEX_NAMES]
    if len(others) == 1:  # Beside the texts, and any index, it is the label.
        names[names.index(others[0])] = "label"
    if rows and not names:
        # pandas numbers the columns that have no names.
        start = int(len(rows) > 1 and rows[0][1] == list(map(str, range(len(rows[1][1])))))
        names = _guess_names(path, rows[start:], needs_labels)
    return parse_rows(path, rows[start:], names, parse)


def _is_header(names: list[str]) -> bool:
    return any(n in names for n in _TEXT_NAMES) or any({*p} <= {*names} for p in _PAIR_NAMES)


class _Parser:
    """The first record decides which field is the label."""

    def __init__(self, needs_labels: bool) -> None:
        self._needs_labels, self._label_name = needs_labels, ""

    def __call__(self, value: Any) -> LabelledText:
        fields = fields_of(value)
        pair = next((p for p in _PAIR_NAMES if all(fields.get(n) is not None for n in p)), None)
        text = fields[pair[0]] if pair else first_of(fields, _TEXT_NAMES)
        record = LabelledText(text=checked_text(text, "text", _EXAMPLE))
        if pair:
            record["text_pair"] = checked_text(fields[pair[1]], "text_pair", _EXAMPLE)
        if self._needs_labels:
            self._label_name = self._label_name or _label_name(fields)
            record["label"] = _label(fields.get(self._label_name))
        return record


def _label_name(fields: dict[str, Any]) -> str:
    names = [name for name in _LABEL_NAMES if name in fields][:1]
    names = names or [name for name in _LIKELY_LABEL_NAMES if name in fields]
    if len(names) != 1:
        cause = f"{' or '.join(names)} may be the label" if names else "there is no label"
        raise ValueError(f'{cause}; name the column or key that has the classes "label".')
    return names[0]


def _label(value: Any) -> str | list[str]:
    if isinstance(value, str) and value.startswith("["):  # As pandas writes a list.
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
            value = ast.literal_eval(value)
    match value:
        case str() if whole := _WHOLE.fullmatch(value):
            return whole[1]
        case dict() if all(isinstance(chance, int | float) for chance in value.values()):
            return classes_of(value)
        case list() if all(isinstance(one, str | int) for one in value):
            return [str(one).strip() for one in value]
        case str() | int() if str(value).strip() not in ("", "-"):
            return str(value).strip()
        case float() if value.is_integer():
            return str(int(value))
    raise ValueError("the text has no label; give it its class, or leave it out.")


def classes_of(cats: dict[str, float]) -> str | list[str]:
    """From spaCy's form."""
    names = [name for name, chance in cats.items() if chance >= 0.5]
    return names[0] if len(names) == 1 else names


def _guess_names(path: str | Path, rows: list[Row], needs_labels: bool) -> list[str]:
    """With no header, the label is in the first or the last column, whichever repeats itself."""
    width = mode(len(cells) for _, cells in rows)
    columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    ends = sorted({0, width - 1}, key=lambda i: (len({*columns[i]}), mean(map(len, columns[i]))))
    labels, names = columns[ends[0]], ["text", "textpair"][:width]
    is_word = mean(len(cell.split()) for cell in labels) < 2
    if width > 1 and _are_classes(labels) and (needs_labels or is_word):
        names = names[: width - 1]
        names.insert(ends[0], "label")
        is_numbered = any(all(map(str.isdigit, columns[i])) for i in {*range(width)} - {ends[0]})
        # A first row whose label never comes again may be a header with names of its own.
        is_odd = (
            len(labels) >= _FEWEST_ROWS_TO_TELL > len({*labels}) and labels.count(labels[0]) == 1
        )
        if len(names) == width and not is_numbered and not is_odd:
            return names
    elif not needs_labels and width <= len(names):
        return names
    raise InputError(
        f"Cannot tell the columns of {path} apart; "
        "name them in a header: text, label and, for pairs, text_pair."
    )


def _are_classes(labels: Any) -> bool:
    counts = list(Counter(labels).values())
    most_single = max(_MOST_SINGLE_SHARE * len(counts), _MOST_SINGLE)
    return len(labels) < _FEWEST_ROWS_TO_TELL or counts.count(1) <= most_single


def _read_label_first(
    path: str | Path, lines: list[tuple[int, str]], is_marked: bool
) -> list[LabelledText]:
    records = []
    for number, line in lines:
        if not is_marked:
            label, text = [*line.split(None, 1), ""][:2]
            names = [label]
        elif marks := _MARKED.match(line := line.strip()):
            names, text = [one.removeprefix(_MARK) for one in marks[0].split()], line[marks.end() :]
        else:
            raise line_error(path, number, f"there is no {_MARK}; start each line with one.")
        if not text.strip():
            raise line_error(path, number, "no text follows the label; write a label, then a text.")
        records.append(LabelledText(text=text.strip(), label=names if names[1:] else names[0]))
    if not is_marked and not _are_classes([record["label"] for record in records]):
        raise InputError(
            f"Many lines of {path} start with words of their own, so those are no labels; "
            f"start each line with its label, with {_MARK} if it is rare, or name a table .csv."
        )
    return records
