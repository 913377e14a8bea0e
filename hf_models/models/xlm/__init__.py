"""XLM (Conneau and Lample 2019): causal, masked and translation language modelling."""

from .task import XlmTask

__all__ = ["XlmTask"]
