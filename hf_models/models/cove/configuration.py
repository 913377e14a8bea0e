"""CoVe's settings and their defaults. They are described in docs/pretraining.md."""

from dataclasses import field

from ...settings import Positive, Rate
from ..labelling.configuration import WordEncoderConfig


class CoveConfig(WordEncoderConfig):
    model_type = "nnlp_cove"

    hidden_size: Positive = 128
    dropout: Rate = 0.2
    affix_dropout: Rate = 0.2
    weight_dropout: Rate = 0.0
    token_dropout: Rate = 0.0
    word_dropout: Rate = 0.05

    # Read off the training corpus. The first two stand for a sentence's edge and an unknown word.
    target_words: list[str] = field(default_factory=list)
