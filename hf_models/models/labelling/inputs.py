"""Words as a network takes them: end to end, with no padding."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...layers.packed import to_numpy
from ...ragged import Ragged
from ...tokenization.alphabet import END_OF_WORD, PADDING
from ...tokenization.word_char import PADDING_ID, WordCharTokenizer, unmarked


class Words(NamedTuple):
    word_ids: Tensor
    char_ids: Tensor
    char_counts: Tensor
    rows: Tensor | None = None
    """Token t is word rows[t], or else word t."""
    pieces: Ragged | None = None
    """For each token, what a pretrained encoder reads."""

    @classmethod
    def of_sequences(
        cls, tokenizer: WordCharTokenizer, sequences: Sequence[Sequence[str]], device: torch.device
    ) -> tuple[Self, np.ndarray]:
        """With the sequences' lengths. Each distinct word is encoded once."""
        words, rows, lengths = distinct_words(sequences)
        ids = (torch.from_numpy(a).to(device) for a in (*tokenizer.encode_words(words), rows))
        encoder = tokenizer.encoder
        pieces = None if encoder is None else encoder.of_words(words).take(rows)
        return cls._make([*ids, pieces]), lengths

    @classmethod
    def of_padded(
        cls, input_ids: Tensor, char_ids: Tensor, mask: Tensor, piece_ids: Tensor | None = None
    ) -> Self:
        """From what the tokenizer gives. `mask` is `word_mask`'s."""
        chars, word_ids = char_ids[char_ids != PADDING], input_ids[mask]
        word_ends = (chars == END_OF_WORD).nonzero()[:, 0]
        if len(word_ends) != len(word_ids):
            raise ValueError("char_ids must spell exactly the words that attention_mask keeps.")
        counts = word_ends.diff(prepend=word_ends.new_tensor([-1]))
        pieces = None if piece_ids is None else unmarked(to_numpy(piece_ids))
        return cls(word_ids, chars, counts, None, pieces)

    @classmethod
    def of_spellings(cls, spellings: Ragged, device: torch.device) -> Self:
        """From what `WordCharTokenizer.of_words` gives."""
        values, firsts = spellings.values.astype(np.int64), spellings.bounds[:-1]
        arrays = values[firsts], np.delete(values, firsts), spellings.lengths - 1
        return cls._make([*(torch.from_numpy(array).to(device) for array in arrays), None, None])


def word_mask(input_ids: Tensor, attention_mask: Tensor | None) -> tuple[Tensor, np.ndarray]:
    """With the rows' lengths."""
    mask = input_ids != PADDING_ID if attention_mask is None else attention_mask.bool()
    return mask, to_numpy(mask.sum(dim=1))


def distinct_words(sequences: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words, each token's place among them, and the sequences' lengths."""
    places: dict[str, int] = {}
    rows = [places.setdefault(word, len(places)) for word in chain.from_iterable(sequences)]
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    return list(places), np.array(rows, np.int64), lengths
