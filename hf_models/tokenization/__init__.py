"""From text to words, and from words to ids."""

from .sentence_words import SentenceTokenizer
from .splitting import WordSplitter
from .word_char import WordCharTokenizer
from .word_ngram import WordNgramTokenizer

__all__ = ["SentenceTokenizer", "WordCharTokenizer", "WordNgramTokenizer", "WordSplitter"]
