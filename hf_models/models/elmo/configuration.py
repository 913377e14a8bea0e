"""ELMo's settings and their defaults. They are described in docs/pretraining.md."""

from ...settings import Count, Positive, Rate
from ..labelling.configuration import WordEncoderConfig


class ElmoConfig(WordEncoderConfig):
    model_type = "nnlp_elmo"

    char_filters: Positive = 512
    affix_buckets: Count = 20_000
    word_dim: Count = 0
    min_word_count: Positive = 3
    hidden_size: Positive = 256
    # A large corpus is read once, and noise would only slow the learning.
    dropout: Rate = 0.0
    affix_dropout: Rate = 0.0
    char_dropout: Rate = 0.0
    weight_dropout: Rate = 0.0
    token_dropout: Rate = 0.0
    word_dropout: Rate = 0.0
