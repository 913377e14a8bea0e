"""ELMo (Peters et al. 2018): a character CNN under forward and backward language models."""

from .configuration import ElmoConfig
from .modeling import ElmoModel
from .task import ElmoTask

__all__ = ["ElmoConfig", "ElmoModel", "ElmoTask"]
