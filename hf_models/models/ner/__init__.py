"""Named entities, by the tagger's network over BIOES tags."""

from .configuration import NerConfig
from .modeling import NerForTokenClassification
from .task import NerTask

__all__ = ["NerConfig", "NerForTokenClassification", "NerTask"]
