"""Building, feeding, running and scoring a classifier, of either kind."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, BatchEncoding

from ... import metrics
from ...corpora.labelled_texts import LabelledText, read_labelled_texts
from ...corpora.text import count_words
from ...settings import check_settings
from ...tokenization.splitting import PUNCTUATION_RULES, WordSplitter
from ...tokenization.text_pairs import TextPairTokenizer
from ...tokenization.windows import paired
from ..base import Collate, Task, in_chunks
from ..encoders.task import refuse_settings
from ..hub.checkpoints import folder_of, open_config
from ..hub.groups import in_groups, logits_of
from ..hub.task import HubTask
from ..hub.tuning import fine_tuning_settings
from ..labelling.configuration import WordEncoderConfig
from ..labelling.inputs import Words
from ..labelling.network import learn_words, start_model
from ..labelling.prediction import WINDOW, whole_batches
from ..threads import predict_in_threads, predicting
from .classes import Classes, learn_classes
from .configuration import TextcatConfig
from .modeling import TextcatForSequenceClassification, check_pairing, class_loss

Row = dict[str, Any]


class TextcatTask(Task):
    """Its records are dicts with `text`, `label` and, for pairs, `text_pair`.

    `build` and `from_pretrained` give the subclass that suits the encoder.
    """

    config_class: ClassVar[Any] = TextcatConfig
    model_class = TextcatForSequenceClassification
    tokenizer_class = TextPairTokenizer
    score_name = "Accuracy"

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Any:
        is_ours = isinstance(open_config(name_or_path, **options), TextcatConfig)
        kind: Any = SpellingTextcatTask if is_ours else TransformerTextcatTask
        task = super(TextcatTask, kind).from_pretrained(name_or_path, **options)
        if is_ours:
            task.model.tune_encoder()
        return task

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[LabelledText]:
        return [record for path in paths for record in read_labelled_texts(path)]

    @staticmethod
    def count_words(records: Sequence[LabelledText]) -> int:
        return max(sum(count_words(text) for one in records for text in _texts(one)), len(records))

    @classmethod
    def build(
        cls,
        records: Iterable[LabelledText],
        splitting_rules: Any = PUNCTUATION_RULES,
        **settings: Any,
    ) -> Any:
        (chosen,), records = check_settings(settings, TextcatConfig), list(records)
        head, encoder = learn_classes(records), chosen.get("encoder")
        if encoder and not isinstance(open_config(folder_of(encoder)), WordEncoderConfig):
            refuse_settings(chosen, "tuning")
            return TransformerTextcatTask.on_encoder(chosen, **head)
        # Where only code can find words, the character network reads the runs between spaces.
        rules = PUNCTUATION_RULES if splitting_rules is None else splitting_rules
        config, split = TextcatConfig(**chosen, **head), WordSplitter(rules).words
        forms = Counter(word for one in records for text in _texts(one) for word in split(text))
        tokenizer = learn_words(config, forms, rules, TextPairTokenizer)
        model = start_model(TextcatForSequenceClassification, config, tokenizer, forms)
        return SpellingTextcatTask(model, tokenizer)

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.model.config)

    @abstractmethod
    def windows(self, *texts: str) -> list[Any]:
        """What the model reads of a text or a pair, a window at a time."""

    def features(self, window: Any) -> Row:
        """Its inputs for `collate`."""
        return dict(window)

    @abstractmethod
    def logits(self, windows: list[Any]) -> Tensor: ...

    def _windows_on(self, record: LabelledText) -> list[Any]:
        texts = _texts(record)
        check_pairing(getattr(self.model.config, "reads_pairs", len(texts) > 1), len(texts) > 1)
        return self.windows(*texts)

    def training_set(self, records: Sequence[LabelledText]) -> list[Row]:
        """Each window on a long text has the text's label."""
        target = self.classes.target
        return [
            {**self.features(window), "labels": target(r["label"])}
            for r in records
            for window in self._windows_on(r)
        ]

    def predict(self, inputs: Sequence[str | LabelledText]) -> list[dict[str, float]]:
        """Each class's probability."""
        chunks = map(self.mean_logits, in_chunks(inputs))
        return [chances for logits in chunks for chances in self.classes.chances(logits)]

    def mean_logits(self, inputs: Sequence[str | LabelledText]) -> Tensor:
        """[inputs, classes]. A long text's are the mean of its windows'."""
        texts = [self._windows_on({"text": one} if isinstance(one, str) else one) for one in inputs]
        with predicting(self.model):
            logits = self.logits([window for own in texts for window in own]).float().cpu()
        return torch.segment_reduce(logits, "mean", lengths=torch.tensor(list(map(len, texts))))

    def can_score(self, records: Sequence[LabelledText]) -> bool:
        classes = self.classes
        return any({*classes.names} & {*classes.named(record["label"])} for record in records)

    def evaluate(self, records: Sequence[LabelledText]) -> dict[str, float]:
        return self.score(self.predict(records), records)

    def score(self, chances: Sequence[Any], records: Sequence[LabelledText]) -> dict[str, float]:
        classes = self.classes
        scores: dict[str, float] = metrics.load("label_accuracy").compute(
            predictions=list(map(classes.chosen, chances)),
            references=[classes.named(record["label"]) for record in records],
        )
        return scores


