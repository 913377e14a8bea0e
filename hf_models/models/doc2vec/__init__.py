"""Paragraph vectors, which are learnt along with word vectors."""

from .configuration import Doc2VecConfig
from .modeling import Doc2VecModel
from .task import Doc2VecTask

__all__ = ["Doc2VecConfig", "Doc2VecModel", "Doc2VecTask"]
