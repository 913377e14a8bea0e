"""Word vectors, and the vectors of texts that are made from them."""

from .configuration import Word2VecConfig
from .modeling import Word2VecModel
from .task import Word2VecTask

__all__ = ["Word2VecConfig", "Word2VecModel", "Word2VecTask"]
