"""One reader for each file format, giving plain records."""

from .conllu import read_conllu
from .tagged import COLUMNS, TaggedSentence

__all__ = ["COLUMNS", "TaggedSentence", "read_conllu"]
