"""Plain text as documents, for objectives that need to know which sentence comes next."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from .json_lines import JSON_SUFFIXES
from .plain import read_plain
from .text import format_suffix


def read_documents(paths: Iterable[str | Path]) -> Iterator[str]:
    """A document is the lines up to a blank one, or a JSON line's "text"."""
    for path in paths:
        is_json, parts = format_suffix(path) in JSON_SUFFIXES, list[str]()
        for content, ends_line in read_plain(path):
            text = (content if isinstance(content, str) else " ".join(content)).strip()
            if text:
                parts.append(text + ("\n" if ends_line else " "))
            if parts and (is_json or (not text and parts[-1][-1] == "\n")):
                yield "".join(parts).strip()
                parts = []
        if parts:
            yield "".join(parts).strip()
