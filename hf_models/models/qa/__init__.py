"""Extractive question answering, by transformers' own head."""

from .task import QaTask

__all__ = ["QaTask"]
