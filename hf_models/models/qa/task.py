"""Building, feeding, running and scoring a model that answers questions."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from transformers import AutoModelForQuestionAnswering

from ... import metrics
from ...corpora.questions import Question, locate, read_questions
from ...corpora.text import count_words
from ...errors import InputError
from ...settings import check_settings
from ...tokenization.pieces import Cut
from ...tokenization.windows import Window, overlapping
from ..base import in_chunks
from ..hub.groups import Inputs, in_groups
from ..hub.task import HeadSettings, HubTask
from ..threads import predicting
from .spans import Reading, best_answer

# Most checkpoints were trained on rows of up to 384.
_MOST_PIECES = 380
_POSITIONS = "start_positions", "end_positions"


class _View(NamedTuple):
    """A question beside a window on its context, which starts at `shift` in the row."""

    row: dict[str, Any]
    window: Window
    shift: int


class QaTask(HubTask):
    """Its records are dicts with `question`, `context`, `answers` and the first one's `start`."""

    auto_class = AutoModelForQuestionAnswering
    score_name = "F1"
    has_own_pipeline = True
    heads = "ForQuestionAnswering", "ForQuestionAnsweringSimple"

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[Question]:
        return [record for path in paths for record in read_questions(path)]

    @staticmethod
    def count_words(records: Sequence[Question]) -> int:
        return sum(count_words(r["question"]) + count_words(r["context"]) for r in records)

    @classmethod
    def build(
        cls, records: Iterable[Question], splitting_rules: Any = None, **settings: Any
    ) -> Self:
        (chosen,), has_answers = check_settings(settings, HeadSettings), set[bool]()
        has_answers.update(bool(record["answers"]) for record in records)
        if True not in has_answers:
            raise InputError("The corpus has no answers; give a SQuAD file.")
        return cls.on_encoder(chosen, num_labels=2, nnlp_abstains=False in has_answers)

    def _views(self, records: Iterable[Question]) -> Iterator[tuple[Cut, list[_View]]]:
        cut, room = cache(self.reader.cut), min(self.room(2), _MOST_PIECES)
        for record in records:
            question, context = cut(record["question"].strip()).ids, cut(record["context"])
            if len(question) > (most := 3 * room // 4):
                raise InputError(
                    f"The question {record['question'][:40]!r}... has {len(question):,} pieces, "
                    f"and this model takes {most}; shorten it."
                )
            views = []
            for window in overlapping(len(context.ids), room - len(question)):
                row, starts = self.row(question, context.ids[window.read])
                views.append(_View(row, window, starts[1]))
            yield context, views

    def training_set(self, records: Sequence[Question]) -> list[dict[str, Any]]:
        """A window that lacks the answer points at its first token."""
        features = []
        for record, (context, views) in zip(records, self._views(records), strict=True):
            first = stop = 0
            if record["answers"]:
                answer = record["answers"][0]
                start = locate(record["context"], answer, record.get("start"))
                first, stop = context.overlapping([(start, start + len(answer))])[0].tolist()
            for row, window, shift in views:
                is_inside, by = window.start <= first < stop <= window.end, shift - window.start
                places = (first + by, stop - 1 + by) if is_inside else (0, 0)
                features.append({**row, **dict(zip(_POSITIONS, places, strict=True))})
        return features

    def _logits(self, inputs: Inputs) -> Tensor:
        """[rows, tokens, 2]"""
        outputs = self.model(**{n: t for n, t in inputs.items() if n not in _POSITIONS})
        logits = torch.stack([outputs.start_logits, outputs.end_logits], dim=2).float()
        return logits.masked_fill(inputs["attention_mask"][..., None] == 0, -torch.inf)

    def summed_loss(self, batch: Any) -> Tensor:
        def losses(inputs: Inputs) -> Tensor:
            targets = torch.stack([inputs[name] for name in _POSITIONS], dim=1)
            both = nn.functional.cross_entropy(self._logits(inputs), targets, reduction="none")
            return both.mean(dim=1)

        return torch.stack(in_groups(losses, batch, self.model)).sum()

    def count_items(self, batch: Any) -> int:
        return len(batch["input_ids"])

    def predict(
        self, inputs: Sequence[Question], handle_impossible_answer: bool | None = None
    ) -> list[dict[str, Any]]:
        """Each `answer`, its `start` and `end`, and its `score`. No answer is an empty one."""
        may_abstain = handle_impossible_answer
        if may_abstain is None:
            may_abstain = getattr(self.model.config, "nnlp_abstains", False)
        return [one for chunk in in_chunks(inputs) for one in self._answer(chunk, may_abstain)]

    def _answer(self, records: Sequence[Question], may_abstain: bool) -> Iterator[dict[str, Any]]:
        viewed = list(self._views(records))
        with predicting(self.model):
            batch = self.collator([view.row for _, views in viewed for view in views])
            outputs = iter(in_groups(self._logits, batch, self.model))
        for record, (context, views) in zip(records, viewed, strict=True):
            text, readings = record["context"], []
            for _, window, shift in views:
                logits = next(outputs).numpy(force=True)
                own = logits[shift : shift + window.end - window.start]
                readings.append(Reading(window, own, float(logits[0].sum())))
            first, last, score = best_answer(readings, context.has_text(text), may_abstain)
            start, end = (0, 0) if first < 0 else context.spans[[first, last], [0, 1]].tolist()
            while 0 < end < len(text) and unicodedata.combining(text[end]):
                end += 1  # A composed letter's span leaves out its accents.
            start = end - len(text[start:end].lstrip())
            yield {"score": score, "start": start, "end": end, "answer": text[start:end]}

    def can_score(self, records: Sequence[Question]) -> bool:
        return bool(records)

    def evaluate(self, records: Sequence[Question]) -> dict[str, float]:
        scores: dict[str, float] = metrics.load("answer_f1").compute(
            predictions=[found["answer"] for found in self.predict(records)],
            references=[record["answers"] for record in records],
        )
        del scores["f1"]
        return scores
