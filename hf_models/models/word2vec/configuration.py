"""The settings of word vectors, and their defaults. They are described in docs/vectors.md."""

from typing import Annotated, Literal

from annotated_types import Gt, Interval

from ...corpora.vector_files import MAX_DIM
from ...settings import Flag, Positive, Rate
from ..base import VersionedConfig


class Word2VecConfig(VersionedConfig):
    model_type = "nnlp_word2vec"

    architecture: Literal["skipgram", "cbow"] = "skipgram"
    objective: Literal["negative", "nce", "hierarchical", "softmax"] = "negative"
    dim: Annotated[int, Interval(ge=1, le=MAX_DIM)] = 100
    window: Annotated[int, Interval(ge=1, le=1000)] = 5
    negatives: Annotated[int, Interval(ge=1, le=1000)] = 5
    min_count: Positive = 5
    sample: Rate = 1e-3
    lowercase: Flag = True
    min_ngram: Positive = 3
    max_ngram: Annotated[int, Interval(ge=0, le=20)] = 0
    ngram_buckets: Annotated[int, Interval(ge=0, le=20_000_000)] = 0
    pooling: Literal["sif", "mean"] = "sif"
    sif_smoothing: Annotated[float, Gt(0)] = 1e-3

    # Read off the corpus, or off a file of vectors.
    vocab_size: int = 0
    total_count: int = 0
    vocab_ngrams: int = 0
    has_output_layer: bool = True

    @property
    def averages(self) -> bool:
        """Whether a word is predicted once, from the mean of its context."""
        return self.architecture in ("cbow", "dm")

    @property
    def noise_words(self) -> int:
        return self.negatives if self.objective in ("negative", "nce") else 0
