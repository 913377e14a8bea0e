"""Building, feeding, running and calibrating the network, whatever its tags mean."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor
from transformers import BatchEncoding

from ...settings import check_n_best, check_settings
from ...tokenization import WordCharTokenizer
from ...tokenization.alphabet import count_folded
from ...tokenization.splitting import PUNCTUATION_RULES, SplittingRules
from ..base import Task
from .calibration import Outcome, fit_temperature
from .linear import LinearScorer, feature_pairs
from .modeling import Labeller
from .passage import Passage
from .prediction import emissions_of, predict_in_threads, whole_batches
from .pretrained import take_vectors

Features = dict[str, np.ndarray]
Annotations = list[dict[str, Any]]


@dataclass
class TaggerCollator:
    """Pads the features that a task's `encode` gives."""

    tokenizer: WordCharTokenizer

    def __call__(self, features: Sequence[Mapping[str, Any]]) -> BatchEncoding:
        return self.tokenizer.pad(features, return_tensors="pt")


class LabellingTask(Task):
    """Its records are dicts with `words`."""

    tokenizer_class = WordCharTokenizer
    annotation_name: ClassVar[str]
    """What `annotate` gives: "words" or "entities"."""
    model: Labeller
    tokenizer: WordCharTokenizer

    @staticmethod
    def count_words(records: Sequence[Any]) -> int:
        return sum(len(sentence["words"]) for sentence in records)

    @classmethod
    def build(
        cls,
        records: Iterable[Any],
        splitting_rules: SplittingRules | None = PUNCTUATION_RULES,
        **settings: Any,
    ) -> Self:
        (chosen,) = check_settings(settings, cls.config_class)
        sentences = list(records)
        config: Any = cls.config_class(**chosen)
        forms = cls._count_forms(sentences)
        tokenizer = WordCharTokenizer.from_words(
            forms, config.min_word_count, config.max_words, splitting_rules
        )
        config.update(cls._learn_tags(sentences, config))
        config.update({"vocab_size": len(tokenizer), "alphabet_size": tokenizer.alphabet.size})
        counts = count_folded(forms)
        word_counts = torch.tensor([counts[word] for word in tokenizer.words])
        pretrained = take_vectors(config, tokenizer)
        task = cls(cls.model_class(config), tokenizer)
        if pretrained is not None:
            task.model.words.pretrained = pretrained
        if config.network == "linear":
            task._learn_features(sentences)
        task.model.words.word_counts.copy_(word_counts)
        return task

    @staticmethod
    def _count_forms(sentences: Sequence[Any]) -> Counter[str]:
        return Counter(word for sentence in sentences for word in sentence["words"])

    @staticmethod
    @abstractmethod
    def _learn_tags(sentences: Sequence[Any], config: Any) -> dict[str, Any]:
        """The config fields that describe the tags of a corpus."""

    def _learn_features(self, sentences: Sequence[Any]) -> None:
        config = self.model.config
        words = self.tokenizer.encode_words([w for s in sentences for w in s["words"]])
        tags = np.array([tag for s in sentences for tag in self.model.tagset.labels(s)])
        pairs = feature_pairs(
            words.char_ids, words.char_counts, np.where(tags < config.num_labels, tags, -1)
        )
        config.feature_pairs = pairs.shape[1]
        self.model.words = LinearScorer(config)
        self.model.words.pairs.copy_(torch.from_numpy(pairs))

    def encode(self, sentence: Any) -> Features:
        """One sentence's inputs and labels. It also serves as a function for `Dataset.map`."""
        word_ids, char_ids, _ = self.tokenizer.encode_words(sentence["words"])
        labels = np.array(self.model.tagset.labels(sentence), np.int32)
        return {"input_ids": word_ids, "char_ids": char_ids.astype(np.int32), "labels": labels}

    @property
    def collator(self) -> TaggerCollator:
        return TaggerCollator(self.tokenizer)

    def sentences(self, passage: Passage) -> list[list[str]]:
        words = passage.words()
        return [words[start:end] for start, end in self.sentence_ranges(passage)]

    @staticmethod
    def sentence_ranges(passage: Passage) -> list[tuple[int, int]]:
        return passage.ranges()

    @abstractmethod
    def annotate(self, passages: Sequence[Passage]) -> list[Annotations]:
        """A dict for each word or entity, with its offsets and its confidence as `score`."""

    def alternatives(self, passages: Sequence[Passage], count: int) -> list[Annotations]:
        """The `count` likeliest ways to annotate each passage, with probabilities as `score`."""
        check_n_best(count)
        batches = whole_batches(passages, lambda passage: len(passage.spans))
        parts = predict_in_threads(
            lambda batch: list(self._rank(batch, count)), self.model, batches
        )
        return [ranking for part in parts for ranking in part]

    def _rank(self, passages: Sequence[Passage], count: int) -> Iterator[Annotations]:
        texts = list(map(self.sentences, passages))
        emissions, _ = emissions_of(self.model, self.tokenizer, [s for text in texts for s in text])
        shares = emissions.split([len(passage.spans) for passage in passages])
        temperature = self.model.config.confidence_temperature
        for passage, text, share in zip(passages, texts, shares, strict=True):
            lengths = np.array(list(map(len, text)), np.int64)
            scores = self._constrain(share, passage)
            paths, chances = self.model.crf.best_paths(scores, lengths, count, temperature)
            yield [
                {"score": chance, self.annotation_name: self._describe(passage, path)}
                for path, chance in zip(paths, chances.tolist(), strict=True)
            ]

    def _constrain(self, emissions: Tensor, passage: Passage) -> Tensor:
        return emissions

    @abstractmethod
    def _describe(self, passage: Passage, path: np.ndarray) -> Annotations:
        """What `annotate` would give for these tag ids, less the confidences."""

    @abstractmethod
    def outcomes(self, records: Sequence[Any]) -> list[Outcome]:
        """Each prediction that the records can judge, and each label that was missed."""

    def calibrate(self, records: Sequence[Any]) -> None:
        """Fit the confidences to labelled records that were not trained on. No tag changes."""
        config = self.model.config

        def outcomes_at(temperature: float) -> list[Outcome]:
            config.confidence_temperature = temperature
            return self.outcomes(records)

        config.confidence_temperature = round(fit_temperature(outcomes_at), 4)

    def metrics_for(self, records: Sequence[Any]) -> Callable[[Any], dict[str, Any]]:
        """The Trainer's `compute_metrics` for an evaluation set that was encoded from `records`.

        Label ids would not do as references, since a tag that training never saw has no id.
        """
        return lambda output: self._score_paths(
            [row[row >= 0] for row in output.predictions], records
        )

    @abstractmethod
    def _score_paths(self, paths: Sequence[Any], records: Sequence[Any]) -> dict[str, Any]:
        """Scores for each record's tag ids."""
