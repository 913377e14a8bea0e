"""A text as the pipeline and the components hand it to a task."""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from ...tokenization.splitting import Span


class Passage(NamedTuple):
    text: str
    spans: list[Span]
    """Where each word lies in the text."""
    breaks: Collection[int] = ()
    """The words that are known to start a sentence."""
    taken: Collection[int] = ()
    """The words that no new entity may include."""

    @classmethod
    def from_words(cls, words: Sequence[str]) -> Self:
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        spans = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
        return cls(" ".join(words), spans)

    def words(self) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in self.spans]

    def ranges(self, more_breaks: Collection[int] = ()) -> list[tuple[int, int]]:
        """Each sentence's first word, and the word after its last."""
        return list(pairwise(sorted({0, *self.breaks, *more_breaks, len(self.spans)})))
