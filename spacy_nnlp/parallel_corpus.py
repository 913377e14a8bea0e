"""Parallel text for `spacy train` and the commands. A target travels in `doc._.translation`."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .components.extensions import extension_key
from .corpus import Reader, changed_at, example_of, holds_docs, read_docs, required_path
from .text_corpus import in_tenths

if TYPE_CHECKING:
    from hf_models.corpora.parallel import Pair

_TARGET = extension_key("translation")


def reference_pairs(doc: Doc) -> "list[Pair]":
    target = doc.user_data.get(_TARGET)
    return [] if target is None else [{"source": doc.text, "target": target}]


def read_pairs(nlp: Language, path: Path, target: Path | None) -> "list[Pair]":
    from hf_models.corpora.parallel import read_parallel
    from hf_models.errors import InputError

    if target or not holds_docs(path):
        return read_parallel(path, target, nlp.lang)
    if pairs := [pair for doc in read_docs(path, nlp) for pair in reference_pairs(doc)]:
        return pairs
    raise InputError(f"No Doc in {path} has `_.translation`; save them with store_user_data=True.")


@registry.readers("nnlp.ParallelCorpus.v1")
def parallel_corpus(path: Path | None, target: Path | None = None) -> Reader:
    """One example a pair, from whatever `nnlp train translator` reads."""
    source = required_path(path)
    pairs = lru_cache(maxsize=1)(read_pairs)  # spaCy asks again for each evaluation.

    def read(nlp: Language) -> Iterator[Example]:
        for pair in pairs(nlp, source, target):
            example = example_of(nlp, pair["source"])
            example.reference.user_data[_TARGET] = pair["target"]
            yield example

    return read


@registry.misc("nnlp.ParallelSteps.v1")
def parallel_steps(
    path: Path | None, target: Path | None, lang: str, epochs: int, pairs: int, tenth: bool = False
) -> int:
    """The steps that `epochs` passes take with so many pairs in a batch; as `nnlp.TextSteps.v1`."""
    source = required_path(path)
    count = _count_pairs(source, target, lang, changed_at(source))
    return in_tenths(epochs * math.ceil(count / pairs), tenth)


@lru_cache(maxsize=1)  # spaCy resolves its config several times.
def _count_pairs(path: Path, target: Path | None, lang: str, changed: int) -> int:
    nlp = Language()
    nlp.lang = lang
    return len(read_pairs(nlp, path, target))
