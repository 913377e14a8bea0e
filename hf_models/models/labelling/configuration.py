"""The network's settings and their defaults. They are described in docs/model.md."""

from dataclasses import field
from typing import Annotated, Any, Literal

from annotated_types import Ge, Predicate

from ...settings import Count, Flag, Location, Positive, Rate, Weight
from ..base import VersionedConfig
from ..hub.tuning import Tuning


def is_odd(number: int) -> bool:
    return number % 2 == 1


Width = Annotated[int, Ge(1), Predicate(is_odd)]


class EncoderConfig(VersionedConfig):
    """From spellings to a vector for each word in its context."""

    char_encoder: Literal["cnn", "rnn", "none"] = "cnn"
    char_dim: Positive = 32
    char_width: Width = 5
    char_filters: Positive = 384
    char_hidden_size: Positive = 64
    spelling_dim: Positive = 128
    affix_buckets: Count = 8000
    context: Literal["bilstm", "birnn", "elman", "window"] = "bilstm"
    window_size: Count = 2
    hidden_size: Positive = 96
    num_layers: Positive = 2
    dropout: Rate = 0.33
    affix_dropout: Rate = 0.5
    char_dropout: Rate = 0.02
    weight_dropout: Rate = 0.25
    token_dropout: Rate = 0.05
    precision: Literal["auto", "float32"] = "auto"

    alphabet_size: int = 0


class WordTableConfig(EncoderConfig):
    """With a table of word vectors beside the spellings."""

    word_dim: Count = 64
    vectors: Location = ""
    freeze_vectors: Flag = False
    min_word_count: Positive = 2
    max_words: Positive = 30_000
    word_dropout: Rate = 0.2

    # Read off the training corpus.
    vocab_size: int = 0
    pretrained_words: int = 0


class WordEncoderConfig(WordTableConfig):
    """Of a network that is pretrained, to feed others."""

    encoder: Location = ""
    has_objective: bool = True
    """False inside another model, which needs none of the layers that only pretraining used."""


class NetworkConfig(WordTableConfig):
    """With a pretrained encoder too, if one is named."""

    encoder: Location = ""
    tuning: Tuning = "auto"
    encoder_dropout: Rate = 0.2

    # Read off the encoder, so that the saved model needs nothing else.
    encoder_config: dict[str, Any] = field(default_factory=dict)
    encoder_frame: list[list[int]] = field(default_factory=list)


class LabellerConfig(NetworkConfig):
    keys_to_ignore_at_inference = ["logits"]  # noqa: RUF012 - the Trainer then collects `tags`

    network: Literal["neural", "linear"] = "neural"
    output_layer: Literal["crf", "softmax"] = "crf"
    neighbour_weight: Weight = 0.0
    join_rate: Rate = 0.7

    # Read off the training corpus, as is id2label.
    feature_pairs: int = 0
    # Fitted on the dev set.
    confidence_temperature: float = 1.0
