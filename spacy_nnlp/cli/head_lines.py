"""What `nnlp apply` prints for classes, answers, choices and an encoder's vectors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from hf_models.corpora.choices import read_choices
from hf_models.corpora.json_lines import JSON_SUFFIXES
from hf_models.corpora.labelled_texts import read_labelled_texts
from hf_models.corpora.questions import read_questions
from hf_models.corpora.tables import TABLE_SUFFIXES
from hf_models.corpora.text import format_suffix, line_error, to_json

from ..components.choice import ChoicePipe
from ..components.encoder import EncoderPipe
from ..components.qa import QaPipe
from ..components.textcat import TextcatPipe
from .output_formats import numbers
from .sources import read_sources
from .streaming import ready_batches


class Printer(NamedTuple):
    read: Callable[[Any, str], Iterable[Any]]
    lines: Callable[[Language, Any, Sequence[Any], bool], Iterator[str]]


def head_lines(nlp: Language, pipe: Any, file: str, as_json: bool) -> Iterator[Iterator[str]]:
    """The lines for each batch of the input."""
    read, lines = PRINTERS[type(pipe)]
    return (lines(nlp, pipe, b, as_json) for b in ready_batches(read(pipe, file), nlp.batch_size))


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


def _classes(nlp: Language, pipe: Any, batch: Sequence[Any], as_json: bool) -> Iterator[str]:
    classes = pipe.task.classes
    for record, cats in zip(batch, pipe.task.predict(batch), strict=True):
        names = classes.chosen(cats)
        if as_json:
            label = names if classes.is_multiple else names[0]
            yield to_json({**record, "label": label, "cats": cats}) + "\n"
        else:
            chances = ",".join(f"{cats[name]:.3f}" for name in names)
            yield _row(",".join(names), chances, *record.values())


def _answers(nlp: Language, pipe: Any, batch: Sequence[Any], as_json: bool) -> Iterator[str]:
    for record, found in zip(batch, pipe.task.predict(batch), strict=True):
        asked = {name: value for name, value in record.items() if name != "context"}
        cells = found["answer"], f"{found['score']:.3f}", record["question"]
        yield to_json({**asked, **found}) + "\n" if as_json else _row(*cells)


def _choices(nlp: Language, pipe: Any, batch: Sequence[Any], as_json: bool) -> Iterator[str]:
    for record, found in zip(batch, pipe.task.predict(batch), strict=True):
        cells = str(found["label"]), f"{found['score']:.3f}", found["choice"]
        yield to_json({**record, **found}) + "\n" if as_json else _row(*cells)


def _vectors(nlp: Language, pipe: Any, batch: Sequence[Any], as_json: bool) -> Iterator[str]:
    for source, doc in zip(batch, nlp.pipe(one.to_doc(nlp) for one in batch), strict=True):
        words = [(token.text, doc.tensor[token.i]) for token in doc if not token.is_space]
        if as_json:
            start = to_json({"text": source.text, "tokens": [word for word, _ in words]})[:-1]
            rows = ", ".join(f"[{numbers(vector, ', ')}]" for _, vector in words)
            yield f'{start}, "tensor": [{rows}]}}\n'
        else:
            yield (
                "".join(f"{word}\t" + numbers(vector, "\t") + "\n" for word, vector in words) + "\n"
            )


def _row(*cells: str) -> str:
    return "\t".join(" ".join(cell.split()) for cell in cells) + "\n"


PRINTERS: dict[type, Printer] = {
    TextcatPipe: Printer(_read_texts, _classes),
    QaPipe: Printer(lambda _, file: read_questions(file, needs_answers=False), _answers),
    ChoicePipe: Printer(lambda _, file: read_choices(file, needs_labels=False), _choices),
    EncoderPipe: Printer(lambda _, file: read_sources(file), _vectors),
}
