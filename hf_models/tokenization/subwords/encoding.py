"""From texts to ids. The library decides them all, but sees each word or character only once."""

from collections.abc import Callable
from itertools import chain, pairwise

import numpy as np
from tokenizers import Tokenizer

from ...ragged import Ragged
from .notation import SPACE

_WORDS_IN_TEXT = 100
_WORDS_REMEMBERED = 500_000
_LONGEST_WORD_REMEMBERED = 64


def encode_whole(backend: Tokenizer, texts: list[str]) -> list[list[int]]:
    return [one.ids for one in backend.encode_batch_fast(texts, add_special_tokens=False)]


class WordEncoder:
    """No piece crosses a space, so a text's ids are those of its words."""

    def __init__(self, backend: Tokenizer, vocabulary: list[str]) -> None:
        self._backend, self._space = backend, vocabulary.index(SPACE)
        self._starts_word = [piece.startswith(SPACE) for piece in vocabulary]
        self.forget()

    def forget(self) -> None:
        self._known: dict[str, tuple[int, ...]] = {"": (self._space,)}

    def __call__(self, texts: list[str]) -> list[list[int]]:
        lines, known = [text.split(" ") if text else [] for text in texts], self._known
        if new := list(set(chain.from_iterable(lines)).difference(known)):
            known.update(zip(new, self._encode(new), strict=True))
            if len(known) > _WORDS_REMEMBERED or max(map(len, new)) > _LONGEST_WORD_REMEMBERED:
                self.forget()
        return [[piece for word in words for piece in known[word]] for words in lines]

    def _encode(self, words: list[str]) -> list[tuple[int, ...]]:
        """Many to a text, since the library takes longer to start a text than to cut a word."""
        steps = range(0, len(words), _WORDS_IN_TEXT)
        texts = [" ".join(words[start : start + _WORDS_IN_TEXT]) for start in steps]
        ids = tuple(chain.from_iterable(encode_whole(self._backend, texts)))
        starts = [i for i, piece in enumerate(ids) if self._starts_word[piece]]
        if len(starts) != len(words):  # A word has a "▁" of its own.
            return list(map(tuple, encode_whole(self._backend, words)))
        return [ids[start:end] for start, end in pairwise([*starts, len(ids)])]


class SymbolEncoder(dict[int, str]):
    """A table for `str.translate`, which holds each symbol as the character that has its id."""

    def __init__(self, symbols_of: Callable[[list[str]], Ragged]) -> None:
        self._symbols_of = symbols_of

    def __missing__(self, code: int) -> str:
        symbols = self._symbols_of([chr(code)]).values[1:]  # Without the opening space.
        return self.setdefault(code, "".join(map(chr, symbols)))

    def __call__(self, texts: list[str]) -> Ragged:
        spelt = [f" {text}".translate(self) if text else "" for text in texts]
        values = np.frombuffer("".join(spelt).encode("utf-32-le", "surrogatepass"), np.int32)
        return Ragged(values.copy(), np.cumsum([0, *map(len, spelt)]))
