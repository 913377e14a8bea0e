"""Where pieces stand in their text, and which tokens they overlap."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from .base import Subwords
from .notation import BYTES, SPACE
from .transliteration import CLOSE, OPEN


class PieceAligner:
    def __init__(self, subwords: Subwords) -> None:
        # For each piece: where it starts, from the end of the last, and the characters it adds.
        extents = {p: (int(p != SPACE and p[0] == SPACE), len(p)) for p in subwords.vocabulary}
        extents |= {p: (-1, 0) if 0x80 <= i < 0xC0 else (0, 1) for i, p in enumerate(BYTES)}
        extents[BYTES[ord(" ")]] = 0, 0  # It escapes the next symbol.
        if subwords.transliterates:
            extents |= {OPEN: (0, 0), CLOSE: (-1, 0)}
        self._vocabulary = subwords.vocabulary
        self._extents = [extents[piece] for piece in subwords.vocabulary]

    def _spans(self, ids: Sequence[int]) -> Iterator[tuple[int, int]]:
        position = -1  # The first symbol is a space that is not in the text.
        for piece in ids:
            shift, width = self._extents[piece]
            yield position + shift, position + width
            position += width

    def by_token(self, ids: Sequence[int], token_ends: Sequence[int]) -> list[list[str]]:
        """The pieces that overlap each token. A space alone goes with the token after it."""
        groups: list[list[str]] = [[] for _ in token_ends]
        last = len(groups) - 1
        for piece, (start, end) in zip(ids, self._spans(ids), strict=True):
            token = bisect_right(token_ends, start, hi=last)
            groups[token].append(self._vocabulary[piece])
            while token < last and token_ends[token] < end:
                token += 1
                groups[token].append(self._vocabulary[piece])
        return groups
