"""Building and feeding CoVe."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...corpora.parallel import Pair, read_parallel
from ...corpora.text import count_words
from ...errors import InputError
from ...settings import check_settings
from ...tokenization.alphabet import fold
from ...tokenization.splitting import PUNCTUATION_RULES, WordSplitter
from ..encoders.word_model import WordModelTask, plant_by_frequency
from ..labelling.network import learn_words, start_model
from .configuration import CoveConfig
from .modeling import EDGE, UNKNOWN, CoveModel

_split_target = WordSplitter(PUNCTUATION_RULES).words


class CoveTask(WordModelTask):
    """Its records are dicts with a `source` and its `target`. The source is what it encodes."""

    config_class = CoveConfig
    model_class = CoveModel
    adamw_defaults = {"learning_rate": 0.005, "weight_decay": 0.05, "warmup": 0.03}  # noqa: RUF012

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[Pair]:
        return [pair for path in paths for pair in read_parallel(path)]

    @staticmethod
    def count_words(records: Sequence[Pair]) -> int:
        return sum(count_words(p["source"]) + count_words(p["target"]) for p in _whole(records))

    @classmethod
    def build(
        cls, records: Iterable[Pair], splitting_rules: Any = PUNCTUATION_RULES, **settings: Any
    ) -> Self:
        (chosen,) = check_settings(settings, CoveConfig)
        if chosen.get("encoder"):
            return cls.continued(chosen)
        if not (pairs := _whole(records)):
            raise InputError("No line of the corpus has both its sides; give parallel text.")
        config = CoveConfig(**chosen)
        split = WordSplitter(PUNCTUATION_RULES if splitting_rules is None else splitting_rules)
        forms = Counter(word for pair in pairs for word in split.words(pair["source"]))
        targets = Counter(fold(word) for pair in pairs for word in _split_target(pair["target"]))
        ranked = targets.most_common(config.max_words)
        known = {word: count for word, count in ranked if count >= config.min_word_count}
        config.target_words = ["[EDGE]", "[UNK]", *known]
        tokenizer = learn_words(config, forms, splitting_rules)
        model = start_model(CoveModel, config, tokenizer, forms)
        counts = [len(pairs), targets.total() - sum(known.values()), *known.values()]
        plant_by_frequency(model.output, np.array(counts))
        return cls(model, tokenizer)

    @cached_property
    def _target_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.model.config.target_words)}

    def training_set(self, records: Sequence[Pair]) -> list[dict[str, np.ndarray]]:
        has_rules = self.tokenizer.splitting_rules is not None
        split = self.tokenizer.tokenize if has_rules else _split_target
        return [
            {**self.tokenizer.features(split(pair["source"])), "labels": self._labels(pair)}
            for pair in _whole(records)
        ]

    def _labels(self, pair: Pair) -> np.ndarray:
        ids = [self._target_ids.get(fold(word), UNKNOWN) for word in _split_target(pair["target"])]
        return np.array([*ids, EDGE], np.int32)


def _whole(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair["source"].strip() and pair["target"].strip()]
