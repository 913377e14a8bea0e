"""Small models for transformers. The import registers their Auto classes and pipelines."""

from . import metrics, models
from .corpora import read_conllu
from .errors import InputError
from .models.tagger import (
    SequenceTaggingPipeline,
    TaggerCollator,
    TaggerConfig,
    TaggerForTokenClassification,
    TaggingTask,
)
from .tokenization import WordCharTokenizer

models.register()

__all__ = [
    "InputError",
    "SequenceTaggingPipeline",
    "TaggerCollator",
    "TaggerConfig",
    "TaggerForTokenClassification",
    "TaggingTask",
    "WordCharTokenizer",
    "metrics",
    "read_conllu",
]
