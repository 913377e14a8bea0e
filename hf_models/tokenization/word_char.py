"""A transformers tokenizer whose tokens are whole words, each with its spelling."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..ragged import Ragged
from .alphabet import END_OF_WORD, PADDING, Alphabet, count_folded, fold
from .pieces import PieceReader
from .splitting import PUNCTUATION_RULES, SplittingRules
from .whole_words import WholeWordTokenizer

PADDING_ID, UNKNOWN_ID = 0, 1
# Folded words are in lower case, so no text can be mistaken for these.
_SPECIAL_WORDS = ["[PAD]", "[UNK]"]
_MIN_CHARACTER_COUNT = 3
_FIRST_PIECE = END_OF_WORD + 1


class EncodedWords(NamedTuple):
    word_ids: np.ndarray
    char_ids: np.ndarray
    char_counts: np.ndarray


class WordCharTokenizer(WholeWordTokenizer):
    """Gives `input_ids`, one for each word, and `char_ids`, a text's spellings end to end."""

    model_input_names = ["input_ids", "char_ids", "piece_ids", "attention_mask"]  # noqa: RUF012
    special_tokens = dict(zip(("pad_token", "unk_token"), _SPECIAL_WORDS, strict=True))  # noqa: RUF012

    def _take_vocabulary(self, vocabulary: Mapping[str, Any]) -> None:
        self.alphabet = Alphabet(vocabulary["characters"])
        self._seen = frozenset(vocabulary["seen"])
        self._ids = {word: i for i, word in enumerate(self.words)}
        self.encoder: PieceReader | WordCharTokenizer | None = None
        """That of the model's pretrained encoder, for which `piece_ids` are given too."""
        if isinstance(inner := vocabulary.get("encoder"), str):
            self.encoder = PieceReader(inner)
        elif inner:
            self.encoder = WordCharTokenizer(vocabulary=inner)

    def _vocabulary(self) -> dict[str, Any]:
        own = {"characters": self.alphabet.characters, "seen": sorted(self._seen)}
        if isinstance(self.encoder, PieceReader):
            return {**own, "encoder": self.encoder.definition}
        return own if self.encoder is None else {**own, "encoder": self.encoder.whole_vocabulary()}

    @classmethod
    def from_words(
        cls,
        words: Iterable[str],
        min_count: int,
        max_words: int,
        splitting_rules: SplittingRules | None = PUNCTUATION_RULES,
    ) -> Self:
        """Learn the vocabularies of a corpus. With no rules, text must come already split."""
        forms = Counter(words)
        folded = count_folded(forms)
        characters: Counter[str] = Counter()
        for word, count in folded.items():
            characters.update(dict.fromkeys(word, count))
        frequent = [word for word, count in folded.most_common(max_words) if count >= min_count]
        common = sorted(c for c, count in characters.items() if count >= _MIN_CHARACTER_COUNT)
        return cls(
            vocabulary={
                "words": _SPECIAL_WORDS + frequent,
                "characters": "".join(common),
                "seen": map(_checksum, forms),
                "splitting_rules": splitting_rules,
            }
        )

    def add_words(self, folded: Iterable[str]) -> None:
        """Give the next ids to those of the words that have none."""
        self._ids = {word: i for i, word in enumerate(dict.fromkeys([*self.words, *folded]))}
        self.words = list(self._ids)

    def has_seen(self, word: str) -> bool:
        """Whether the training corpus had this very form."""
        return _checksum(word) in self._seen

    def word_id(self, word: str) -> int:
        return self._ids.get(fold(word), UNKNOWN_ID)

    def encode_words(self, words: Sequence[str]) -> EncodedWords:
        folded = list(map(fold, words))
        word_ids = np.array([self._ids.get(word, UNKNOWN_ID) for word in folded], np.int64)
        return EncodedWords(word_ids, *self.alphabet.spell(words, folded))

    def features(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        word_ids, char_ids, _ = self.encode_words(words)
        encoded = {"input_ids": word_ids, "char_ids": char_ids.astype(np.int32)}
        if self.encoder is not None:
            encoded["piece_ids"] = marked(self.encoder.of_words(words))
        return encoded

    def of_words(self, words: Sequence[str]) -> Ragged:
        """Each word's id, and then its spelling."""
        word_ids, char_ids, counts = self.encode_words(words)
        values = np.insert(char_ids, counts.cumsum() - counts, word_ids)
        return Ragged(values, np.append(0, (counts + 1).cumsum()))


def marked(pieces: Ragged) -> np.ndarray:
    """Words' pieces in one row, laid out as `char_ids` are: 0 pads, and 1 ends each word."""
    return np.insert(pieces.values + _FIRST_PIECE, pieces.bounds[1:], END_OF_WORD)


def unmarked(piece_ids: np.ndarray) -> Ragged:
    ids = piece_ids[piece_ids != PADDING]
    ends = np.flatnonzero(ids == END_OF_WORD)
    bounds = np.append(0, ends - np.arange(len(ends)))
    return Ragged(ids[ids != END_OF_WORD] - _FIRST_PIECE, bounds)


def _checksum(word: str) -> int:
    """Stands for a word in the saved model, which then does not list a corpus's rare words."""
    return zlib.crc32(unicodedata.normalize("NFC", word).encode("utf-8", "surrogatepass"))
