"""NLTK's stemmers, by language code."""

import unicodedata
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from .words import language_code

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


class Stemmer(NamedTuple):
    name: str
    stem: Callable[[str], str]
    initial: Callable[[str], str]
    """Far quicker, and the same for any two words that have the same stem."""


def stemmer_for(lang: str) -> Stemmer | None:
    """English has Porter's, as in NLTK's METEOR and in rouge-score."""
    code = language_code(lang)
    if code != "en" and code not in _SNOWBALL:
        return None
    from nltk.stem import PorterStemmer, SnowballStemmer  # NLTK takes a second to import.

    if code == "en":
        return Stemmer("porter", cache(PorterStemmer().stem), itemgetter(0))
    # Only the Arabic stemmer takes prefixes off, and the Russian one respells letters.
    initial = (lambda word: "") if code in ("ar", "ru") else cache(_plain_initial)
    return Stemmer(_SNOWBALL[code], cache(SnowballStemmer(_SNOWBALL[code]).stem), initial)


def _plain_initial(word: str) -> str:
    first = unicodedata.normalize("NFD", word[0])[0].casefold()[0]
    return first if first.isalpha() else ""
