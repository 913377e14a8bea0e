"""SOUL's settings and their defaults. They are described in docs/soul.md."""

from typing import Annotated, Literal

from annotated_types import Interval

from ...settings import Count, Positive, Rate, Weight
from ..language.configuration import LanguageModelConfig


class SoulConfig(LanguageModelConfig):
    model_type = "nnlp_soul"

    order: Annotated[int, Interval(ge=2, le=1000)] = 48
    near_words: Positive = 4
    dim: Positive = 128
    hidden_size: Positive = 384
    num_layers: Positive = 1
    activation: Literal["gelu", "tanh"] = "gelu"
    dropout: Rate = 0.15
    word_dropout: Rate = 0.03
    output: Literal["soul", "classes", "softmax"] = "soul"
    clustering: Literal["learnt", "frequency"] = "learnt"
    shortlist: Count = 0
    classes: Count = 0
    shortlist_epochs: Weight = 0.5
    mix_order: Annotated[int, Interval(ge=0, le=100)] = 5
    precision: Literal["auto", "float32"] = "auto"

    # Read off the corpus.
    inner_nodes: int = 0
    # Fitted on the dev set.
    mix_weight: float = 0.3
