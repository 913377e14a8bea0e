"""Between text and ids: by our subwords, or by any checkpoint's own tokenizer."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from tokenizers.processors import TemplateProcessing

from ...errors import InputError
from ...tokenization.subwords import SUBWORD_KINDS, Subwords, Unigram
from .configuration import TranslatorConfig

_SAMPLES_FOR_EACH_SEGMENTATION = 4
_BREAKING_SPACE = re.compile(r"[^\S\xa0\u202f]+")


def clean_source(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def clean_target(text: str) -> str:
    """No-break spaces stay, as part of a language's spelling."""
    return _BREAKING_SPACE.sub(" ", unicodedata.normalize("NFC", text)).strip()


def learn_tokenizer(texts: Iterable[str], config: TranslatorConfig) -> Any:
    """Joint subwords, which put the end of sentence after each text."""
    settings = {"vocab_size": config.vocab_size, "transliterate": config.transliterate}
    tokenizer = SUBWORD_KINDS[config.subwords].train(texts, **settings).tokenizer
    end = tokenizer.eos_token, tokenizer.eos_token_id
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(f"$A {end[0]}", None, [end])
    return tokenizer


class Codec:
    """Ids end with the tokenizer's end of sentence."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    def sources(self, texts: list[str]) -> list[list[int]]:
        return self._call(text=texts) if texts else []

    def targets(self, texts: list[str]) -> list[list[int]]:
        return self._call(text_target=texts) if texts else []

    def _call(self, **texts: list[str]) -> list[list[int]]:
        return list(self.tokenizer(**texts, split_special_tokens=True, verbose=False)["input_ids"])

    def decode(self, ids: Sequence[Sequence[int]]) -> list[str]:
        """The unknown token stays, to show where the tokenizer lacks a character."""
        hidden = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        return [
            self.tokenizer.decode([piece for piece in one if piece not in hidden]) for one in ids
        ]

    def segmentations(self, text: str, count: int) -> list[list[int]]:
        raise InputError("Only our own translators have other segmentations; leave the option out.")


class SubwordCodec(Codec):
    def __init__(self, tokenizer: Any) -> None:
        super().__init__(tokenizer)
        self.subwords = Subwords.from_tokenizer(tokenizer)
        self._end = [tokenizer.eos_token_id]

    def sources(self, texts: list[str]) -> list[list[int]]:
        return [ids + self._end for ids in self.subwords.encode(texts)]

    targets = sources

    def decode(self, ids: Sequence[Sequence[int]]) -> list[str]:
        return list(self.subwords.decode(ids))

    def segmentations(self, text: str, count: int) -> list[list[int]]:
        """The usual one and up to `count` - 1 others, which depend on the text alone."""
        if isinstance(self.subwords, Unigram):
            others = [one["ids"] for one in self.subwords.n_best(text, count)]
        else:
            others = self.subwords.sample([text] * count * _SAMPLES_FOR_EACH_SEGMENTATION, seed=0)
        distinct = dict.fromkeys(map(tuple, self.subwords.encode([text]) + others))
        return [[*ids, *self._end] for ids in distinct][:count]
