"""What `nnlp apply` reads and prints for a tagger."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from hf_models.corpora import COLUMNS
from hf_models.corpora.conllu import Block, read_blocks, with_tags
from hf_models.corpora.text import format_suffix, read_lines

Words = list[dict[str, Any]]


class Source(NamedTuple):
    """A line of text, or a treebank's sentence, whose words are taken as they are."""

    content: str | Block

    def to_doc(self, nlp: Language) -> Doc:
        if isinstance(self.content, str):
            # `make_doc` has a limit on length that suits parsers; the reader has its own.
            return nlp.tokenizer(self.content)
        return Doc(nlp.vocab, self.content.sentence["words"])


def read_inputs(path: str) -> Iterator[Source]:
    if format_suffix(path) == ".conllu":
        return map(Source, read_blocks(path))
    return (Source(line) for _, line in read_lines(path))


def _as_text(source: Source, doc: Doc, words: Words) -> str:
    fields = ("word", *COLUMNS)
    return "".join("\t".join([w[f] for f in fields if f in w]) + "\n" for w in words) + "\n"


def _as_json(source: Source, doc: Doc, words: Words) -> str:
    text = source.content if isinstance(source.content, str) else doc.text.rstrip()
    return json.dumps({"text": text, "words": words}, ensure_ascii=False) + "\n"


def _as_conllu(source: Source, doc: Doc, words: Words) -> str:
    if not isinstance(source.content, str):
        return "\n".join(with_tags(source.content.lines, words)) + "\n\n"
    if not words:
        return ""  # CoNLL-U has no empty sentences.
    lines = ["# text = " + " ".join(source.content.split())]
    starts = {word["start"] for word in words}
    for number, word in enumerate(words, start=1):
        tags = "\t".join([word.get(column) or "_" for column in COLUMNS])
        misc = "SpaceAfter=No" if word["end"] in starts else "_"
        lines.append(f"{number}\t{word['word']}\t_\t{tags}\t_\t_\t_\t{misc}")
    return "\n".join(lines) + "\n\n"


FORMATS: dict[str, Callable[[Source, Doc, Words], str]] = {
    "text": _as_text,
    "jsonl": _as_json,
    "conllu": _as_conllu,
}
