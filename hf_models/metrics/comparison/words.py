"""sacreBLEU's ways to split a segment into words."""

import re
from collections.abc import Iterable
from functools import cache

from sacrebleu.metrics import BLEU

from ...errors import InputError

# sacreBLEU's others download a model.
TOKENIZERS = ("13a", "intl", "char", "zh", "none", "ja-mecab", "ko-mecab")

# The longer codes of the languages that are split or stemmed in a way of their own.
_THREE_LETTERS = (
    "ara arb chi cmn zho jpn tha lao khm mya bur dan deu ger eng spa fin fra fre hun ita nob nor "
    "nld dut por ron rum rus swe"
)
_LONGEST_MEAN_WORD = 12
_FOR_LANGUAGE = {"zh": "zh", **dict.fromkeys(("ja", "th", "lo", "km", "my"), "char")}


def language_code(lang: str) -> str:
    """ "pt" for "pt-BR"."""
    code = re.split("[-_]", lang.lower())[0]
    if len(code) > 3 or (len(code) == 3 and code in _THREE_LETTERS):
        raise InputError(f"lang is {lang!r}; give the shortest code, such as de or zh, or xx.")
    return code


def has_few_spaces(texts: Iterable[str]) -> bool:
    words = [word for text in texts for word in text.split()]
    return sum(map(len, words)) > _LONGEST_MEAN_WORD * len(words)


class WordFinder:
    def __init__(self, tokenize: str | None, lang: str, lowercase: bool) -> None:
        self.name = tokenize or _FOR_LANGUAGE.get(language_code(lang), "13a")
        if self.name not in TOKENIZERS:
            raise InputError(
                f"Unknown tokenizer {tokenize!r}; choose from {', '.join(TOKENIZERS)}."
            )
        try:
            self._tokenize = BLEU(tokenize=self.name).tokenizer
        except RuntimeError:
            extra = f"sacrebleu[{self.name[:2]}]"
            raise InputError(f"The tokenizer {self.name} needs MeCab; install {extra}.") from None
        self._lowercase = lowercase
        self._split = cache(lambda text: self._tokenize(text).split())

    def __call__(self, segment: str) -> list[str]:
        text = (segment.lower() if self._lowercase else segment).rstrip()
        if self.name != "13a" or "\n" in text:
            return list(self._tokenize(text).split())
        # The rules of 13a never look past a space, and most chunks need none of them.
        words = []
        for chunk in text.split(" "):
            if chunk.isalnum():
                words.append(chunk)
            elif chunk[:-1].isalpha() and chunk[-1] in ".,:;?!":
                words += chunk[:-1], chunk[-1]
            else:
                words += self._split(chunk)
        return words
