"""The forms in which vocabularies hold words, and their spellings as character ids."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

PADDING, END_OF_WORD = 0, 1
LOWER_CASE, _TITLE, _UPPER, _MIXED = 2, 3, 4, 5
_FIRST_CATEGORY = 6
_CATEGORIES = "LMNPSZC"
_FIRST_CHARACTER = _FIRST_CATEGORY + len(_CATEGORIES)


def fold(word: str) -> str:
    """The form that vocabularies hold: lower case, with accents composed."""
    if word.isascii():
        return word.lower()
    # Python lowers the Turkish dotted capital to an i and a second dot.
    return unicodedata.normalize("NFC", word).replace("İ", "i").lower()


def normal_form(word: str, lowercase: bool) -> str:
    """With accents composed. The lower case is `str.lower`'s, as spaCy's `token.lower_` is."""
    return unicodedata.normalize("NFC", word.lower() if lowercase else word)


def count_folded(forms: Mapping[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for form, count in forms.items():
        counts[fold(form)] += count
    return counts


class Alphabet(dict[str, int]):
    """A word is spelt as a mark for its letter case, its folded characters, and an end mark.

    A character that is not in the alphabet reads as its Unicode category, such as "a symbol".
    """

    def __init__(self, characters: str) -> None:
        super().__init__({c: _FIRST_CHARACTER + i for i, c in enumerate(characters)})
        self[" "] = self[" "]  # Spaces stand in for the marks, so their lookup must be quick.
        self.characters = characters
        self.size = _FIRST_CHARACTER + len(characters)

    def __missing__(self, character: str) -> int:
        return _FIRST_CATEGORY + _CATEGORIES.index(unicodedata.category(character)[0])

    def spell(self, words: Sequence[str], folded: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The ids of all the words, end to end, and how many belong to each."""
        counts = np.fromiter(map(len, folded), np.int64, len(folded)) + 2
        ends = counts.cumsum()
        text = f" {'  '.join(folded)} " if folded else ""
        ids = np.fromiter(map(self.__getitem__, text), np.int64, len(text))
        ids[ends - counts] = [LOWER_CASE if word.islower() else _case(word) for word in words]
        ids[ends - 1] = END_OF_WORD
        return ids, counts


class OpenAlphabet(Alphabet):
    """Every character has an id, by its code point, so no corpus is needed. Some share one."""

    def __init__(self, buckets: int) -> None:
        self._buckets = buckets
        super().__init__("")
        self.size += buckets

    def __missing__(self, character: str) -> int:
        self[character] = number = _FIRST_CHARACTER + ord(character) % self._buckets
        return number


def _case(word: str) -> int:
    if word == word.lower():
        return LOWER_CASE
    if word[1:] == word[1:].lower():
        return _TITLE
    return _UPPER if word.isupper() else _MIXED
