"""Building SOUL, and fitting its mixture."""

from typing import Any, Self

import numpy as np
import torch

from ...kernels.ngram import START, UNKNOWN
from ...tokenization.splitting import SplittingRules
from ..language.configuration import UNKNOWN_COST
from ..language.features import stream_of
from ..language.task import LanguageModelTask
from ..ngram.estimation import estimate
from ..spool import SpooledCorpus
from ..text_task import Corpus
from .clustering import choose_sizes
from .configuration import SoulConfig
from .modeling import SoulForCausalLM

_ROUNDS_OF_EM = 50


class SoulTask(LanguageModelTask):
    config_class = SoulConfig
    model_class = SoulForCausalLM
    adamw_defaults = {"learning_rate": 0.004, "weight_decay": 0.5, "warmup": 0.01}  # noqa: RUF012
    model: SoulForCausalLM

    @classmethod
    def _build(cls, corpus: SpooledCorpus, config: Any, rules: SplittingRules | None) -> Self:
        tokenizer = cls._learn_tokenizer(corpus, config, rules)
        ids = stream_of(corpus, tokenizer).ids
        counts = np.bincount(ids, minlength=config.vocab_size)
        counts[START] = 0
        levels = estimate(ids, config.vocab_size, config.mix_order) if config.mix_order else []
        config.ngram_sizes = [len(level.words) for level in levels]
        config.unknown_cost = UNKNOWN_COST * bool(counts[UNKNOWN])
        choose_sizes(config)
        model = SoulForCausalLM(config)
        model.counts.copy_(torch.from_numpy(counts))
        model.plant_tree(by_embeddings=False)
        if config.clustering == "learnt" and config.classes > 1:
            model.events_until_clustering.fill_(int(config.shortlist_epochs * counts.sum()))
        if model.ngrams is not None:
            model.ngrams.fill(levels)
        return cls(model, tokenizer)

    def calibrate(self, records: Corpus) -> None:
        """Fit the n-gram model's weight to text that was not trained on."""
        if self.model.ngrams is None or not self.can_score(corpus := self.spooled(records)):
            return
        own, counted = self._components(stream_of(corpus, self.tokenizer).ids)
        weight = own.new_tensor(0.5)
        for _ in range(_ROUNDS_OF_EM):
            weight = (counted - own + weight.logit(eps=1e-4)).sigmoid().mean()
        self.model.config.mix_weight = round(weight.item(), 4)

    def evaluate(self, records: Corpus) -> dict[str, float]:
        """For a mixture, `network_score` is the perplexity of the network alone."""
        if self.model.ngrams is None:
            return super().evaluate(records)
        stream = stream_of(self.spooled(records), self.tokenizer)
        own, counted = self._components(stream.ids)
        scores = self._perplexity(self._events(stream, self.model.mix(own, counted)))
        return {**scores, "network_score": self._perplexity(self._events(stream, own))["score"]}

    @torch.inference_mode()
    def _components(self, ids: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        assert self.model.ngrams is not None
        inputs = self._inputs(ids)
        return self.model.network_log_probs(*inputs), self.model.ngrams(*inputs)
