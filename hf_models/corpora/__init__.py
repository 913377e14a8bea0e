"""One reader for each file format, giving plain records."""

from .conllu import read_conllu
from .entity_files import read_entities
from .entity_records import EntitySentence
from .tagged import COLUMNS, TaggedSentence

__all__ = ["COLUMNS", "EntitySentence", "TaggedSentence", "read_conllu", "read_entities"]
