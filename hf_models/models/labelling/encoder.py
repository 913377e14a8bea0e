"""The network without its output layer, for other models to build on."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...layers.packed import set_precision
from ...tokenization.alphabet import OpenAlphabet, fold
from .configuration import EncoderConfig
from .context import ContextLayers
from .inputs import distinct_words
from .word_encoder import WordEncoder

# Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic lie below this code point.
_CHARACTER_BUCKETS = 2048


class SpellingEncoder(nn.Module):
    """Lists of words -> [tokens, size]. It has no vocabulary, and so needs no corpus to start."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config, self.alphabet = config, OpenAlphabet(_CHARACTER_BUCKETS)
        config.alphabet_size = self.alphabet.size
        self.words = WordEncoder(config)
        self.layers = ContextLayers(config, self.words.size)
        set_precision(self, config.precision)

    def forward(self, sequences: Sequence[Sequence[str]]) -> Tensor:
        words, rows, lengths = distinct_words(sequences)
        if self.training:
            # Each occurrence draws its own dropout.
            words = [words[row] for row in rows]
        device = self.words.word_counts.device
        char_ids, char_counts, word_rows = (
            torch.from_numpy(ids).to(device)
            for ids in (*self.alphabet.spell(words, list(map(fold, words))), rows)
        )
        vectors = self.words(torch.zeros_like(char_counts), char_ids, char_counts)
        return self.layers(vectors, lengths, None if self.training else word_rows)[1]
