"""A character-CNN + BiLSTM-CRF tagger for parts of speech and morphology."""

from .configuration import TaggerConfig
from .features import TaggerCollator
from .modeling import TaggerForTokenClassification
from .pipeline import SequenceTaggingPipeline
from .task import TaggingTask

__all__ = [
    "SequenceTaggingPipeline",
    "TaggerCollator",
    "TaggerConfig",
    "TaggerForTokenClassification",
    "TaggingTask",
]
