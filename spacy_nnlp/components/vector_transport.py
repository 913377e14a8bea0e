"""Bringing `doc.vector` and `span.vector` back from the workers of `nlp.pipe(n_process=...)`.

spaCy sends a Doc back as bytes, which hold neither its vector nor its hooks, and it gives a
component no turn in the parent process. So the one method that crosses processes is wrapped. It
acts as before for a pipeline without our component.
"""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

_KEY = "nnlp.vector"


class SetsVectors:
    """A component whose vectors are brought back."""

    def attach(self, doc: Doc, vector: np.ndarray) -> None:
        raise NotImplementedError


def _pack(docs: Iterable[Doc]) -> Iterator[Doc]:
    for doc in docs:
        if isinstance(getattr(doc.user_span_hooks.get("vector"), "__self__", None), SetsVectors):
            doc.user_data[_KEY] = doc.vector
            del doc.user_span_hooks["vector"]
        yield doc


def _carrying_vectors(run_in_processes: Any) -> Any:
    @functools.wraps(run_in_processes)
    def run(nlp: Language, texts: Any, pipes: Any, *args: Any, **kwargs: Any) -> Iterator[Doc]:
        ours: list[Any] = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SetsVectors)]
        for doc in run_in_processes(
            nlp, texts, [*pipes, _pack] if ours else pipes, *args, **kwargs
        ):
            if ours and _KEY in doc.user_data:
                ours[-1].attach(doc, np.array(doc.user_data.pop(_KEY)))
            yield doc

    return run


Language._multiprocessing_pipe = _carrying_vectors(Language._multiprocessing_pipe)  # type: ignore[method-assign]
