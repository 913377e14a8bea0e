"""Tagged sentences as the model trains on them."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from ...corpora.tagged import COLUMNS, CONTENT_UPOS, Contraction, TaggedSentence
from ...tokenization.word_char import WordCharTokenizer
from ..labelling.task import Features


class TrainingSet(Sequence[Features]):
    """Encoded sentences. At `rate`, one is read with its contractions as they stand in raw text.

    A treebank has `de le` where the text has `du`, and a model has to tag both.
    """

    def __init__(
        self,
        sentences: Sequence[TaggedSentence],
        encode: Callable[[TaggedSentence], Features],
        tokenizer: WordCharTokenizer,
        rate: float,
    ) -> None:
        self._rate = rate
        self._split = list(map(encode, sentences))
        self._contracted = list(self._split)
        can_split = tokenizer.splitting_rules is not None
        for i, sentence in enumerate(sentences):
            unsplit = [
                contraction
                for contraction in sentence.get("contractions") or ()
                if not can_split or len(tokenizer.word_spans(contraction["form"])) == 1
            ]
            if unsplit:
                self._contracted[i] = encode(contract(sentence, unsplit))

    def __len__(self) -> int:
        return len(self._split)

    def __getitem__(self, index: Any) -> Any:
        return (self._contracted if random.random() < self._rate else self._split)[index]


def contract(sentence: TaggedSentence, contractions: Sequence[Contraction]) -> TaggedSentence:
    """Each contraction as one word, tagged as its first content word, or else as its first."""
    words = list(sentence["words"])
    upos = sentence.get("upos") or [None] * len(words)
    sources = list(range(len(words)))
    for contraction in reversed(contractions):
        start, end = contraction["start"], contraction["end"]
        words[start:end] = [contraction["form"]]
        sources[start:end] = [
            next((i for i in range(start, end) if upos[i] in CONTENT_UPOS), start)
        ]
    contracted = TaggedSentence(words=words)
    for column in COLUMNS:
        if values := sentence.get(column):
            contracted[column] = [values[i] for i in sources]
    return contracted
