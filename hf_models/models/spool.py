"""A corpus that is read once, and then kept on disk as numbers."""

import hashlib
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..corpora.plain import Part
from ..corpora.text import WordSpans
from ..errors import InputError
from ..kernels.windows import END_OF_TEXT
from ..tokenization.alphabet import normal_form
from ..tokenization.splitting import PUNCTUATION_RULES, SplittingRules, WordSplitter

Text = str | Sequence[str]
"""A string, or its words."""

_TEXT_COLUMNS: dict[str, Any] = {"text": str | list, "words": list, "tokens": list}
_ID = np.dtype("<i4")
_END = np.array(END_OF_TEXT, _ID).tobytes()
_BYTES_IN_BLOCK = 1 << 22
_MOST_REMEMBERED_CHUNKS = 1_000_000


class _Memo(dict[str, bytes]):
    def __init__(self, find: Callable[[str], bytes]) -> None:
        self._find = find

    def __missing__(self, key: str) -> bytes:
        self[key] = value = self._find(key)
        return value


class SpooledCorpus:
    """Each word is the number of its form, and each text is followed by END_OF_TEXT.

    Only the distinct forms are in memory; the numbers are in a temporary file. `texts` may be a
    generator, and a text with no words is left out.
    """

    def __init__(
        self,
        texts: Iterable[Text | Part],
        splitting_rules: SplittingRules | None = PUNCTUATION_RULES,
    ) -> None:
        if isinstance(texts, str):
            raise TypeError("A corpus is a list or stream of texts, not one string.")
        self.splitting_rules = splitting_rules
        self.forms: list[str] = []
        self.counts = np.zeros(0, np.int64)
        self.size = self.texts = 0
        self._open()
        digest = hashlib.sha256()
        for block in self._number(texts):
            self._file.write(block)
            digest.update(block)
            ids = np.frombuffer(block, _ID)
            counts = np.bincount(ids[ids >= 0], minlength=len(self.forms))
            counts[: len(self.counts)] += self.counts
            self.counts, self.size = counts, self.size + len(ids)
        self._file.flush()
        digest.update("\0".join(self.forms).encode("utf-8", "surrogatepass"))
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        return self.texts

    @property
    def words(self) -> int:
        return self.size - self.texts

    def normal_forms(self, lowercase: bool) -> list[str]:
        return [normal_form(form, lowercase) for form in self.forms]

    def count_forms(self, lowercase: bool) -> Counter[str]:
        """The counts of the words' normal forms."""
        counts: Counter[str] = Counter()
        for form, count in zip(self.normal_forms(lowercase), self.counts.tolist(), strict=True):
            counts[form] += count
        return counts

    def check_not_empty(self) -> Self:
        if not self.words:
            raise InputError(
                "The corpus has no words. A generator can be read only once, so give both `build` "
                "and the training the same SpooledCorpus of it."
            )
        return self

    def read(self, start: int, end: int) -> np.ndarray:
        """A stretch of the numbers. Threads and forked processes may read at once."""
        count = min(end, self.size) - start
        if count <= 0:
            return np.zeros(0, _ID)
        return np.array(np.memmap(self._file, _ID, "r", start * _ID.itemsize, count))

    def stretches(self) -> list[tuple[int, int]]:
        """The whole corpus, in starts and ends for `read`."""
        size = _BYTES_IN_BLOCK // _ID.itemsize
        return [(start, start + size) for start in range(0, self.size, size)]

    def _open(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the corpus
        weakref.finalize(self, self._file.close)

    def _number(self, texts: Iterable[Text | Part]) -> Iterator[bytearray]:
        rules = self.splitting_rules
        split = WordSplitter(rules).split_chunk if rules else None
        words = _Memo(self._add_form)
        chunks = _Memo(lambda c: b"".join(map(words.__getitem__, split(c)))) if split else words
        block, has_words = bytearray(), False
        for text in texts:
            content, ends_text = text if isinstance(text, Part) else (text_of(text), True)
            if not isinstance(content, str):
                numbers = b"".join(map(words.__getitem__, checked_words(content)))
            elif rules is None:
                raise TypeError("With no splitting rules, each text must be a list of words.")
            else:
                numbers = b"".join(map(chunks.__getitem__, content.split()))
            block += numbers
            has_words = has_words or bool(numbers)
            if ends_text and has_words:
                block += _END
                self.texts, has_words = self.texts + 1, False
            if len(block) >= _BYTES_IN_BLOCK:
                yield block
                block = bytearray()
                if split and len(chunks) > _MOST_REMEMBERED_CHUNKS:
                    chunks.clear()
        yield block

    def _add_form(self, form: str) -> bytes:
        if not form.strip():
            return b""
        self.forms.append(form)
        return (len(self.forms) - 1).to_bytes(_ID.itemsize, "little")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_file": [self.read(*ends) for ends in self.stretches()]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()
        self._file.writelines(state["_file"])
        self._file.flush()


def text_of(row: Any) -> Any:
    """A row of a `datasets.Dataset` stands for its text, or for its list of words."""
    if isinstance(row, str) or not isinstance(row, Mapping):
        return row
    for name, kind in _TEXT_COLUMNS.items():
        if isinstance(row.get(name), kind):
            return row[name]
    raise InputError(f'The row {row!r:.60} has no "text" or "words"; rename its column.')


def checked_words(words: Any) -> Sequence[str]:
    if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
        raise TypeError(f"Each input must be a string or a list of words, not {words!r:.60}.")
    return words


def split_parts(parts: Iterable[Part], word_spans: WordSpans) -> Iterator[Part]:
    """For a language whose words are found by code, and not by rules."""
    for text, ends_text in parts:
        words = [text[i:j] for i, j in word_spans(text)] if isinstance(text, str) else text
        yield Part(words, ends_text)
