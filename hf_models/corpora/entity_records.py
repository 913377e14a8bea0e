"""The record for a sentence with entities."""

from collections.abc import Iterator
from typing import TypedDict

from ..entities import OUTSIDE

_LONGEST_PIECE = 200


class EntitySentence(TypedDict):
    """A tag for each word, in IOB1, IOB2, BIOES or BILOU. None is unknown."""

    words: list[str]
    ner: list[str | None]


def entity_tags(sentence: EntitySentence) -> list[str | None]:
    words, tags = sentence["words"], sentence["ner"]
    if len(tags) != len(words) or not all(tag is None or isinstance(tag, str) for tag in tags):
        raise ValueError(f"`ner` needs a tag such as B-PER, or None, for each word of {words[:8]}.")
    return tags


def in_pieces(sentence: EntitySentence) -> Iterator[EntitySentence]:
    """A whole document would make one huge batch, so it is cut where no entity is."""
    words, tags, start = sentence["words"], entity_tags(sentence), 0
    for i in range(_LONGEST_PIECE // 2, len(words) if len(words) > _LONGEST_PIECE else 0):
        is_free = tags[i - 1] == OUTSIDE or not (tags[i - 1] or tags[i])
        wanted = _LONGEST_PIECE // 2 if words[i - 1] in (".", "!", "?", "。") else _LONGEST_PIECE
        if is_free and i - start >= wanted:
            yield EntitySentence(words=words[start:i], ner=tags[start:i])
            start = i
    yield EntitySentence(words=words[start:], ner=tags[start:])
