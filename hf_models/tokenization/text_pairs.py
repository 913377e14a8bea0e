"""The classifier's tokenizer, which takes pairs of texts too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .word_char import WordCharTokenizer


class TextPairTokenizer(WordCharTokenizer):
    """The words of a pair's second text have a `token_type_ids` of 1."""

    model_input_names = [*WordCharTokenizer.model_input_names, "token_type_ids"]  # noqa: RUF012

    def features(self, words: Sequence[str], *second: Any) -> dict[str, np.ndarray]:
        if not second:
            return super().features(words)
        types = np.repeat([0, 1], [len(words), len(second[0])])
        return {**super().features([*words, *second[0]]), "token_type_ids": types}
