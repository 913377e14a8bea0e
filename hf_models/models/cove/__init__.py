"""CoVe (McCann et al. 2017): a BiLSTM that learns by translating, beside its word vectors."""

from .configuration import CoveConfig
from .modeling import CoveModel
from .task import CoveTask

__all__ = ["CoveConfig", "CoveModel", "CoveTask"]
