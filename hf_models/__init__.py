"""Small models for transformers. The import registers their Auto classes and pipelines."""

from . import metrics, models
from .corpora import read_conllu
from .errors import InputError
from .models.labelling.pipeline import SequenceTaggingPipeline
from .models.labelling.task import TaggerCollator
from .models.ner import NerConfig, NerForTokenClassification, NerTask
from .models.tagger import TaggerConfig, TaggerForTokenClassification, TaggingTask
from .tokenization import WordCharTokenizer

models.register()

__all__ = [
    "InputError",
    "NerConfig",
    "NerForTokenClassification",
    "NerTask",
    "SequenceTaggingPipeline",
    "TaggerCollator",
    "TaggerConfig",
    "TaggerForTokenClassification",
    "TaggingTask",
    "WordCharTokenizer",
    "metrics",
    "read_conllu",
]
