"""What the transformers tokenizers share whose tokens are whole words."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer

from ..errors import InputError
from ..labels import IGNORED_LABEL
from .splitting import Span, SplittingRules, WordSplitter


class WholeWordTokenizer(PreTrainedTokenizer):
    """It splits text by saved rules, and gives `input_ids`, one for each word."""

    vocab_files_names = {"vocab_file": "vocabulary.json"}  # noqa: RUF012
    special_tokens: ClassVar[dict[str, str]]
    _ids: dict[str, int]

    def __init__(
        self,
        vocab_file: str | None = None,
        vocabulary: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        if vocabulary is None:
            if vocab_file is None:
                raise InputError(
                    "The model's folder has no vocabulary.json; "
                    "save its tokenizer there too, or copy it again, whole."
                )
            vocabulary = json.loads(Path(vocab_file).read_bytes())
        self.words: list[str] = vocabulary["words"]
        self.splitting_rules: SplittingRules | None = vocabulary["splitting_rules"]
        self._take_vocabulary(vocabulary)
        super().__init__(**{**self.special_tokens, **kwargs})

    def _take_vocabulary(self, vocabulary: Mapping[str, Any]) -> None:
        """Set `_ids`, and whatever `_vocabulary` gives."""
        raise NotImplementedError

    def _vocabulary(self) -> dict[str, Any]:
        """What is saved besides the words and the splitting rules."""
        raise NotImplementedError

    def word_id(self, word: str) -> int:
        raise NotImplementedError

    def features(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """One text's inputs for the model, less its attention mask."""
        raise NotImplementedError

    def word_spans(self, text: str) -> list[Span]:
        return self._splitter.spans(text)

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

    def __len__(self) -> int:
        return len(self.words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def tokenize(self, text: str, *_: Any, **__: Any) -> list[str]:
        return self._splitter.words(text)

    def _convert_token_to_id(self, token: str) -> int:
        return self.word_id(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self.words[index]

    def _encode_plus(  # type: ignore[override]
        self, text: Any, text_pair: Any = None, is_split_into_words: bool = False, **options: Any
    ) -> BatchEncoding:
        if options.get("max_length") is not None:
            raise ValueError("This tokenizer reads texts whole; leave out max_length.")
        if text_pair is not None and "token_type_ids" not in self.model_input_names:
            raise ValueError("This tokenizer reads single texts, and no pairs.")
        if is_split_into_words:
            is_batch = bool(text) and not isinstance(text[0], str)
        else:
            is_batch = not isinstance(text, str)
        sides = [text] if text_pair is None else [text, text_pair]
        rows = [
            self.features(*(texts if is_split_into_words else map(self.tokenize, texts)))
            for texts in (zip(*sides, strict=True) if is_batch else [sides])
        ]
        names = self.features(*([] for _ in sides))
        encoded = {name: [row[name] for row in rows] for name in names}
        encoded["attention_mask"] = list(map(np.ones_like, encoded["input_ids"]))
        tensor_type = options.get("return_tensors")
        if tensor_type or options.get("padding_strategy", "do_not_pad") != "do_not_pad":
            return self._padded(encoded, tensor_type, keep_batch=is_batch or bool(tensor_type))
        lists = {name: [row.tolist() for row in column] for name, column in encoded.items()}
        return BatchEncoding(lists if is_batch else {name: lists[name][0] for name in lists})

    def pad(self, encoded_inputs: Any, *_: Any, **options: Any) -> BatchEncoding:
        """Pad ids and labels on `padding_side`, each to the length of its own longest row."""
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {
                key: [row[key] for row in encoded_inputs] for key in encoded_inputs[0]
            }
        return self._padded(encoded_inputs, options.get("return_tensors"))

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        name = self.vocab_files_names["vocab_file"]
        path = Path(save_directory, f"{filename_prefix}-{name}" if filename_prefix else name)
        path.write_text(json.dumps(self.whole_vocabulary()), encoding="utf-8")
        return (str(path),)

    def whole_vocabulary(self) -> dict[str, Any]:
        return {"words": self.words, "splitting_rules": self.splitting_rules, **self._vocabulary()}

    def _padded(
        self, columns: Mapping[str, Sequence[Any]], tensor_type: Any, keep_batch: bool = True
    ) -> BatchEncoding:
        fillers = {
            "labels": IGNORED_LABEL,
            "input_ids": self._ids[self.special_tokens["pad_token"]],
        }
        padded = {}
        for name, rows in columns.items():
            shape = len(rows), max(map(len, rows), default=0)
            table = np.full(shape, fillers.get(name, 0), np.int64)
            for target, row in zip(table, rows, strict=True):
                start = shape[1] - len(row) if self.padding_side == "left" else 0
                target[start : start + len(row)] = row
            padded[name] = table if tensor_type else (table if keep_batch else table[0]).tolist()
        return BatchEncoding(padded, tensor_type=tensor_type)
