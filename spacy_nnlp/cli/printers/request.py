"""What a printer is asked for."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language

from hf_models.corpora.text import STANDARD_INPUT

from ..pipelines import splits_alike
from ..sources import Source, read_sources
from ..streaming import ready_batches

T = TypeVar("T")


class Request(NamedTuple):
    nlp: Language
    pipes: list[Any]
    """Our components."""
    file: str
    output_format: str
    n_best: int

    @property
    def as_json(self) -> bool:
        return self.output_format == "jsonl"

    def needs_docs(self, pipe: Any) -> bool:
        """Making Docs takes longer than the quickest models do."""
        return len(self.nlp.pipeline) > 1 or not splits_alike(self.nlp, pipe)

    def sources(self, newline: str | None = None) -> Iterator[list[Source]]:
        return self.batches(read_sources(self.file, newline), lambda source: len(source.text))

    def batches(self, items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
        """What was printed for one is sent before the next is waited for."""
        may_pause = not Path(self.file).is_file() or self.file == STANDARD_INPUT
        for batch in ready_batches(items, self.nlp.batch_size, length, may_pause):
            yield batch
            sys.stdout.flush()
