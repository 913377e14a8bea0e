"""Corpus readers for `spacy train` and the commands, which take files as they come."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus, Example
from spacy.util import registry

from .splitting import make_doc, word_spans_of

if TYPE_CHECKING:
    from hf_models.models.base import Task

Reader = Callable[[Language], Iterator[Example]]


@registry.readers("nnlp.Corpus.v1")
def corpus(path: Path | None) -> Reader:
    """One example a sentence, with gold tokens, from CoNLL-U or from `.spacy` files."""
    path = required_path(path)
    return Corpus(path, gold_preproc=True) if holds_docs(path) else partial(_read_treebank, path)


@registry.readers("nnlp.EntityCorpus.v1")
def entity_corpus(path: Path | None) -> Reader:
    """One example a sentence, with gold tokens, from any file that `nnlp train ner` reads."""
    file = required_path(path)

    @lru_cache(maxsize=1)  # spaCy asks again for each evaluation.
    def sentences(nlp: Language) -> list[Any]:
        from hf_models import NerTask
        from hf_models.corpora.entity_records import in_pieces

        from .components.entity_docs import doc_to_sentences

        records = read_records(NerTask, doc_to_sentences, nlp, [file])
        return [piece for record in records for piece in in_pieces(record)]

    def read(nlp: Language) -> Iterator[Example]:
        from .components.entity_docs import sentence_to_doc

        for sentence in sentences(nlp):
            yield Example(Doc(nlp.vocab, sentence["words"]), sentence_to_doc(nlp.vocab, sentence))

    return read


def read_records(
    task_class: "type[Task]",
    records: Callable[[Doc], list[Any]],
    nlp: Language,
    paths: Iterable[Path],
) -> list[Any]:
    """`records` takes them from a Doc. Text that is not yet in words is split as `nlp` splits."""
    found: list[Any] = []
    for path in paths:
        if holds_docs(path):
            found += [record for doc in read_docs(path, nlp) for record in records(doc)]
        else:
            found += task_class.read(path, word_spans=word_spans_of(nlp))
    return found


def example_of(nlp: Language, text: str) -> Example:
    """With a reference Doc of its own, for the caller to annotate."""
    return Example(make_doc(nlp, text), make_doc(nlp, text))


def changed_at(path: Path) -> int:
    """Part of the key under which a file's content is remembered."""
    return path.stat().st_mtime_ns if path.exists() else 0


def required_path(path: Path | None) -> Path:
    if path is None:
        raise ValueError("A corpus has no path; pass --paths.train FILE and --paths.dev FILE.")
    return Path(path)


def holds_docs(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".spacy"


def is_labelled(path: Path) -> bool:
    """Whether its name is that of a corpus for the tagger or the entity recogniser."""
    from hf_models.corpora.iob import IOB_SUFFIXES
    from hf_models.corpora.json_lines import JSON_SUFFIXES
    from hf_models.corpora.text import format_suffix

    if path.is_dir():
        return any(path.rglob("*.spacy"))
    return format_suffix(path) in (".spacy", ".conllu", *IOB_SUFFIXES, *JSON_SUFFIXES)


def docs_in(file: Path, nlp: Language) -> Iterator[Doc]:
    from hf_models.errors import InputError

    try:
        yield from DocBin().from_disk(file).get_docs(nlp.vocab)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError(f"{file} is no DocBin; write it with `spacy convert`.") from None


def read_docs(path: Path, nlp: Language) -> list[Doc]:
    from hf_models.errors import InputError

    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    docs = [doc for file in files for doc in docs_in(file, nlp)]
    if not any(docs):
        raise InputError(f"{path} has no Docs with words; name a corpus file.")
    return docs


def _read_treebank(path: Path, nlp: Language) -> Iterator[Example]:
    from hf_models import read_conllu

    from .components.tagged_docs import sentence_to_doc

    for sentence in read_conllu(path):
        yield Example(Doc(nlp.vocab, sentence["words"]), sentence_to_doc(nlp.vocab, sentence))
