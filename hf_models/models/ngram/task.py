"""Estimating an n-gram model, and trading it with other programs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from ...corpora.arpa import read_arpa, write_arpa
from ...layers.ngram_table import Level
from ...settings import Weight
from ...tokenization.sentence_words import MARKS, SentenceTokenizer
from ...tokenization.splitting import WHITE_SPACE_RULES, SplittingRules
from ..language.configuration import UNKNOWN_COST
from ..language.features import stream_of
from ..language.task import LanguageModelTask
from ..spool import SpooledCorpus
from .estimation import estimate
from .modeling import NgramConfig, NgramForCausalLM


class CountingSettings:
    epochs: Weight = 0
    """A workflow that trains either kind of language model passes zero."""


class NgramTask(LanguageModelTask):
    config_class = NgramConfig
    model_class = NgramForCausalLM
    model: NgramForCausalLM

    @classmethod
    def _build(cls, corpus: SpooledCorpus, config: Any, rules: SplittingRules | None) -> Self:
        tokenizer = cls._learn_tokenizer(corpus, config, rules)
        ids, smoothed = stream_of(corpus, tokenizer).ids, config.smoothing != "none"
        return cls._of(estimate(ids, config.vocab_size, config.order, smoothed), config, tokenizer)

    @classmethod
    def from_arpa(
        cls, path: str | Path, splitting_rules: SplittingRules | None = WHITE_SPACE_RULES
    ) -> Self:
        """By default, text is split at white space, as KenLM splits it."""
        words, orders = read_arpa(path, MARKS)
        config: Any = NgramConfig()
        config.update({"order": len(orders), "vocab_size": len(words)})
        tokenizer = SentenceTokenizer.from_words(words[len(MARKS) :], False, splitting_rules)
        return cls._of([Level(*order) for order in orders], config, tokenizer)

    @classmethod
    def _of(cls, levels: Sequence[Level], config: Any, tokenizer: SentenceTokenizer) -> Self:
        config.ngram_sizes = [len(level.words) for level in levels]
        model = NgramForCausalLM(config)
        model.ngrams.fill(levels)
        config.unknown_cost = UNKNOWN_COST * model.ngrams.has_seen_unknown()
        return cls(model.eval(), tokenizer)

    def write_arpa(self, path: str | Path) -> None:
        table = self.model.ngrams
        write_arpa(path, self.tokenizer.words, table.sizes, table.levels())
