"""A transformers tokenizer whose tokens are whole words, each with its spelling."""

import json
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer

from ..errors import InputError
from ..labels import IGNORED_LABEL
from .alphabet import Alphabet, count_folded, fold
from .splitting import PUNCTUATION_RULES, Span, SplittingRules, WordSplitter

PADDING_ID, UNKNOWN_ID = 0, 1
# Folded words are in lower case, so no text can be mistaken for these.
_SPECIAL_WORDS = ["[PAD]", "[UNK]"]
_MIN_CHARACTER_COUNT = 3


class EncodedWords(NamedTuple):
    word_ids: np.ndarray
    char_ids: np.ndarray
    char_counts: np.ndarray


class WordCharTokenizer(PreTrainedTokenizer):
    """Gives `input_ids`, one for each word, and `char_ids`, a text's spellings end to end."""

    vocab_files_names = {"vocab_file": "vocabulary.json"}  # noqa: RUF012
    model_input_names = ["input_ids", "char_ids", "attention_mask"]  # noqa: RUF012

    def __init__(
        self,
        vocab_file: str | None = None,
        vocabulary: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        if vocabulary is None:
            if vocab_file is None:
                raise InputError("The model's folder has no vocabulary.json; copy it again, whole.")
            vocabulary = json.loads(Path(vocab_file).read_bytes())
        self.words: list[str] = vocabulary["words"]
        self.alphabet = Alphabet(vocabulary["characters"])
        self.splitting_rules: SplittingRules | None = vocabulary["splitting_rules"]
        self._seen = frozenset(vocabulary["seen"])
        self._ids = {word: i for i, word in enumerate(self.words)}
        pad, unknown = _SPECIAL_WORDS
        super().__init__(**{"pad_token": pad, "unk_token": unknown, **kwargs})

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

    def has_seen(self, word: str) -> bool:
        """Whether the training corpus had this very form."""
        return _checksum(word) in self._seen

    def word_id(self, word: str) -> int:
        return self._ids.get(fold(word), UNKNOWN_ID)

    def word_spans(self, text: str) -> list[Span]:
        return self._splitter.spans(text)

    def encode_words(self, words: Sequence[str]) -> EncodedWords:
        folded = list(map(fold, words))
        word_ids = np.array([self._ids.get(word, UNKNOWN_ID) for word in folded], np.int64)
        return EncodedWords(word_ids, *self.alphabet.spell(words, folded))

    @cached_property
    def _splitter(self) -> WordSplitter:
        if self.splitting_rules is None:
            raise InputError(
                "This model's language is split into words by code that only spaCy can run; "
                "use spacy.load, or pass lists of words."
            )
        return WordSplitter(self.splitting_rules)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_splitter"}

    # What transformers asks of a tokenizer.

    @property
    def vocab_size(self) -> int:
        return len(self.words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def tokenize(self, text: str, *_: Any, **__: Any) -> list[str]:
        return [text[start:end] for start, end in self.word_spans(text)]

    def _convert_token_to_id(self, token: str) -> int:
        return self.word_id(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self.words[index]

    def _encode_plus(  # type: ignore[override]
        self, text: Any, text_pair: Any = None, is_split_into_words: bool = False, **options: Any
    ) -> BatchEncoding:
        if text_pair is not None or options.get("max_length") is not None:
            raise ValueError("This tokenizer reads single texts, whole: no pairs, no max_length.")
        if is_split_into_words:
            is_batch = bool(text) and not isinstance(text[0], str)
        else:
            is_batch = not isinstance(text, str)
        rows = [
            self.encode_words(one if is_split_into_words else self.tokenize(one))
            for one in (text if is_batch else [text])
        ]
        encoded = {
            "input_ids": [row.word_ids for row in rows],
            "char_ids": [row.char_ids for row in rows],
            "attention_mask": [np.ones_like(row.word_ids) for row in rows],
        }
        tensor_type = options.get("return_tensors")
        if tensor_type or options.get("padding_strategy", "do_not_pad") != "do_not_pad":
            return _padded(encoded, tensor_type, keep_batch=is_batch or bool(tensor_type))
        lists = {name: [row.tolist() for row in column] for name, column in encoded.items()}
        return BatchEncoding(lists if is_batch else {name: lists[name][0] for name in lists})

    def pad(self, encoded_inputs: Any, *_: Any, **options: Any) -> BatchEncoding:
        """Pad ids and labels on the right, each to the length of its own longest row."""
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {
                key: [row[key] for row in encoded_inputs] for key in encoded_inputs[0]
            }
        return _padded(encoded_inputs, options.get("return_tensors"))

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        name = self.vocab_files_names["vocab_file"]
        path = Path(save_directory, f"{filename_prefix}-{name}" if filename_prefix else name)
        vocabulary = {
            "words": self.words,
            "characters": self.alphabet.characters,
            "seen": sorted(self._seen),
            "splitting_rules": self.splitting_rules,
        }
        path.write_text(json.dumps(vocabulary), encoding="utf-8")
        return (str(path),)


def _checksum(word: str) -> int:
    """Stands for a word in the saved model, which then does not list a corpus's rare words."""
    return zlib.crc32(unicodedata.normalize("NFC", word).encode("utf-8", "surrogatepass"))


def _padded(
    columns: Mapping[str, Sequence[Any]], tensor_type: Any, keep_batch: bool = True
) -> BatchEncoding:
    padded = {}
    for name, rows in columns.items():
        filler = IGNORED_LABEL if name == "labels" else PADDING_ID
        table = np.full((len(rows), max(map(len, rows), default=0)), filler, np.int64)
        for target, row in zip(table, rows, strict=True):
            target[: len(row)] = row
        padded[name] = table if tensor_type else (table if keep_batch else table[0]).tolist()
    return BatchEncoding(padded, tensor_type=tensor_type)