class SpellingTextcatTask(TextcatTask):
    adamw_defaults = {"learning_rate": 0.003, "weight_decay": 0.3}  # noqa: RUF012

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        """A third of the tagger's passes, after which it only learns the corpus by heart."""
        return {**self.adamw_defaults, "epochs": min(max(4500 / words**0.5, 2), 60)}

    def windows(self, *texts: str) -> list[list[list[str]]]:
        sides = list(map(self.tokenizer.tokenize, texts))
        return [
            [words[window.read] for words, window in zip(sides, some, strict=True)]
            for some in paired(list(map(len, sides)), WINDOW)
        ]

    def features(self, window: Any) -> Row:
        return dict(self.tokenizer.features(*window))

    @property
    def collate(self) -> Collate:
        return partial(_collate_words, self.tokenizer)

    def logits(self, windows: list[Any]) -> Tensor:
        def run(some: list[Any]) -> Tensor:
            sides, device = [words for window in some for words in window], self.model.device
            logits: Tensor = self.model.classify(*Words.of_sequences(self.tokenizer, sides, device))
            return logits

        batches = whole_batches(windows, lambda window: sum(map(len, window)))
        return torch.cat(predict_in_threads(run, self.model, batches))


class TransformerTextcatTask(TextcatTask, HubTask):
    auto_class = AutoModelForSequenceClassification
    heads = ("ForSequenceClassification",)
    windows = HubTask.rows

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        """With one label for many words, a batch needs more of them."""
        return {**fine_tuning_settings(words, records, 0.002, batch_words=600), "evaluations": 8}

    def logits(self, windows: list[Any]) -> Tensor:
        return self._logits(self.collate(windows))

    def _logits(self, batch: Any) -> Tensor:
        inputs = {name: tensor for name, tensor in batch.items() if name != "labels"}
        return torch.stack(in_groups(logits_of(self.model), inputs, self.model))

    def summed_loss(self, batch: Any) -> Tensor:
        return class_loss(self._logits(batch), batch["labels"])


def _collate_words(tokenizer: Any, features: Sequence[Mapping[str, Any]]) -> BatchEncoding:
    inputs = [{name: row[name] for name in row if name != "labels"} for row in features]
    batch: BatchEncoding = tokenizer.pad(inputs, return_tensors="pt")
    if "labels" in features[0]:
        batch["labels"] = torch.from_numpy(np.array([row["labels"] for row in features]))
    return batch


def _texts(record: LabelledText) -> list[str]:
    second = record.get("text_pair")
    return [record["text"]] if second is None else [record["text"], second]
