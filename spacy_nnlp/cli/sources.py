"""What `nnlp apply` reads."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from hf_models.corpora.conllu import read_blocks
from hf_models.corpora.iob import IOB_SUFFIXES, read_iob
from hf_models.corpora.json_lines import JSON_SUFFIXES
from hf_models.corpora.json_output import to_json
from hf_models.corpora.json_texts import other_fields, read_texts
from hf_models.corpora.text import format_suffix, read_lines

from ..splitting import make_doc


class Source(NamedTuple):
    """A line of text, or a corpus's sentence, whose words are taken as they are."""

    text: str
    words: list[str] | None = None
    treebank_lines: list[str] | None = None
    fields: Mapping[str, Any] = MappingProxyType({})
    """The others of its line of JSON."""

    def json_line(self, found: Mapping[str, Any]) -> str:
        return to_json({**self.fields, "text": self.text, **found}) + "\n"

    def to_doc(self, nlp: Language) -> Doc:
        return make_doc(nlp, self.text) if self.words is None else Doc(nlp.vocab, self.words)


def read_sources(path: str, newline: str | None = None) -> Iterator[Source]:
    suffix = format_suffix(path)
    if suffix == ".conllu":
        return (_from_words(block.sentence["words"], block.lines) for block in read_blocks(path))
    if suffix in IOB_SUFFIXES:
        return (_from_words(sentence["words"]) for sentence in read_iob(path, needs_tags=False))
    if suffix in JSON_SUFFIXES:
        return (Source(r["text"], fields=other_fields(r)) for _, r in read_texts(path))
    # Files that were joined leave their byte-order marks at the starts of lines.
    return (Source(line.lstrip("\ufeff")) for _, line in read_lines(path, newline))


def _from_words(words: list[str], lines: list[str] | None = None) -> Source:
    return Source(" ".join(words), words, lines)
