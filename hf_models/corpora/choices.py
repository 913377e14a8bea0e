"""Multiple-choice questions, from SWAG-style tables or from JSON lines."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mode
from string import ascii_lowercase
from typing import Any, NotRequired, TypedDict

from ..errors import InputError
from .json_lines import JSON_SUFFIXES, checked_text, fields_of, first_of, read_json_records
from .named_rows import find_header, parse_rows
from .tables import Row, read_table
from .text import STANDARD_INPUT, format_suffix

_PROMPT_NAMES = "prompt", "startphrase", "question", "ctx", "context", "text", "sent1", "premise"
_PASSAGE_NAMES = "article", "passage", "context", "premise"
_CHOICES_NAMES = "choices", "endings", "options"
_LABEL_NAMES = "label", "answer", "answerkey", "correct"
_CHOICE_NAME = re.compile(r"(?:ending|choice|option|answer)(?:\d+|[a-z])|[a-h]")
_EXAMPLE = '{"prompt": "She was thirsty, so", "choices": ["she drank.", "she sang."], "label": 0}'


class MultipleChoice(TypedDict):
    prompt: str
    choices: list[str]
    label: NotRequired[int]
    """The right choice's place, from 0."""


def read_choices(path: str | Path, needs_labels: bool = True) -> Iterator[MultipleChoice]:
    parse = partial(parse_choice, needs_labels=needs_labels)
    if path == STANDARD_INPUT or format_suffix(path) in JSON_SUFFIXES:
        return read_json_records(path, parse, _EXAMPLE)
    rows = read_table(path)
    start, names = find_header(rows, _is_header)
    return parse_rows(path, rows[start:], names or _guess_names(path, rows, needs_labels), parse)


def _is_header(names: list[str]) -> bool:
    return any(name in names for name in _PROMPT_NAMES) and any(map(_CHOICE_NAME.fullmatch, names))


def _guess_names(path: str | Path, rows: list[Row], needs_labels: bool) -> list[str]:
    """With no header: a one-word category if there is one, the prompt, the choices, the answer."""
    if not rows:
        return []
    width = mode(len(cells) for _, cells in rows)
    whole = [cells for _, cells in rows if len(cells) == width]
    firsts = [cells[0] for cells in whole]
    is_few = len({*firsts}) <= len(firsts) / 2 or max(map(len, firsts)) < 3
    has_category = is_few and all(len(first.split()) < 2 for first in firsts)
    has_label = needs_labels or all(len(cells[-1]) == 1 for cells in whole)
    choices = width - has_category - has_label - 1
    if choices < 2 or len(whole) < len(rows) / 2:
        raise InputError(
            f"Cannot tell the columns of {path} apart; "
            "name them in a header: prompt, ending0, ending1 and so on, and label."
        )
    endings = [f"ending{i}" for i in range(choices)]
    return [*["category"] * has_category, "prompt", *endings, *["label"] * has_label]


def parse_choice(value: Any, needs_labels: bool = False) -> MultipleChoice:
    fields = fields_of(value)
    prompt = checked_text(first_of(fields, _PROMPT_NAMES), "prompt", _EXAMPLE)
    if prompt is fields.get("sent1") and isinstance(fields.get("sent2"), str):
        prompt += f" {fields['sent2']}"
    passages = [fields.get(name) for name in _PASSAGE_NAMES]
    prompt = " ".join([*(p for p in passages if p and isinstance(p, str) and p != prompt), prompt])
    choices = first_of(fields, _CHOICES_NAMES)
    if choices is None:
        names = sorted(filter(_CHOICE_NAME.fullmatch, fields), key=lambda name: (len(name), name))
        choices = [fields[name] for name in names]
        while choices and not choices[-1]:
            choices.pop()
    if not isinstance(choices, list | tuple) or len(choices) < 2:
        raise ValueError(f"there are not two choices; write each question as {_EXAMPLE}.")
    texts = [checked_text(choice, "choices", _EXAMPLE) for choice in choices]
    record = MultipleChoice(prompt=prompt, choices=texts)
    if needs_labels:
        record["label"] = _place(first_of(fields, _LABEL_NAMES), len(texts))
    return record


def _place(label: Any, count: int) -> int:
    names = [*map(str, range(count)), *ascii_lowercase[:count]]
    if (name := str(label).strip().lower().removesuffix(".0")) not in names:
        raise ValueError(
            f"the answer {label!r:.40} names no choice; count from 0 to {count - 1}, or from A."
        )
    return names.index(name) % count
