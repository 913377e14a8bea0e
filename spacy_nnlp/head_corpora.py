"""Labelled texts and questions for `spacy train`."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from .corpus import Reader, changed_at, example_of, read_records, required_path
from .text_corpus import in_tenths


@registry.readers("nnlp.TextcatCorpus.v1")
def textcat_corpus(path: Path | None) -> Reader:
    """One example a text, from whatever `nnlp train textcat` reads."""
    file = required_path(path)

    def read(nlp: Language) -> Iterator[Example]:
        from .components.textcat import TEXT_PAIR

        records = _records("textcat", file, changed_at(file))
        labels = [r["label"] if isinstance(r["label"], list) else [r["label"]] for r in records]
        zeros = dict.fromkeys((name for names in labels for name in names), 0.0)
        for record, names in zip(records, labels, strict=True):
            example = example_of(nlp, record["text"])
            example.reference.cats = zeros | dict.fromkeys(names, 1.0)
            if "text_pair" in record:
                for doc in (example.predicted, example.reference):
                    doc.user_data[TEXT_PAIR] = record["text_pair"]
            yield example

    return read


@registry.readers("nnlp.QaCorpus.v1")
def qa_corpus(path: Path | None) -> Reader:
    """One example a question, from whatever `nnlp train qa` reads."""
    file = required_path(path)

    def read(nlp: Language) -> Iterator[Example]:
        from .components.qa import QUESTIONS

        for record in _records("qa", file, changed_at(file)):
            example = example_of(nlp, record["context"])
            example.reference.user_data[QUESTIONS] = [
                {name: value for name, value in record.items() if name != "context"}
            ]
            yield example

    return read


@registry.misc("nnlp.RecordSteps.v1")
def record_steps(kind: str, path: Path | None, epochs: int, size: int, tenth: bool = False) -> int:
    """The steps that `epochs` passes take in batches of `size` records; as `nnlp.TextSteps.v1`."""
    file = required_path(path)
    count = len(_records(kind, file, changed_at(file)))
    return in_tenths(epochs * math.ceil(count / size), tenth)


@lru_cache(maxsize=2)  # spaCy asks again for each evaluation.
def _records(kind: str, path: Path, changed: int) -> list[Any]:
    from hf_models.models.kinds import KINDS

    from .components.qa import QaPipe
    from .components.textcat import TextcatPipe

    pipe_class: Any = {"qa": QaPipe, "textcat": TextcatPipe}[kind]
    return read_records(KINDS[kind].task, pipe_class.records, Language(), [path])
