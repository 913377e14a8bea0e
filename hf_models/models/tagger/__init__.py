"""A tagger for parts of speech and morphology."""

from .configuration import TaggerConfig
from .modeling import TaggerForTokenClassification
from .task import TaggingTask

__all__ = ["TaggerConfig", "TaggerForTokenClassification", "TaggingTask"]
