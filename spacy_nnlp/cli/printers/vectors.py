"""A vector for each text, or an encoder's for each word."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hf_models.corpora.json_output import between_tabs, to_json

from ..sources import Source
from .request import Request

# A document's numbers are many megabytes of text.
_ROWS_AT_ONCE = 16


def print_text_vectors(request: Request, pipe: Any) -> Iterator[str]:
    nlp, needs_docs = request.nlp, request.needs_docs(pipe)
    for batch in request.sources():
        if needs_docs:
            table = np.array([doc.vector for doc in nlp.pipe(one.to_doc(nlp) for one in batch)])
        else:
            table = pipe.task.embed([one.words or one.text for one in batch], pipe.cfg["pooling"])
        if request.as_json:
            yield from (s.json_line({"vector": row}) for s, row in zip(batch, table, strict=True))
        else:
            yield from (f"{between_tabs(row)}\n" for row in table)


def print_word_vectors(request: Request, pipe: Any) -> Iterator[str]:
    nlp = request.nlp
    for batch in request.sources():
        for source, doc in zip(batch, nlp.pipe(one.to_doc(nlp) for one in batch), strict=True):
            words = [token.text for token in doc if not token.is_space]
            table = doc.tensor[doc.to_array("IS_SPACE") == 0]
            yield from _as_json(source, words, table) if request.as_json else _as_text(words, table)


def _as_json(source: Source, words: list[str], table: np.ndarray) -> Iterator[str]:
    yield source.json_line({"tokens": words}).removesuffix("}\n") + ',"tensor":['
    for start in range(0, len(table), _ROWS_AT_ONCE):
        yield "," * bool(start) + to_json(table[start : start + _ROWS_AT_ONCE])[1:-1]
    yield "]}\n"


def _as_text(words: list[str], table: np.ndarray) -> Iterator[str]:
    yield from map("{}\t{}\n".format, words, map(between_tabs, table))
    yield "\n"
