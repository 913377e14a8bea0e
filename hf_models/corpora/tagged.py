"""The record for a sentence with tags."""

from collections.abc import Iterator
from typing import Literal, NotRequired, TypedDict

Column = Literal["upos", "xpos", "feats"]
COLUMNS: tuple[Column, ...] = ("upos", "xpos", "feats")
NO_FEATURES = "_"

CONTENT_UPOS = frozenset({"ADJ", "ADV", "INTJ", "NOUN", "NUM", "PROPN", "VERB"})
UPOS = CONTENT_UPOS | {
    *("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ", "SYM", "X"),
    "CONJ",  # CCONJ's name in the first version of Universal Dependencies.
}


class Contraction(TypedDict):
    """One token of the text, such as French `du`, that stands for words[start:end]."""

    start: int
    end: int
    form: str


class TaggedSentence(TypedDict):
    """A value for each word in each column. None is unknown; FEATS "_" is "no features"."""

    words: list[str]
    upos: NotRequired[list[str | None]]
    xpos: NotRequired[list[str | None]]
    feats: NotRequired[list[str | None]]
    contractions: NotRequired[list[Contraction]]


def tags_of(
    sentence: TaggedSentence, columns: tuple[Column, ...] = COLUMNS
) -> Iterator[tuple[str | None, ...]]:
    """Each word's values in `columns`."""
    unknown = [None] * len(sentence["words"])
    values = [sentence.get(column) or unknown for column in columns]
    if any(len(column) != len(unknown) for column in values):
        raise ValueError(f"Each column needs one value for each word of {sentence['words'][:8]}.")
    return zip(*values, strict=True)
