"""What BPE and the unigram model share: learning, saving, encoding and drawing segmentations."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import torch
from annotated_types import Ge, Le
from tokenizers import Tokenizer
from tokenizers.models import Model
from transformers import TokenizersBackend

from ...errors import InputError
from ...ragged import Ragged
from ...settings import Flag, check_settings
from ...versions import FORMAT_VERSION, check_format_version
from .counting import choose_alphabet, count_runs, spelt_runs
from .encoding import SymbolEncoder, WordEncoder, encode_whole
from .notation import RESERVED, SPECIAL_TOKENS, assemble
from .transliteration import CLOSE, OPEN


@dataclass(frozen=True)
class SubwordSettings:
    """The settings are described in docs/subwords.md."""

    vocab_size: Annotated[int, Ge(len(RESERVED) + 9), Le(1_000_000)] = 8000
    transliterate: Flag = False


class Subwords(ABC):
    """A vocabulary of pieces. `tokenizer` is its plain transformers tokenizer."""

    model_class: ClassVar[type[Model]]
    strength: ClassVar[tuple[str, float]]
    """The name of the argument that says how varied samples are, and its default."""

    def __init__(self, tokenizer: TokenizersBackend) -> None:
        self.tokenizer = tokenizer
        self.transliterates = bool(tokenizer.init_kwargs["transliterate"])
        # A copy, since a call to the tokenizer leaves its padding and truncation switched on.
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.no_truncation()
        self._backend.encode_special_tokens = True
        ids: dict[str, int] = self._backend.get_vocab()
        self.vocabulary = sorted(ids, key=ids.__getitem__)
        """Each id's piece."""
        self.word_encoder = WordEncoder(self._backend, self.vocabulary)
        self._symbol_encoder = SymbolEncoder(self._spell_whole)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer,)

    @classmethod
    def train(cls, texts: Iterable[str], **settings: Any) -> Self:
        """Learn up to `vocab_size` pieces from texts, which are read once."""
        chosen = SubwordSettings(**check_settings(settings, SubwordSettings)[0])
        runs = count_runs(_checked(texts), chosen.transliterate)
        alphabet = choose_alphabet(runs, chosen.vocab_size - len(RESERVED), chosen.transliterate)
        marks = [OPEN, CLOSE] if chosen.transliterate else []
        letters = [character for character in alphabet if character not in marks]
        model = cls._learn(spelt_runs(runs, letters), letters, RESERVED + marks, chosen.vocab_size)
        tokenizer = TokenizersBackend(
            tokenizer_object=assemble(model, chosen.transliterate),
            split_special_tokens=True,
            clean_up_tokenization_spaces=False,
            format_version=FORMAT_VERSION,
            transliterate=chosen.transliterate,
            **SPECIAL_TOKENS,
        )
        return cls(tokenizer)

    @staticmethod
    @abstractmethod
    def _learn(runs: Counter[str], letters: list[str], first: list[str], size: int) -> Model:
        """A model of up to `size` pieces, which start with `first`."""

    @classmethod
    def from_tokenizer(cls, tokenizer: Any) -> Any:
        """A `Bpe` or a `Unigram`, whichever the tokenizer holds."""
        if "transliterate" not in tokenizer.init_kwargs:
            raise InputError(
                f"{tokenizer.name_or_path} holds no vocabulary of ours; "
                "make one with `nnlp train bpe` or `nnlp train unigram`."
            )
        check_format_version(tokenizer.init_kwargs["format_version"])
        model = tokenizer.backend_tokenizer.model
        kinds: list[Any] = Subwords.__subclasses__()
        return next(kind for kind in kinds if isinstance(model, kind.model_class))(tokenizer)

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Any:
        """Open a `save_pretrained` folder or a Hub repository. `options` go to transformers."""
        if Path(name_or_path).is_dir() and not Path(name_or_path, "tokenizer.json").is_file():
            raise InputError(f"{name_or_path} has no tokenizer.json; name the folder that has.")
        return cls.from_tokenizer(TokenizersBackend.from_pretrained(name_or_path, **options))

    def save_pretrained(self, folder: str | Path) -> None:
        self.tokenizer.save_pretrained(folder)

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """Each text's ids, with no special tokens. They are never random."""
        texts = list(_checked(texts))
        # Whether a transliterated word has a mark depends on the words before it.
        return (
            encode_whole(self._backend, texts) if self.transliterates else self.word_encoder(texts)
        )

    def decode(self, ids: Sequence[Sequence[int]]) -> list[str]:
        """Special tokens are left out, and so is the negative padding of labels."""
        kept = [[piece for piece in one if piece >= 0] for one in ids]
        if max(map(max, filter(None, kept)), default=0) >= len(self.vocabulary):
            raise InputError(
                f"An id is past the last, {len(self.vocabulary) - 1}; check its source."
            )
        texts: list[str] = self._backend.decode_batch(kept)
        return texts

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self.vocabulary[piece] for piece in ids if piece >= 0]

    def sample(
        self, texts: Iterable[str], *, seed: int | None = None, **strength: float
    ) -> list[list[int]]:
        """A random segmentation of each text. With no seed, torch's generator gives one."""
        return self._sample(self._symbols_of(texts), seed, strength).tolist()

    def resample(self, ids: Ragged, *, seed: int | None = None, **strength: float) -> Ragged:
        """The same for texts that are already encoded. Special tokens stay as they are."""
        return self._sample(self._spell(ids), seed, strength)

    def _sample(self, symbols: Ragged, seed: int | None, strength: dict[str, float]) -> Ragged:
        seed = int(torch.randint(2**62, ())) if seed is None else seed
        name, default = self.strength
        if unknown := strength.keys() - {name}:
            raise InputError(f"{type(self).__name__} samples by {name}; leave out {unknown.pop()}.")
        return Ragged(*self._draw(symbols, seed, strength.get(name, default)))

    @abstractmethod
    def _draw(
        self, symbols: Ragged, seed: int, strength: float, /
    ) -> tuple[np.ndarray, np.ndarray]: ...

    def _symbols_of(self, texts: Iterable[str]) -> Ragged:
        encode = self._spell_whole if self.transliterates else self._symbol_encoder
        return encode(list(_checked(texts)))

    def _spell_whole(self, texts: list[str]) -> Ragged:
        return self._spell(Ragged.of(encode_whole(self._backend, texts)))

    def _spell(self, ids: Ragged) -> Ragged:
        spelt = self._spellings.take(ids.values)
        return Ragged(spelt.values, spelt.bounds[ids.bounds])

    @cached_property
    def _spellings(self) -> Ragged:
        """Each piece as the ids of its characters. A reserved piece is one symbol."""
        ids = {piece: number for number, piece in enumerate(self.vocabulary)}
        return Ragged.of(
            [
                [ids[character] for character in piece]
                if len(RESERVED) <= number < self._backend.get_vocab_size(False)
                else [number]
                for piece, number in ids.items()
            ]
        )


def _checked(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise InputError("A string stands where a list of texts belongs; put it in a list.")
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"A {type(text).__name__} stands where a text belongs; give a string.")
        yield text
