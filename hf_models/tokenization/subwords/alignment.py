"""Where pieces stand in their text, and which tokens they overlap."""

import numpy as np

from ...ragged import Ragged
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
        self._shifts, self._widths = np.array([extents[p] for p in subwords.vocabulary]).T

    def ranges(self, ids: Ragged, token_ends: Ragged) -> np.ndarray:
        """[tokens, 2]: for all the texts' tokens, those of `ids.values` that overlap each.

        A space alone goes with the token after it.
        """
        widths = self._widths[ids.values]
        ends = widths.cumsum()
        # A text's first symbol is a space that is not in it.
        origins = np.append(0, ends)[ids.bounds[:-1]] + 1
        edges = token_ends.values + origins.repeat(token_ends.lengths)
        first, stop = token_ends.ranges.repeat(ids.lengths, axis=0).T
        starts = ends - widths + self._shifts[ids.values]
        firsts = np.maximum.accumulate(edges.searchsorted(starts, "right").clip(first, stop - 1))
        lasts = np.maximum.accumulate(edges.searchsorted(ends).clip(firsts, stop - 1))
        tokens = np.arange(len(edges))
        return np.stack([lasts.searchsorted(tokens), firsts.searchsorted(tokens, "right")], axis=1)
