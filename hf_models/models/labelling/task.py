"""Building, feeding, running and calibrating the network, whatever its tags mean."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from ...corpora import COLUMNS
from ...errors import InputError
from ...settings import check_n_best, check_settings
from ...tokenization.splitting import PUNCTUATION_RULES, SplittingRules
from ...tokenization.word_char import WordCharTokenizer
from ..base import Task
from ..hub.tuning import fine_tuning_settings
from ..threads import predict_in_threads
from .calibration import Outcome, fit_temperature
from .inputs import Words
from .linear import LinearScorer, feature_pairs
from .modeling import Labeller
from .network import learn_words, start_model
from .passage import Passage
from .prediction import whole_batches

Features = dict[str, np.ndarray]
Annotations = list[dict[str, Any]]

# It has read long texts already, and is misled by sentences that do not belong together.
_WITH_LARGE_ENCODER = {"join_rate": 0.3}
_RATE_WITH_LARGE_ENCODER = 0.002


class LabellingTask(Task):
    """Its records are dicts with `words`."""

    tokenizer_class = WordCharTokenizer
    annotation_name: ClassVar[str]
    """What `annotate` gives: "words" or "entities"."""
    model: Labeller
    tokenizer: WordCharTokenizer
    _remembered: dict[Any, tuple[Tensor, np.ndarray]] | None = None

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
        sentences = list(map(checked_sentence, records))
        config: Any = cls.config_class(**chosen)
        is_linear = config.network == "linear"
        if is_linear and (config.vectors or config.encoder):
            unusable = "vectors" if config.vectors else "encoder"
            raise InputError(
                f"The linear network has no word table; leave out the setting {unusable}."
            )
        forms = cls._count_forms(sentences)
        tokenizer = learn_words(config, forms, splitting_rules)
        config.update(cls._learn_tags(sentences, config))
        task = cls(start_model(cls.model_class, config, tokenizer, forms), tokenizer)
        if is_linear:
            task._learn_features(sentences)
        if task.model.has_large_encoder:
            config.update({n: v for n, v in _WITH_LARGE_ENCODER.items() if n not in chosen})
        return task

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        task = super().from_pretrained(name_or_path, **options)
        task.model.tune_encoder()
        return task

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        if self.model.has_large_encoder:
            return fine_tuning_settings(words, records, _RATE_WITH_LARGE_ENCODER)
        return self.adamw_defaults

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
        counts, self.model.words = self.model.words.word_counts, LinearScorer(config)
        self.model.words.word_counts = counts
        self.model.words.pairs.copy_(torch.from_numpy(pairs))

    def encode(self, sentence: Any) -> Features:
        """One sentence's inputs and labels. It also serves as a function for `Dataset.map`."""
        labels = np.array(self.model.tagset.labels(checked_sentence(sentence)), np.int32)
        return {**self.tokenizer.features(sentence["words"]), "labels": labels}

    def emissions(self, sequences: Sequence[Sequence[str]]) -> tuple[Tensor, np.ndarray]:
        """The scores and lengths of whole sequences."""
        if self._remembered is None:
            return self._read(sequences)
        if (key := tuple(map(tuple, sequences))) not in self._remembered:
            self._remembered[key] = self._read(sequences)
        emissions, lengths = self._remembered[key]
        return emissions.clone(), lengths

    def _read(self, sequences: Sequence[Sequence[str]]) -> tuple[Tensor, np.ndarray]:
        device = self.model.crf.transitions.device
        words, lengths = Words.of_sequences(self.tokenizer, sequences, device)
        return self.model.read(words, lengths)[0], lengths

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """For several passes over one corpus: an encoder is slow enough to run only once."""
        self._remembered = {} if self.model.contextual else None
        try:
            yield
        finally:
            self._remembered = None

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
        emissions, _ = self.emissions([s for text in texts for s in text])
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

        with self.remembering():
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


def checked_sentence(sentence: Any) -> Any:
    words = sentence.get("words") if isinstance(sentence, Mapping) else None
    if words is None or isinstance(words, str) or not all(isinstance(w, str) for w in words):
        raise InputError(
            f'A sentence is a dict with a list of strings as "words", not {sentence!r:.60}; '
            "rename the column, and leave out batched=True."
        )
    for column in (*COLUMNS, "ner"):
        if any(isinstance(tag, int) for tag in sentence.get(column) or ()):
            raise InputError(
                f"The {column} tags are numbers; give their names, such as B-PER or NOUN."
            )
    return sentence
