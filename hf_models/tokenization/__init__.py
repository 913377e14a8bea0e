"""From text to words, and from words to ids."""

from .splitting import WordSplitter
from .word_char import WordCharTokenizer

__all__ = ["WordCharTokenizer", "WordSplitter"]
