"""Splitting text into words by the rules of a spaCy tokenizer, without spaCy.

A model saves its pipeline's rules, so that transformers finds the same words as spaCy does.
The rules are described at https://spacy.io/usage/linguistic-features#how-tokenizer-works
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import TypedDict

Span = tuple[int, int]


class SplittingRules(TypedDict, total=False):
    """Regular expressions, and strings with a fixed split. With none, white space alone splits."""

    prefix_search: str
    suffix_search: str
    infix_finditer: str
    token_match: str
    url_match: str
    exceptions: dict[str, list[str]]


WHITE_SPACE_RULES = SplittingRules()
PUNCTUATION_RULES = SplittingRules(
    prefix_search=r"^[\"'“‘„«‹¿¡(\[{$£€]",
    suffix_search=r"(?:\.{2,}|[\"'”’»›)\]}.,;:!?…%。।؟،])$",
)
"""For a model that was built with no spaCy pipeline around it."""

_NEVER = "(?!)"
_CHUNK = re.compile(r"\S+")
# An exception can span single spaces, but no other white space.
_RUN = re.compile(r"\S+(?: \S+)*+")
_LONGEST_REMEMBERED = 64
# spaCy's way takes time in the square of a chunk's length, which starts to tell past this.
_LONG_CHUNK = 256
_AFFIX_REACH, _WHOLE_TOKEN_TRIES, _LONGEST_URL = 32, 16, 8192


class WordSplitter:
    def __init__(self, rules: SplittingRules) -> None:
        self._prefix = re.compile(rules.get("prefix_search", _NEVER)).search
        self._suffix = re.compile(rules.get("suffix_search", _NEVER)).search
        self._infixes = re.compile(rules.get("infix_finditer", _NEVER)).finditer
        self._is_token = re.compile(rules.get("token_match", _NEVER)).match
        self._is_url = re.compile(rules.get("url_match", _NEVER)).match
        self._exceptions = rules.get("exceptions", {})
        self._remembered = lru_cache(maxsize=50_000)(self._split_chunk)
        self._remembered_words = lru_cache(maxsize=50_000)(self.split_chunk)
        self._has_rules = any(rules.values())
        self._spans_spaces = any(len(text.split()) > 1 for text in self._exceptions)

    def spans(self, text: str) -> list[Span]:
        """Where each word starts and ends. White space is never a word."""
        return [span for run in _RUN.finditer(text) for span in self._split_run(text, *run.span())]

    def words(self, text: str) -> list[str]:
        """The same words as `spans` finds, but sooner."""
        if self._spans_spaces:
            return [text[start:end] for start, end in self.spans(text)]
        if not self._has_rules:
            return text.split()
        short, long = self._remembered_words, self.split_chunk
        chunks = (short(c) if len(c) <= _LONGEST_REMEMBERED else long(c) for c in text.split())
        return list(chain.from_iterable(chunks))

    def split_chunk(self, chunk: str) -> list[str]:
        """The words in a string that has no white space."""
        words = self._split_chunk(chunk)
        if len(words) == 1:
            return words
        starts = list(accumulate(map(len, words), initial=0))[:-1]
        return [chunk[start:end] for start, end in self._restore_exceptions(chunk, words, starts)]

    def _split_run(self, text: str, begin: int, end: int) -> Iterator[Span]:
        words: list[str] = []
        starts: list[int] = []
        for match in _CHUNK.finditer(text, begin, end):
            chunk, start = match[0], match.start()
            split = self._remembered if len(chunk) <= _LONGEST_REMEMBERED else self._split_chunk
            for word in split(chunk):
                words.append(word)
                starts.append(start)
                start += len(word)
        return self._restore_exceptions(text, words, starts)

    def _split_chunk(self, chunk: str, use_exceptions: bool = True) -> list[str]:
        """Peel affixes off both ends in turn, then split what is left at its infixes."""
        exceptions = self._exceptions if use_exceptions else {}
        front: list[str] = []
        back: list[str] = []
        if len(chunk) > _LONG_CHUNK:
            chunk = self._peel_long(chunk, front, back)
        while 0 < len(chunk) <= _LONG_CHUNK and not (chunk in exceptions or self._is_token(chunk)):
            head = _length(self._prefix(chunk))
            tail = 0 if chunk[head:] in exceptions else _length(self._suffix(chunk[head:]))
            if tail and chunk[:-tail] in exceptions:
                head = 0
            if not head and not tail:
                break
            front.append(chunk[:head])
            back.append(chunk[len(chunk) - tail :])
            chunk = chunk[head : len(chunk) - tail]
        middle = exceptions.get(chunk) or self._split_infixes(chunk)
        return [word for word in (*front, *middle, *reversed(back)) if word]

    def _peel_long(self, chunk: str, front: list[str], back: list[str]) -> str:
        """What is left when it is short, or has no affixes. Only its ends are searched."""
        start, end = 0, len(chunk)

        def prefix(reach: int) -> re.Match[str] | None:
            return self._prefix(chunk[start : min(start + reach, end)])

        def suffix(reach: int) -> re.Match[str] | None:
            return self._suffix(chunk[max(end - reach, start) : end])

        while end - start > _LONG_CHUNK:
            if len(front) < _WHOLE_TOKEN_TRIES and self._is_token(chunk[start:end]):
                break
            start += (head := _affix_length(prefix))
            end -= (tail := _affix_length(suffix))
            if not head and not tail:
                break
            front.append(chunk[start - head : start])
            back.append(chunk[end : end + tail])
        return chunk[start:end]

    def _split_infixes(self, core: str) -> list[str]:
        if self._is_token(core) or (len(core) <= _LONGEST_URL and self._is_url(core)):
            return [core]
        cuts = [cut for infix in self._infixes(core) if infix.start() for cut in infix.span()]
        return [core[start:end] for start, end in pairwise([0, *cuts, len(core)])]

    @cached_property
    def _broken_exceptions(self) -> dict[str, list[list[str]]]:
        """The words that each exception becomes inside a longer chunk, by their first."""
        by_first = defaultdict(list)
        for text in self._exceptions:
            has_affix = _length(self._prefix(text)) or _length(self._suffix(text))
            if text.strip() and (has_affix or any(self._infixes(text)) or " " in text):
                words = [word for part in text.split() for word in self._split_chunk(part, False)]
                by_first[words[0]].append(words)
        return dict(by_first)

    def _restore_exceptions(self, text: str, words: list[str], starts: list[int]) -> Iterator[Span]:
        """Find exceptions that the affix rules broke up. The longest, then the first, wins."""
        broken = self._broken_exceptions
        matches = [
            (-len(run), first)
            for first, word in enumerate(words)
            for run in broken.get(word, ())
            if words[first : first + len(run)] == run
        ]
        spans = [[(start, start + len(word))] for word, start in zip(words, starts, strict=True)]
        claimed: set[int] = set()
        for negative_length, first in sorted(matches):
            last = first - negative_length - 1
            pieces = self._exceptions.get(text[starts[first] : starts[last] + len(words[last])])
            if pieces and claimed.isdisjoint((first, last)):
                spans[first : last + 1] = [[]] * -negative_length
                spans[first] = list(pairwise(accumulate(map(len, pieces), initial=starts[first])))
            claimed.update(range(first, last + 1))
        return (span for group in spans for span in group)


def _affix_length(search: Callable[[int], re.Match[str] | None]) -> int:
    """`search` looks so many characters in from an end. An affix that nears that may go on."""
    reach = _AFFIX_REACH
    while 2 * (length := _length(search(reach))) > reach:
        reach *= 4
    return length


def _length(match: re.Match[str] | None) -> int:
    return len(match[0]) if match else 0
