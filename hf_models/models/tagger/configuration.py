"""The tagger's settings and their defaults."""

from dataclasses import field
from typing import Annotated, Literal

from annotated_types import Ge, Predicate

from ...settings import Count, Positive, Rate
from ..base import VersionedConfig


def is_odd(number: int) -> bool:
    return number % 2 == 1


class TaggerConfig(VersionedConfig):
    """The settings are described in docs/tagger.md."""

    model_type = "nnlp_tagger"
    keys_to_ignore_at_inference = ["logits"]  # noqa: RUF012 - the Trainer then collects `tags`

    char_dim: Positive = 32
    char_width: Annotated[int, Ge(1), Predicate(is_odd)] = 5
    char_filters: Positive = 384
    spelling_dim: Positive = 128
    affix_buckets: Count = 8000
    word_dim: Count = 64
    min_word_count: Positive = 2
    max_words: Positive = 30_000
    hidden_size: Positive = 96
    num_layers: Positive = 2
    crf_states: Positive = 32
    dropout: Rate = 0.33
    affix_dropout: Rate = 0.5
    char_dropout: Rate = 0.02
    weight_dropout: Rate = 0.25
    word_dropout: Rate = 0.2
    token_dropout: Rate = 0.05
    join_rate: Rate = 0.7
    contraction_rate: Rate = 0.5
    precision: Literal["auto", "float32"] = "auto"

    # Read off the training corpus, as is id2label, whose labels join a tag's values with tabs.
    vocab_size: int = 0
    alphabet_size: int = 0
    columns: list[str] = field(default_factory=list)
    state_sizes: list[int] = field(default_factory=list)
    partial_labels: list[str] = field(default_factory=list)
