"""Classifying texts and pairs of texts, by our own network or by a Transformer."""

from .configuration import TextcatConfig
from .modeling import TextcatForSequenceClassification
from .task import TextcatTask

__all__ = ["TextcatConfig", "TextcatForSequenceClassification", "TextcatTask"]
