"""CoNLL-U, the format of Universal Dependencies: https://universaldependencies.org/format.html"""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .tagged import COLUMNS, NO_FEATURES, UPOS, TaggedSentence
from .text import line_error, read_lines

_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_FEATURE = re.compile(r"[^\s=]+=[^\s=]+")


class Block(NamedTuple):
    """A sentence, with the lines that it came from."""

    sentence: TaggedSentence
    lines: list[str]


def read_conllu(*paths: str | Path) -> list[TaggedSentence]:
    """The sentences of all the files, in order. Empty nodes are not words and are left out."""
    sentences: list[TaggedSentence] = []
    for path in paths:
        found = [block.sentence for block in read_blocks(path) if block.sentence["words"]]
        if not found:
            raise InputError(f"{path} has no sentences; give a CoNLL-U file with tagged words.")
        _mark_unlabelled_words(found)
        sentences += found
    return sentences


def read_blocks(path: str | Path) -> Iterator[Block]:
    for is_blank, group in groupby(read_lines(path), key=lambda line: not line[1].strip()):
        if not is_blank:
            lines = list(group)
            yield Block(_parse_sentence(path, lines), [text for _, text in lines])


def with_tags(
    lines: Iterable[str], tags: Sequence[Mapping[str, str]], misc: Sequence[list[str]]
) -> Iterator[str]:
    """A block's lines, with the columns named in each word's tag replaced.

    A word's `misc` items, which mark its entity, replace any such in its last column.
    """
    for line in lines:
        fields = line.split("\t")
        if fields[0].strip().isdecimal():
            tag, items = tags[int(fields[0]) - 1], misc[int(fields[0]) - 1]
            if items:
                old = fields[9].strip().split("|")
                kept = [
                    i
                    for i in old
                    if i not in ("_", "") and not i.startswith(("NE=", "NEConfidence="))
                ]
                fields[9] = "|".join(kept + items)
            fields[3:6] = [
                tag.get(name, old) or "_" for name, old in zip(COLUMNS, fields[3:], strict=False)
            ]
        yield "\t".join(fields)


def _parse_sentence(path: str | Path, lines: list[tuple[int, str]]) -> TaggedSentence:
    sentence = TaggedSentence(words=[], upos=[], xpos=[], feats=[], contractions=[])
    number = 0
    try:
        for number, line in lines:  # noqa: B007 - the error below names the line
            # Files joined with `cat` keep their byte-order marks.
            content = line.lstrip("\ufeff ")
            if not content.startswith("#"):
                _add_line(sentence, _split_fields(content))
        if any(c["end"] > len(sentence["words"]) for c in sentence["contractions"]):
            raise ValueError("the sentence ends inside a multiword token; add its missing words.")
    except ValueError as error:
        raise line_error(path, number, str(error)) from None
    return sentence


def _split_fields(line: str) -> list[str]:
    fields = line.split("\t")
    while len(fields) > len(_FIELDS) and not fields[-1].strip():
        fields.pop()
    if len(fields) != len(_FIELDS):
        raise ValueError(
            f"expected 10 tab-separated columns but found {len(fields)} in {line[:40]!r}; "
            "separate the columns with tabs, write _ in empty ones, and start comments with #."
        )
    return [field.strip() for field in fields[:6]]


def _add_line(sentence: TaggedSentence, fields: list[str]) -> None:
    identifier, form, _, upos, xpos, feats = fields
    position = len(sentence["words"])
    if not form:
        raise ValueError("the FORM column is empty; fill in the word.")
    if identifier == str(position + 1):
        sentence["words"].append(sys.intern(form))
        sentence["upos"].append(_parse_upos(upos))
        sentence["xpos"].append(None if xpos in ("_", "") else sys.intern(xpos))
        sentence["feats"].append(_parse_feats(feats))
    elif (span := _RANGE.fullmatch(identifier)) and position + 1 == int(span[1]) < int(span[2]):
        if any(earlier["end"] > position for earlier in sentence["contractions"][-1:]):
            raise ValueError(f"the range {identifier} overlaps the one before; correct it.")
        sentence["contractions"].append({"start": position, "end": int(span[2]), "form": form})
    elif not _EMPTY_NODE.fullmatch(identifier):
        raise ValueError(
            f"expected word number {position + 1} but found {identifier[:40]!r}; "
            "number each sentence's words from 1, with a blank line between sentences."
        )


@lru_cache(maxsize=256)
def _parse_upos(value: str) -> str | None:
    if value in ("_", ""):
        return None
    if value.upper() not in UPOS:
        raise ValueError(
            f"{value[:40]!r} is not a universal part of speech; "
            "put tags of your own in the fifth column, XPOS, and _ in the fourth."
        )
    return value.upper()


@lru_cache(maxsize=16384)
def _parse_feats(value: str) -> str:
    """Features in one order, so that a tag has one spelling. Other schemes stay as they are."""
    if "=" not in value:
        return value or NO_FEATURES
    features = [feature.strip() for feature in value.split("|")]
    names = {feature.partition("=")[0] for feature in features}
    if len(names) < len(features) or not all(map(_FEATURE.fullmatch, features)):
        raise ValueError(
            f"cannot read the features {value[:80]!r}; "
            "write each name once, as in Case=Acc,Nom|Number=Sing."
        )
    return canonical_feats(features)


def canonical_feats(features: Iterable[str]) -> str:
    pairs = (feature.partition("=") for feature in features)
    ordered = (f"{name}={','.join(sorted(values.split(',')))}" for name, _, values in pairs)
    return "|".join(sorted(ordered, key=str.lower))


def _mark_unlabelled_words(sentences: list[TaggedSentence]) -> None:
    """FEATS `_` is unknown on a word with no part of speech, unless the file has only features."""
    has_pos = any(any(s["upos"]) or any(s["xpos"]) for s in sentences)
    has_features = any(feats != NO_FEATURES for s in sentences for feats in s["feats"])
    for s in sentences:
        s["feats"] = [
            feats
            if feats != NO_FEATURES or upos or xpos or (has_features and not has_pos)
            else None
            for upos, xpos, feats in zip(s["upos"], s["xpos"], s["feats"], strict=True)
        ]
