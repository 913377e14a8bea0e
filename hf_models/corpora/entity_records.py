"""The record for a sentence with entities."""

from typing import TypedDict


class EntitySentence(TypedDict):
    """A tag for each word, in IOB1, IOB2, BIOES or BILOU. None is unknown."""

    words: list[str]
    ner: list[str | None]


def entity_tags(sentence: EntitySentence) -> list[str | None]:
    words, tags = sentence["words"], sentence["ner"]
    if len(tags) != len(words) or not all(tag is None or isinstance(tag, str) for tag in tags):
        raise ValueError(f"`ner` needs a tag such as B-PER, or None, for each word of {words[:8]}.")
    return tags
