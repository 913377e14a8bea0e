"""Sentences with entities as the model trains on them."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from ...corpora.entity_records import EntitySentence, entity_tags
from ...entities import entities_of
from ..labelling.task import Features

_SHORTEST_BLENDED = 3


class BlendingSet(Sequence[Features]):
    """Encoded sentences. At `rate`, an entity's words end as other words of its type do.

    A model soon knows its corpus's names by heart, and then stops learning to spot new ones.
    """

    def __init__(
        self,
        sentences: Sequence[EntitySentence],
        encode: Callable[[EntitySentence], Features],
        rate: float,
    ) -> None:
        self._sentences, self._encode, self._rate = sentences, encode, rate
        self._plain = list(map(encode, sentences))
        self._entities = [entities_of(entity_tags(sentence)) for sentence in sentences]
        endings: dict[str, set[str]] = defaultdict(set)
        for sentence, entities in zip(sentences, self._entities, strict=True):
            for start, end, label in entities:
                words = filter(str.isalpha, sentence["words"][start:end])
                endings[label].update(word[len(word) // 2 :].lower() for word in words)
        self._endings = {label: sorted(found) for label, found in endings.items()}

    def __len__(self) -> int:
        return len(self._plain)

    def __getitem__(self, index: Any) -> Any:
        chosen = [entity for entity in self._entities[index] if random.random() < self._rate]
        if not chosen:
            return self._plain[index]
        sentence = self._sentences[index]
        words = list(sentence["words"])
        for start, end, label in chosen:
            words[start:end] = [_blend(word, self._endings[label]) for word in words[start:end]]
        return self._encode(EntitySentence(words=words, ner=sentence["ner"]))


def _blend(word: str, endings: list[str]) -> str:
    if len(word) < _SHORTEST_BLENDED or not word.isalpha():
        return word
    ending = random.choice(endings)
    return word[: (len(word) + 1) // 2] + (ending.upper() if word.isupper() else ending)
