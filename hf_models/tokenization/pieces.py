"""Any Hub tokenizer's pieces: where they lie among a text's words, and what goes around them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer, normalizers

from ..ragged import Ragged
from .splitting import Span

_TEXT = -1

Frame = list[list[int]]
"""A model's input, as an id and a token type for each special token. An id of -1 is a text."""


class Cut(NamedTuple):
    ids: np.ndarray
    spans: np.ndarray
    """[pieces, 2]: where each starts and ends in the text."""

    def overlapping(self, spans: Sequence[Span]) -> np.ndarray:
        """[spans, 2]: the first piece that overlaps each span, and the piece after the last.

        They are equal where the tokenizer skips the text, as most do white space.
        """
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        firsts = np.searchsorted(np.maximum.accumulate(self.spans[:, 1]), starts, side="right")
        stops = np.searchsorted(np.maximum.accumulate(self.spans[:, 0]), ends)
        return np.stack([firsts, np.maximum(firsts, stops)], axis=1)

    def has_text(self, text: str) -> np.ndarray:
        """False for each piece that is only white space."""
        return np.array([bool(text[a:b].strip()) for a, b in self.spans.tolist()], bool)


class Framed(NamedTuple):
    ids: np.ndarray
    types: np.ndarray
    starts: list[int]
    """Of the texts, among the ids."""


class PieceReader:
    """It never pads or cuts off, and text that spells a special token stays text."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._backend = Tokenizer.from_str(definition)
        self._backend.no_padding()
        self._backend.no_truncation()
        self._backend.encode_special_tokens = True
        # Most tokenizers would cut a letter from an accent that is written apart.
        composing: Any = [normalizers.NFC(), *filter(None, [self._backend.normalizer])]
        self._backend.normalizer = normalizers.Sequence(composing)
        self.single, self.pair = self._probe("a"), self._probe("a", "a")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.definition,)

    def frame(self, texts: int) -> Frame:
        return self.single if texts == 1 else self.pair

    def _probe(self, *texts: Any) -> Frame:
        probe = self._backend.encode(*texts)
        frame: Frame = []
        slots = zip(probe.sequence_ids, probe.ids, probe.type_ids, strict=True)
        for side, group in groupby(slots, key=lambda slot: slot[0]):
            found = [[piece, kind] for _, piece, kind in group]
            frame += found if side is None else [[_TEXT, found[0][1]]]
        return frame

    def cut(self, text: str) -> Cut:
        found = self._backend.encode(text, add_special_tokens=False)
        return Cut(np.array(found.ids, np.int64), np.array(found.offsets, np.int64).reshape(-1, 2))

    def ids(self, texts: Sequence[str]) -> Ragged:
        parts = (texts[start : start + 4096] for start in range(0, len(texts), 4096))
        encode = self._backend.encode_batch_fast
        return Ragged.joined(
            [Ragged.of([e.ids for e in encode(part, add_special_tokens=False)]) for part in parts]
        )

    def of_words(self, words: Sequence[str]) -> Ragged:
        """Each word's pieces, as they are after a space."""
        encode = self._backend.encode
        return Ragged.of([encode(f" {word}", add_special_tokens=False).ids for word in words])


def special_tokens(frame: Frame) -> int:
    return sum(piece != _TEXT for piece, _ in frame)


def framed(frame: Frame, *texts: np.ndarray) -> Framed:
    given = iter(texts)
    parts: list[Any] = [next(given) if piece == _TEXT else [piece] for piece, _ in frame]
    sizes = np.array(list(map(len, parts)))
    pieces, kinds = np.array(frame).T
    starts = (sizes.cumsum() - sizes)[pieces == _TEXT].tolist()
    return Framed(np.concatenate(parts).astype(np.int64), kinds.repeat(sizes), starts)
