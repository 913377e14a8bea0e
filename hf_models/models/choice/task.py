"""Building, feeding, running and scoring a model that chooses an ending."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModelForMultipleChoice, BatchEncoding

from ... import metrics
from ...corpora.choices import MultipleChoice, read_choices
from ...corpora.text import count_words
from ...errors import InputError
from ...settings import check_settings
from ..base import Collate, in_chunks
from ..hub.groups import Inputs, in_groups, padded
from ..hub.task import HeadSettings, HubTask
from ..threads import predicting


class ChoiceTask(HubTask):
    """Its records are dicts with `prompt`, `choices`, and the right one's place as `label`."""

    auto_class = AutoModelForMultipleChoice
    score_name = "Accuracy"
    has_own_pipeline = True
    heads = ("ForMultipleChoice",)

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[MultipleChoice]:
        return [record for path in paths for record in read_choices(path)]

    @staticmethod
    def count_words(records: Sequence[MultipleChoice]) -> int:
        return sum(count_words(f"{r['prompt']} {c}") for r in records for c in r["choices"])

    @classmethod
    def build(
        cls, records: Iterable[MultipleChoice], splitting_rules: Any = None, **settings: Any
    ) -> Self:
        (chosen,) = check_settings(settings, HeadSettings)
        if not list(records):
            raise InputError("The corpus has no questions; give a file with one on each line.")
        return cls.on_encoder(chosen)

    def _windows(self, record: MultipleChoice) -> list[list[dict[str, Any]]]:
        return [self.rows(record["prompt"], choice) for choice in record["choices"]]

    def training_set(self, records: Sequence[MultipleChoice]) -> list[dict[str, Any]]:
        """A long question gives a feature for each window."""
        features = []
        for record in records:
            choices = self._windows(record)
            for i in range(max(map(len, choices))):
                rows = [windows[i % len(windows)] for windows in choices]
                columns = {name: [row[name] for row in rows] for name in rows[0]}
                features.append({**columns, "labels": record["label"]})
        return features

    @property
    def collate(self) -> Collate:
        return partial(_collate, self.model.config.pad_token_id)

    def _logits(self, rows: Inputs) -> Tensor:
        """One for each row, which the model reads as a question with one choice."""

        def read(inputs: Inputs) -> Tensor:
            logits: Tensor = self.model(**{n: t[:, None] for n, t in inputs.items()}).logits
            return logits[:, 0].float()

        return torch.stack(in_groups(read, rows, self.model))

    def summed_loss(self, batch: Any) -> Tensor:
        is_choice = batch["attention_mask"].any(dim=2)
        found = self._logits({n: t[is_choice] for n, t in batch.items() if n != "labels"})
        logits = found.new_full(is_choice.shape, -torch.inf).index_put((is_choice,), found)
        return nn.functional.cross_entropy(logits, batch["labels"], reduction="sum")

    def predict(self, inputs: Sequence[MultipleChoice]) -> list[dict[str, Any]]:
        """A choice's logit is the mean of its windows'."""
        found = []
        for chunk in in_chunks(inputs):
            choices = [windows for record in chunk for windows in self._windows(record)]
            rows = [row for windows in choices for row in windows]
            with predicting(self.model):
                logits = self._logits(padded(rows, self.model.config.pad_token_id)).cpu()
            means = torch.stack([part.mean() for part in logits.split(list(map(len, choices)))])
            parts = means.split([len(record["choices"]) for record in chunk])
            for record, part in zip(chunk, parts, strict=True):
                best, scores = int(part.argmax()), part.softmax(dim=0).tolist()
                choice = record["choices"][best]
                found.append(
                    {"label": best, "choice": choice, "score": scores[best], "scores": scores}
                )
        return found

    def can_score(self, records: Sequence[MultipleChoice]) -> bool:
        return bool(records)

    def evaluate(self, records: Sequence[MultipleChoice]) -> dict[str, float]:
        scores = metrics.load("label_accuracy").compute(
            predictions=[found["label"] for found in self.predict(records)],
            references=[record["label"] for record in records],
        )
        return {"score": scores["score"], "questions": scores["texts"]}


def _collate(padding: int, features: Sequence[Any]) -> BatchEncoding:
    """[questions, choices, tokens]. The mask is all zeros for a choice that is not there."""
    counts = torch.tensor([len(feature["input_ids"]) for feature in features])
    is_choice = torch.arange(int(counts.max())) < counts[:, None]
    names = [name for name in features[0] if name != "labels"]
    listed = [{n: f[n][i] for n in names} for f in features for i in range(len(f["input_ids"]))]
    rows = padded(listed, padding)
    batch = {
        name: table.new_zeros(*is_choice.shape, table.shape[1]).index_put((is_choice,), table)
        for name, table in rows.items()
    }
    return BatchEncoding({**batch, "labels": torch.tensor([f["labels"] for f in features])})
