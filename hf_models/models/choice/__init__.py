"""SWAG-style multiple choice (Zellers et al. 2018), by transformers' own head."""

from .task import ChoiceTask

__all__ = ["ChoiceTask"]
