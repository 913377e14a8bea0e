"""Classes, answers and choices."""

from collections.abc import Iterator
from typing import Any

from hf_models.corpora.choices import read_choices
from hf_models.corpora.json_lines import JSON_SUFFIXES
from hf_models.corpora.json_output import to_json
from hf_models.corpora.labelled_texts import read_labelled_texts
from hf_models.corpora.questions import read_questions
from hf_models.corpora.tables import TABLE_SUFFIXES
from hf_models.corpora.text import format_suffix, line_error

from ..sources import read_sources
from .request import Request

Printed = tuple[dict[str, Any], list[str]]
"""The fields of a line of JSON, and the cells of a line of text."""


def print_heads(request: Request, pipe: Any) -> Iterator[str]:
    read, describe = _HEADS[pipe.factory_name]
    for batch in request.batches(read(pipe, request.file), _length):
        for record, found in zip(batch, pipe.task.predict(batch), strict=True):
            fields, cells = describe(pipe, record, found)
            if request.as_json:
                yield to_json(fields) + "\n"
            else:
                yield "\t".join(" ".join(cell.split()) for cell in cells) + "\n"


def _length(record: Any) -> int:
    return sum(len(value) for value in record.values() if isinstance(value, str))


def _read_texts(pipe: Any, file: str) -> Iterator[Any]:
    if format_suffix(file) in (*JSON_SUFFIXES, *TABLE_SUFFIXES):
        yield from read_labelled_texts(file, needs_labels=False)
        return
    reads_pairs = getattr(pipe.task.model.config, "reads_pairs", False)
    for number, source in enumerate(read_sources(file), start=1):
        if not reads_pairs:
            yield {"text": source.text}
        elif source.text.count("\t") == 1 or not source.text.strip():
            yield dict(zip(("text", "text_pair"), source.text.partition("\t")[::2], strict=True))
        else:
            raise line_error(file, number, "this model classifies pairs; put one tab between them.")


def _classes(pipe: Any, record: Any, cats: Any) -> Printed:
    classes = pipe.task.classes
    names = classes.chosen(cats)
    fields = {**record, "label": names if classes.is_multiple else names[0], "cats": cats}
    return fields, [",".join(names), ",".join(f"{cats[n]:.3f}" for n in names), *record.values()]


def _answer(pipe: Any, record: Any, found: Any) -> Printed:
    asked = {name: value for name, value in record.items() if name != "context"}
    return {**asked, **found}, [found["answer"], f"{found['score']:.3f}", record["question"]]


def _choice(pipe: Any, record: Any, found: Any) -> Printed:
    return {**record, **found}, [str(found["label"]), f"{found['score']:.3f}", found["choice"]]


_HEADS: dict[str, Any] = {
    "nnlp_textcat": (_read_texts, _classes),
    "nnlp_qa": (lambda _, file: read_questions(file, needs_answers=False), _answer),
    "choice": (lambda _, file: read_choices(file, needs_labels=False), _choice),
}
