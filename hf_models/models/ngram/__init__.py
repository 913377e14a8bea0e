"""A back-off n-gram language model."""

from .modeling import NgramConfig, NgramForCausalLM
from .task import NgramTask

__all__ = ["NgramConfig", "NgramForCausalLM", "NgramTask"]
