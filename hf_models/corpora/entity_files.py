"""Choosing the reader for a file of entities."""

from pathlib import Path

from ..errors import InputError
from .entity_records import EntitySentence
from .iob import read_iob
from .json_lines import JSON_SUFFIXES
from .offsets import read_offsets
from .text import WordSpans, format_suffix


def read_entities(*paths: str | Path, word_spans: WordSpans) -> list[EntitySentence]:
    """The sentences of all the files, in order. `word_spans` splits the texts of JSONL files."""
    sentences: list[EntitySentence] = []
    for path in paths:
        is_json = format_suffix(path) in JSON_SUFFIXES
        found = read_offsets(path, word_spans) if is_json else read_iob(path)
        if not found:
            raise InputError(f"{path} has no sentences; give a file with words and entities.")
        sentences += found
    return sentences
