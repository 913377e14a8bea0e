"""BERT (Devlin et al. 2019): masked language modelling with next-sentence prediction."""

from .task import BertTask

__all__ = ["BertTask"]
