"""Unlabelled text, streamed from files and folders."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .conllu import read_blocks
from .iob import IOB_SUFFIXES, read_iob
from .json_lines import JSON_SUFFIXES
from .json_texts import read_texts
from .text import STANDARD_INPUT, format_suffix, read_passages

_PASSAGE_CHARACTERS = 20_000


class Part(NamedTuple):
    """A text, or a stretch of a long one."""

    content: str | list[str]
    """A list holds words that are already split."""
    ends_text: bool = True


def read_plain(path: str | Path) -> Iterator[Part]:
    """A text is a line, a JSON line's "text", or a sentence of a labelled corpus."""
    suffix = format_suffix(path)
    if suffix == ".conllu":
        return (Part(block.sentence["words"]) for block in read_blocks(path))
    if suffix in IOB_SUFFIXES:
        return (Part(sentence["words"]) for sentence in read_iob(path, needs_tags=False))
    if suffix == ".spacy":
        raise InputError(f"{path} holds Docs; read it with `nnlp` or nnlp.TextCorpus.v1.")
    if suffix in JSON_SUFFIXES:
        return (Part(record["text"]) for _, record in read_texts(path))
    # Files that were joined leave their byte-order marks at the starts of lines.
    passages = read_passages(path, _PASSAGE_CHARACTERS)
    return (Part(text.lstrip("\ufeff"), ends_line) for text, ends_line in passages)


def corpus_files(paths: Iterable[str | Path]) -> list[str | Path]:
    """A folder stands for all the files under it that are not hidden, in order of their names."""
    files: list[str | Path] = []
    for path in paths:
        if Path(path).is_dir():
            inside = (found.relative_to(path) for found in sorted(Path(path).rglob("*")))
            shown = [Path(path, name) for name in inside if "/." not in f"/{name.as_posix()}"]
            if not (found := [file for file in shown if file.is_file()]):
                raise InputError(f"The folder {path} has no files; name a corpus.")
            files += found
        elif str(path) == STANDARD_INPUT:
            files.append(STANDARD_INPUT)
        elif Path(path).exists():
            files.append(path)
        else:
            raise InputError(f"Cannot read {path}: there is no such file. Check the path.")
    return files
