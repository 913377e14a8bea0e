"""Building, feeding, running and scoring a translator."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, TokenizersBackend

from ...corpora.parallel import Pair, read_parallel
from ...corpora.text import WordSpans
from ...errors import InputError
from ...layers.rounding import rounded_products
from ...ragged import Ragged
from ...settings import check_settings
from ...tokenization.sentences import Span
from ..base import Collate, Task
from ..loading import load_whole, reading
from ..threads import usable_threads
from .codecs import Codec, SubwordCodec, clean_source, clean_target, learn_tokenizer
from .configuration import TranslatorConfig, suited_dropout
from .decoding import Decoding
from .documents import Part, describe, translate_parts
from .engines import CTranslate2Engine, GenerateEngine, is_convertible, most_positions
from .features import PairFeatures, checked_pair, collate_pairs
from .modeling import TranslatorForSeq2SeqLM
from .ranking import rank_translations
from .scoring import score_translations
from .search import Engine

_logger = logging.getLogger(__name__)

_PAIRS_IN_BLOCK = 10_000
# Halving a sentence that is shorter than this costs more than its length does.
_SHORTEST_LIMIT = 32


class TranslationTask(Task):
    """Its records are dicts of `source` and `target`. It runs any sequence-to-sequence model."""

    config_class = TranslatorConfig
    model_class = TranslatorForSeq2SeqLM
    tokenizer_class = TokenizersBackend
    score_name = "BLEU"
    adamw_defaults = {"learning_rate": 0.003, "warmup": 0.1, "weight_decay": 0.1}  # noqa: RUF012

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model, tokenizer)
        is_ours = isinstance(model, TranslatorForSeq2SeqLM)
        self.codec = (SubwordCodec if is_ours else Codec)(tokenizer)
        self._converted: tuple[object, Engine] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.tokenizer)

    @classmethod
    def runs(cls, model: Any) -> bool:
        return bool(model.config.is_encoder_decoder and model.can_generate())

    @classmethod
    def from_pretrained(
        cls, name_or_path: str | Path, prefix: str | None = None, **options: Any
    ) -> Self:
        """A `prefix`, such as T5's instruction, starts each source. It is saved with the model."""
        try:
            config = AutoConfig.from_pretrained(name_or_path, **options)
        except InputError:
            raise
        except ValueError:
            config = None
        if type(config) not in AutoModelForSeq2SeqLM._model_mapping:
            raise InputError(
                f"{name_or_path} holds no sequence-to-sequence model; "
                "name the folder that has its config.json."
            )
        model = load_whole(AutoModelForSeq2SeqLM, name_or_path, **options)
        if prefix is not None:
            model.config.prefix = prefix
        with reading(name_or_path):
            return cls(model, AutoTokenizer.from_pretrained(name_or_path, **options))

    @staticmethod
    def read(*paths: str | Path, word_spans: WordSpans | None = None) -> list[Pair]:
        return [pair for path in paths for pair in read_parallel(path)]

    @staticmethod
    def count_words(records: Iterable[Pair]) -> int:
        """The targets' words, and their ends."""
        return sum(len(pair["target"].split()) + 1 for pair in records)

    @classmethod
    def build(cls, records: Iterable[Pair], splitting_rules: Any = None, **settings: Any) -> Self:
        """Subwords need no `splitting_rules`."""
        config = TranslatorConfig(**check_settings(settings, TranslatorConfig)[0])
        pairs = list(map(checked_pair, records))
        sides = [(clean_source(pair["source"]), clean_target(pair["target"])) for pair in pairs]
        whole = [pair for pair in sides if all(pair)]
        if not whole:
            raise InputError("No pair has both a source and a target; check the corpus.")
        tokenizer = learn_tokenizer((text for pair in whole for text in pair), config)
        config.vocab_size = len(tokenizer)
        task = cls(TranslatorForSeq2SeqLM(config), tokenizer)

        features = task.training_set(pairs)
        too_long = f"over max_pieces={config.max_pieces}"
        if not features:
            raise InputError(f"Every pair has {too_long}; give a sentence a line.")
        if len(features) < len(pairs):
            counts = len(pairs) - len(whole), len(whole) - len(features), too_long, len(pairs)
            _logger.warning("Left out %d pairs with an empty side and %d with %s, of %d.", *counts)
        longest = max(int(features.sources.lengths.max()), _SHORTEST_LIMIT)
        config.longest_source = min(longest, config.max_pieces)
        if "dropout" not in settings:
            config.dropout = suited_dropout(len(features.targets.values))
        task.model.is_target.zero_()[np.unique(features.targets.values)] = True
        return task

    @property
    def prefix(self) -> str:
        return getattr(self.model.config, "prefix", None) or ""

    def _limit(self, name: str) -> int:
        """Another checkpoint takes our default, if it has the positions."""
        config = self.model.config
        return min(getattr(config, name, getattr(TranslatorConfig, name)), most_positions(config))

    def training_set(self, records: Iterable[Pair]) -> PairFeatures:
        """Pairs that have an empty side, or are too long, are left out."""
        pairs, limit = list(map(checked_pair, records)), self._limit("max_pieces")
        sides: list[list[Ragged]] = [[], []]
        for start in range(0, len(pairs), _PAIRS_IN_BLOCK):
            block = pairs[start : start + _PAIRS_IN_BLOCK]
            block = [pair for pair in block if pair["source"].strip() and pair["target"].strip()]
            kept = [
                ids for ids in zip(*self._encode(block), strict=True) if max(map(len, ids)) <= limit
            ]
            for side, blocks in enumerate(sides):
                blocks.append(Ragged.of([ids[side] for ids in kept]))
        return PairFeatures(*map(Ragged.joined, sides))

    def encode(self, pair: Pair) -> dict[str, list[int]]:
        """One pair's ids, however long. It also serves as a function for `Dataset.map`."""
        (source,), (target,) = self._encode([checked_pair(pair)])
        return {"input_ids": source, "labels": target}

    def _encode(self, pairs: list[Pair]) -> tuple[list[list[int]], list[list[int]]]:
        sources = self.codec.sources([self.prefix + clean_source(p["source"]) for p in pairs])
        return sources, self.codec.targets([clean_target(pair["target"]) for pair in pairs])

    @property
    def collate(self) -> Collate:
        subwords = getattr(self.codec, "subwords", None)
        share = getattr(self.model.config, "regularisation", 0)
        return partial(collate_pairs, self.tokenizer.pad_token_id, subwords, share)

    def summed_loss(self, batch: Any) -> torch.Tensor:
        device = self.model.device
        with rounded_products(device, device.type != "cpu"):
            return super().summed_loss(batch)

    def predict(
        self,
        inputs: Sequence[str],
        sentences: Sequence[list[Span] | None] | None = None,
        **options: Any,
    ) -> list[dict[str, Any]]:
        """Each text's translation. `sentences` may say where a text's own start and end."""
        chosen = Decoding.of(**options)
        found = self.translate_parts(inputs, sentences, chosen)
        return [describe(t, own, chosen.n_best) for t, own in zip(inputs, found, strict=True)]

    def translate_parts(
        self, texts: Sequence[str], sentences: Sequence[list[Span] | None] | None, chosen: Decoding
    ) -> list[list[list[Part]]]:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("A translator takes a list of strings; give each text as one.")
        prefix = self.prefix if chosen.prefix is None else chosen.prefix
        if chosen.length_penalty is None:
            saved = self.model.generation_config.length_penalty
            chosen = replace(chosen, length_penalty=1.0 if saved is None else saved)
        longest = self._limit("longest_source")
        if prefix and len(self.codec.sources([prefix])[0]) > longest // 2:
            raise InputError(f"The prefix takes over half of the {longest} pieces; shorten it.")
        translate = partial(
            rank_translations,
            codec=self.codec,
            engine=self._engine(chosen),
            options=replace(chosen, prefix=prefix),
            longest=longest,
        )
        return translate_parts(texts, sentences or [None] * len(texts), translate)

    def _engine(self, chosen: Decoding) -> Engine:
        model = self.model
        if chosen.engine == "generate" or model.device.type != "cpu" or not is_convertible(model):
            return GenerateEngine(model)
        # Fused optimizers write to parameters without raising their versions.
        weights = list(model.parameters())
        values = torch.stack([weight.data.ravel()[-1] for weight in weights]).tolist()
        versions = [weight.is_inference() or weight._version for weight in weights]
        state = values, versions, chosen.precision, usable_threads(), os.getpid()
        if self._converted is None or self._converted[0] != state:
            engine = CTranslate2Engine(model, self.tokenizer, int8=chosen.precision == "auto")
            self._converted = state, engine
        return self._converted[1]

    def can_score(self, records: Iterable[Pair]) -> bool:
        return any(pair["target"].strip() for pair in records)

    def evaluate(self, records: Iterable[Pair], **options: Any) -> dict[str, float]:
        """BLEU, as the score, and chrF."""
        pairs = list(map(checked_pair, records))
        found = self.predict([pair["source"] for pair in pairs], **options)
        predictions = [one["translation_text"] for one in found]
        references = [clean_target(pair["target"]) for pair in pairs]
        return {**score_translations(predictions, references), "segments": len(pairs)}
