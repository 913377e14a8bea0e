"""Questions on a context, from SQuAD's JSON or from JSON lines."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from .json_lines import checked_text, fields_of, read_json_records

_EXAMPLE = '{"question": "Who?", "context": "Ann left.", "answers": ["Ann"]}'


class Question(TypedDict):
    question: str
    context: str
    id: NotRequired[Any]
    answers: NotRequired[list[str]]
    """All that count as right. There are none if the context has no answer."""
    start: NotRequired[int]
    """Of the first answer, in the context."""


def read_questions(path: str | Path, needs_answers: bool = True) -> Iterator[Question]:
    return read_json_records(path, partial(_parse, needs_answers), _EXAMPLE, _flattened)


def _flattened(value: Any) -> Iterator[Any]:
    fields = fields_of(value)
    inner = value if isinstance(value, list) else fields.get("data", fields.get("paragraphs"))
    if isinstance(inner, list):
        for one in inner:
            yield from _flattened(one)
    elif isinstance(fields.get("qas"), list):
        yield from ({"context": fields.get("context"), **fields_of(qa)} for qa in fields["qas"])
    else:
        yield value


def _parse(needs_answers: bool, value: Any) -> Question:
    fields = fields_of(value)
    question, context = (checked_text(fields.get(n), n, _EXAMPLE) for n in ("question", "context"))
    record = Question(question=question, context=context)
    if "id" in fields:
        record["id"] = fields["id"]
    if needs_answers:
        answers = [] if fields.get("isimpossible") is True else _answers(fields)
        record["answers"] = [text for text, _ in answers]
        if answers:
            record["start"] = locate(context, *answers[0])
    return record


def _answers(fields: dict[str, Any]) -> list[tuple[str, Any]]:
    given = fields.get("answers", fields.get("answer"))
    if isinstance((columns := fields_of(given)).get("text"), list):  # As datasets writes them.
        starts = columns.get("answerstart")
        starts = starts if isinstance(starts, list) and starts else [None]
        given = [{"text": text, "answerstart": starts[0]} for text in columns["text"]]
    answers = [
        fields_of(one) or {**fields, "text": one}
        for one in (given if isinstance(given, list) else [given])
    ]
    found = [
        (checked_text(a.get("text"), "answers", _EXAMPLE), a.get("answerstart")) for a in answers
    ]
    return [(text.strip(), start) for text, start in found if text.strip()]


def locate(context: str, answer: str, start: Any = None) -> int:
    """The answer's place nearest to `start`, which tools count differently; else as whole words."""
    if not isinstance(start, int) and (
        whole := re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", context)
    ):
        return whole.start()
    near = max(start, 0) if isinstance(start, int) else 0
    places = context.find(answer, near), context.rfind(answer, 0, near + len(answer))
    if max(places) < 0:
        raise ValueError(f"the answer {answer[:40]!r} is not in the context; copy it from there.")
    return min((place for place in places if place >= 0), key=lambda place: abs(place - near))
