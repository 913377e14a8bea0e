"""What the tasks share that learn from unlabelled text."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Self

from transformers import PreTrainedConfig

from ..corpora.plain import corpus_files, read_plain
from ..corpora.text import WordSpans
from ..errors import InputError
from ..settings import check_settings
from ..tokenization.splitting import PUNCTUATION_RULES, SplittingRules
from .base import Task
from .spool import SpooledCorpus, Text, checked_words, split_parts, text_of

Corpus = SpooledCorpus | Iterable[Text]

_CORPUS_RULES: Any = object()


class TextTask(Task):
    """Its records are texts, or a `SpooledCorpus` or a `datasets.Dataset` of them."""

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        """It opens the other models of its family too, as their own tasks."""
        model_type = PreTrainedConfig.get_config_dict(name_or_path, **options)[0].get("model_type")
        family: Any = next(base for base in cls.__mro__ if TextTask in base.__bases__)
        for other in (family, *family.__subclasses__()):
            if other is not cls and getattr(other.config_class, "model_type", "") == model_type:
                task: Self = other.from_pretrained(name_or_path, **options)
                return task
        return super().from_pretrained(name_or_path, **options)

    @staticmethod
    def read(
        *paths: str | Path,
        word_spans: WordSpans | None = None,
        splitting_rules: SplittingRules = PUNCTUATION_RULES,
    ) -> SpooledCorpus:
        parts = chain.from_iterable(map(read_plain, corpus_files(paths)))
        if word_spans:
            return SpooledCorpus(split_parts(parts, word_spans), None)
        return SpooledCorpus(parts, splitting_rules)

    @staticmethod
    def count_words(records: Corpus) -> int:
        return spooled(records, PUNCTUATION_RULES).words

    @classmethod
    def build(
        cls,
        records: Corpus,
        splitting_rules: SplittingRules | None = _CORPUS_RULES,
        **settings: Any,
    ) -> Self:
        (chosen,) = check_settings(settings, cls.config_class)
        is_given = splitting_rules is not _CORPUS_RULES
        corpus = spooled(records, splitting_rules if is_given else PUNCTUATION_RULES)
        if not corpus.words:
            raise InputError("The corpus has no words; give a file of text.")
        rules = splitting_rules if is_given else corpus.splitting_rules
        return cls._build(corpus, cls.config_class(**chosen), rules)

    @classmethod
    @abstractmethod
    def _build(cls, corpus: SpooledCorpus, config: Any, rules: SplittingRules | None) -> Self: ...

    def words_of(self, text: Text | Mapping[str, Any]) -> Sequence[str]:
        content = text_of(text)
        return (
            self.tokenizer.tokenize(content) if isinstance(content, str) else checked_words(content)
        )

    def spooled(self, records: Corpus) -> SpooledCorpus:
        return spooled(records, self.tokenizer.splitting_rules)


def spooled(records: Corpus, rules: SplittingRules | None) -> SpooledCorpus:
    return records if isinstance(records, SpooledCorpus) else SpooledCorpus(records, rules)
