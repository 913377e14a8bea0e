"""The Transformer translator, and the running of any sequence-to-sequence checkpoint."""

from .configuration import TranslatorConfig
from .modeling import TranslatorForSeq2SeqLM
from .task import TranslationTask

__all__ = ["TranslationTask", "TranslatorConfig", "TranslatorForSeq2SeqLM"]
