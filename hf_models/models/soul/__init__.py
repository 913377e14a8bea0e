"""A feed-forward language model with a structured output layer."""

from .configuration import SoulConfig
from .modeling import SoulForCausalLM
from .task import SoulTask

__all__ = ["SoulConfig", "SoulForCausalLM", "SoulTask"]
