"""Scoring text with a language model, and asking it for words."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from ... import metrics
from ...errors import InputError
from ...kernels.ngram import START, UNKNOWN
from ...layers.packed import to_numpy
from ...tokenization.sentence_words import MARKS, SentenceTokenizer, Stream
from ...tokenization.splitting import SplittingRules
from ..base import Collate
from ..spool import SpooledCorpus, Text, checked_words
from ..text_task import Corpus, TextTask
from .configuration import LanguageModelConfig
from .features import Stretches, collate_sentences, stream_of
from .modeling import LanguageModel
from .sampling import draw_sentences

Sentences = Sequence[Sequence[str]]
LINE_BREAK = re.compile(r"[\r\n]")
_SAMPLES_IN_BATCH = 64
_LOWEST_TEMPERATURE = 0.001


class Events(NamedTuple):
    """Each sentence's words and then its end, for all the sentences in a row."""

    logprobs: np.ndarray
    is_unknown: np.ndarray


class LanguageModelTask(TextTask):
    """Each line of a text is a sentence."""

    config_class: ClassVar[type[LanguageModelConfig]] = LanguageModelConfig
    tokenizer_class = SentenceTokenizer
    score_name, lower_is_better = "Perplexity", True
    model: LanguageModel
    tokenizer: SentenceTokenizer

    @staticmethod
    def _learn_tokenizer(
        corpus: SpooledCorpus, config: Any, rules: SplittingRules | None
    ) -> SentenceTokenizer:
        ranked = corpus.count_forms(config.lowercase).most_common()
        words = [w for w, count in ranked if count >= config.min_count and w != MARKS[UNKNOWN]]
        if not words:
            raise InputError(
                f"None of the corpus's {corpus.words:,} words occurs min_count={config.min_count} "
                "times; give more text, or lower min_count."
            )
        config.vocab_size = len(MARKS) + len(words)
        return SentenceTokenizer.from_words(words, config.lowercase, rules)

    def training_set(self, records: Corpus) -> Stretches:
        ids = stream_of(self.spooled(records).check_not_empty(), self.tokenizer).ids
        return Stretches(ids, self.model.config.order - 1)

    def encode(self, text: Text | Mapping[str, Any]) -> dict[str, np.ndarray]:
        """One sentence's inputs. It also serves as a function for `Dataset.map`."""
        return {"input_ids": self.tokenizer.stream([self.words_of(text)]).ids}

    @property
    def collate(self) -> Collate:
        return partial(collate_sentences, self.tokenizer)

    def predict(self, inputs: Sentences) -> Events:
        return self._predict_stream(self.tokenizer.stream(inputs))

    @torch.inference_mode()
    def _predict_stream(self, stream: Stream) -> Events:
        inputs = self._inputs(stream.ids)
        return self._events(stream, self.model.log_probs(*inputs))

    def _inputs(self, ids: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """The stream, and the places that an event follows."""
        if self.model.training:
            self.model.eval()
        stream = torch.from_numpy(ids).to(self.device)
        return stream, torch.from_numpy(np.flatnonzero(ids[1:] != START)).to(stream.device)

    def _events(self, stream: Stream, logprobs: torch.Tensor) -> Events:
        is_unknown = stream.is_unknown[stream.ids != START]
        cost = np.float32(self.model.config.unknown_cost)
        return Events(to_numpy(logprobs) - is_unknown * cost, is_unknown)

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def sentences(self, text: Text) -> Sentences:
        if not isinstance(text, str):
            return [checked_words(text)]
        return list(filter(None, map(self.tokenizer.tokenize, LINE_BREAK.split(text))))

    def score(self, texts: Sequence[Text]) -> list[dict[str, Any]]:
        """For each text: `logprob`, `perplexity`, how many words are `unknown`, its `words` and
        their `logprobs`, and the log-probabilities of its sentences' `ends`.
        """
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, not one string.")
        return self.score_sentences(list(map(self.sentences, texts)))

    def score_sentences(self, texts: Sequence[Sentences]) -> list[dict[str, Any]]:
        """The same for texts that are lists of sentences. With none, it is an empty sentence."""
        texts = [text or [[]] for text in texts]
        logprobs, is_unknown = self.predict([sentence for text in texts for sentence in text])
        sizes = np.array([sum(map(len, text)) + len(text) for text in texts], np.int64)
        firsts = sizes.cumsum() - sizes
        totals = np.add.reduceat(logprobs, firsts, dtype=np.float64)
        unknown = np.add.reduceat(is_unknown, firsts, dtype=np.int64)
        columns = totals.tolist(), np.exp(-totals / sizes).tolist(), unknown.tolist()
        values = iter(logprobs.tolist())
        return [_scored(text, values, *row) for text, *row in zip(texts, *columns, strict=True)]

    def rescore(
        self,
        texts: Sequence[Text],
        scores: Sequence[float] | None = None,
        weight: float = 1.0,
        word_bonus: float = 0.0,
        sentences: Callable[[Any], Sentences] | None = None,
    ) -> list[dict[str, Any]]:
        """Each text's `index`, `text`, `logprob` and new `score`, the best first.

        That is its score, plus `weight` times its log-probability, plus `word_bonus` a word.
        """
        found = self.score_sentences(list(map(sentences or self.sentences, texts)))
        ranking = []
        for i, (given, one) in enumerate(zip(scores or [0] * len(texts), found, strict=True)):
            total = given + (weight and weight * one["logprob"]) + word_bonus * len(one["words"])
            ranking.append(
                {"index": i, "text": texts[i], "logprob": one["logprob"], "score": total}
            )
        return sorted(ranking, key=lambda one: -one["score"])

    def next_words(self, text: Text, count: int = 10) -> list[tuple[str, float]]:
        """The likeliest words after the text, with their probabilities. </s> is the end."""
        if count < 1:
            raise InputError(f"The count is {count}; ask for at least 1 word.")
        with torch.inference_mode():
            chances = self.model(self._prompt(text), logits_to_keep=1).logits[0, -1].exp()
        values, ids = chances.topk(min(count, int(chances.count_nonzero())))
        return [
            (self.tokenizer.words[i], p) for i, p in zip(ids.tolist(), values.tolist(), strict=True)
        ]

    def sample(
        self, text: Text = "", count: int = 1, temperature: float = 1.0, max_words: int = 200
    ) -> list[list[str]]:
        """The words of `count` ways to finish the text. They are drawn with torch's seed."""
        if min(count, max_words) < 1 or not _LOWEST_TEMPERATURE <= temperature < math.inf:
            raise InputError(
                "The count and length must be above 0, and the temperature over 0.001."
            )
        prompt, drawn = self._prompt(text), []
        for done in range(0, count, _SAMPLES_IN_BATCH):
            prompts = prompt.expand(min(count - done, _SAMPLES_IN_BATCH), -1)
            drawn += draw_sentences(self.model, prompts, temperature, max_words)
        return [[self.tokenizer.words[i] for i in ids] for ids in drawn]

    def _prompt(self, text: Text) -> torch.Tensor:
        last = self.sentences(text)[-1:] or [[]]
        return self._inputs(self.tokenizer.stream(last).ids)[0][None, :-1]

    def can_score(self, records: Corpus) -> bool:
        return self.spooled(records).words > 0

    def evaluate(self, records: Corpus) -> dict[str, float]:
        """Each text is a sentence, and one with no words is left out."""
        stream = stream_of(self.spooled(records), self.tokenizer)
        return self._perplexity(self._predict_stream(stream))

    @staticmethod
    def _perplexity(events: Events) -> dict[str, float]:
        scores = metrics.load("perplexity").compute(predictions=[events.logprobs])
        return {**scores, "unknown": int(events.is_unknown.sum())}

    def calibrate(self, records: Corpus) -> None:
        """A single model has nothing to fit."""


def _scored(
    text: Sentences, values: Iterator[float], total: float, perplexity: float, unknown: int
) -> dict[str, Any]:
    logprobs: list[float] = []
    ends = []
    for sentence in text:
        logprobs += islice(values, len(sentence))
        ends.append(next(values))
    totals = {"logprob": total, "perplexity": perplexity, "unknown": unknown}
    return {**totals, "words": list(chain(*text)), "logprobs": logprobs, "ends": ends}
