"""Streamed text for `spacy train` and the commands, and the pairs that score vectors."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry, resolve_dot_names

from .corpus import Reader, changed_at, docs_in, example_of, required_path
from .splitting import make_doc, splitting_rules, word_spans_of

if TYPE_CHECKING:
    from hf_models import SpooledCorpus
    from hf_models.corpora.plain import Part

PAIR_SCORE = "nnlp.pair_score"
"""The key of a pair's score in the `user_data` of its two Docs."""


def words_of(text: Doc | Span) -> list[str]:
    return [token.text for token in text if not token.is_space]


def sentences_of(doc: Doc) -> list[list[str]]:
    """A sentence ends where the Doc says so, and at each line break."""
    from hf_models.models.language.task import LINE_BREAK

    sentences: list[list[str]] = [[]]
    for token in doc:
        text, is_space = token.text, token.is_space
        if token.is_sent_start or (is_space and LINE_BREAK.search(text)):
            sentences.append([])
        if not is_space:
            sentences[-1].append(text)
    return list(filter(None, sentences))


def read_parts(nlp: Language, paths: Iterable[Path]) -> "Iterator[Part]":
    from hf_models.corpora.plain import Part, corpus_files, read_plain

    for path in corpus_files(paths):
        if Path(path).suffix.lower() == ".spacy":
            yield from (Part(words_of(doc)) for doc in docs_in(Path(path), nlp))
        else:
            yield from read_plain(path)


def spool(nlp: Language, paths: Iterable[Path]) -> "SpooledCorpus":
    """The files' texts, split as `nlp` splits."""
    from hf_models.models.spool import SpooledCorpus, split_parts

    parts, rules = read_parts(nlp, paths), splitting_rules(nlp.tokenizer)
    return SpooledCorpus(split_parts(parts, word_spans_of(nlp)) if rules is None else parts, rules)


def read_whole_texts(nlp: Language, paths: Iterable[Path]) -> Iterator[str]:
    """For a model that takes text unsplit. A very long line comes in stretches."""
    for content, _ in read_parts(nlp, paths):
        if text := (content if isinstance(content, str) else " ".join(content)).strip():
            yield text


def whole_corpus(
    get_examples: Callable[[], Iterable[Example]], nlp: Language | None
) -> Iterable[Example]:
    """Of a streamed corpus spaCy shows only a sample, and a vocabulary needs the whole."""
    if not nlp or nlp.config["training"].get("max_epochs") != -1:
        return get_examples()
    config = nlp.config.interpolate()
    reader: Reader = resolve_dot_names(config, [config["training"]["train_corpus"]])[0]
    return reader(nlp)


@registry.readers("nnlp.TextCorpus.v1")
def text_corpus(path: Path | None) -> Reader:
    """One example a text, from any file or folder that `nnlp train word2vec` reads."""
    source = required_path(path)

    def read(nlp: Language) -> Iterator[Example]:
        for text, _ in read_parts(nlp, [source]):
            doc = make_doc(nlp, text.strip()) if isinstance(text, str) else Doc(nlp.vocab, text)
            if len(doc):
                yield Example(doc, doc)

    return read


@registry.readers("nnlp.SimilarityCorpus.v1")
def similarity_corpus(path: Path | None) -> Reader:
    """Two examples for each scored pair of words or sentences. With no path, there are none."""

    def read(nlp: Language) -> Iterator[Example]:
        from hf_models.corpora.similarity import Pairs, read_benchmark
        from hf_models.errors import InputError

        pairs = read_benchmark(path) if path else Pairs([], [], [])
        if not isinstance(pairs, Pairs):
            raise InputError(f"{path} holds analogies; score those with `nnlp evaluate`.")
        for *texts, score in zip(*pairs, strict=True):
            for text in texts:
                example = example_of(nlp, text)
                example.reference.user_data[PAIR_SCORE] = score
                yield example

    return read


@registry.misc("nnlp.TextSteps.v1")
def text_steps(path: Path | None, batch_words: int, epochs: int = 0, tenth: bool = False) -> int:
    """The steps that about `epochs` passes over a streamed corpus take. Zero suits the corpus.

    They are a multiple of ten, so that with a `tenth` of them as `eval_frequency` the last step
    is scored, and can be the best.
    """
    from hf_models.training.vectors import VectorSettings

    source = required_path(path)
    words = _count_words(source, changed_at(source))
    steps = VectorSettings(epochs=epochs).epochs_for(words) * words / batch_words
    return in_tenths(steps, tenth)


def in_tenths(steps: float, tenth: bool) -> int:
    """Rounded up to a multiple of ten, or else a tenth of that."""
    return math.ceil(steps / 10) * (1 if tenth else 10)


@lru_cache(maxsize=1)  # spaCy resolves its config several times.
def _count_words(path: Path, changed: int) -> int:
    from hf_models import SpooledCorpus

    return max(SpooledCorpus(read_parts(Language(), [path])).words, 1)
