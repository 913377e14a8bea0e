"""The translator's settings, which are described in docs/translator-training.md."""

from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from ...errors import InputError
from ...settings import Count, Flag, Rate
from ..base import VersionedConfig

_SHAPE = "hidden_size", "heads", "inner_size", "encoder_layers", "decoder_layers", "vocab_size"
PRESETS = {
    name: dict(zip(_SHAPE, shape, strict=True))
    for name, shape in {
        "tiny": (128, 4, 256, 4, 2, 5000),
        "small": (256, 4, 1024, 6, 2, 8000),
        "medium": (384, 6, 1536, 6, 3, 16_000),
        "base": (512, 8, 2048, 6, 6, 32_000),
    }.items()
}


class TranslatorConfig(VersionedConfig):
    """A size of zero takes the preset's."""

    model_type = "nnlp-translator"
    keys_to_ignore_at_inference = ["cache"]  # noqa: RUF012
    attribute_map = {"num_hidden_layers": "decoder_layers", "num_attention_heads": "heads"}  # noqa: RUF012

    preset: Literal["tiny", "small", "medium", "base"] = "tiny"
    hidden_size: Count = 0
    heads: Count = 0
    inner_size: Count = 0
    encoder_layers: Count = 0
    decoder_layers: Count = 0
    vocab_size: Count = 0
    dropout: Rate = 0.25
    label_smoothing: Rate = 0.1
    subwords: Literal["bpe", "unigram"] = "bpe"
    transliterate: Flag = False
    regularisation: Annotated[float, Ge(0), Le(1)] = 0
    max_pieces: Annotated[int, Ge(8)] = 256

    longest_source: int = 100
    """In pieces. A longer sentence is translated in parts, since models skip some of it."""
    is_encoder_decoder: bool = True
    pad_token_id: int = 0
    decoder_start_token_id: int = 1
    eos_token_id: int = 2

    def __post_init__(self, **kwargs: Any) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"Unknown preset {self.preset!r}; choose from {', '.join(PRESETS)}.")
        for name, size in PRESETS[self.preset].items():
            setattr(self, name, getattr(self, name) or size)
        if self.hidden_size % self.heads or self.hidden_size % 2:
            raise InputError(
                f"hidden_size={self.hidden_size} must be even, and a multiple of "
                f"heads={self.heads}; change one of them."
            )
        super().__post_init__(**kwargs)


def suited_dropout(target_pieces: int) -> float:
    """A large corpus is read too few times to be learnt by heart."""
    rates = TranslatorConfig.dropout, 0.1
    return round(float(np.interp(np.log(target_pieces), np.log([600_000, 10_000_000]), rates)), 2)
