"""The `text-classification` pipeline."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from transformers import TextClassificationPipeline

from ..stock_pipeline import BatchedStockPipeline
from .task import SpellingTextcatTask, TextcatTask, TransformerTextcatTask


class TextcatPipeline(BatchedStockPipeline, TextClassificationPipeline):
    stock = TextClassificationPipeline

    @staticmethod
    def runs(model: Any) -> bool:
        is_tuned_here = hasattr(model.config, "nnlp_tuning")
        return SpellingTextcatTask.runs(model) or (
            is_tuned_here and TransformerTextcatTask.runs(model)
        )

    @staticmethod
    def takes(given: Any) -> bool:
        if not isinstance(given, Mapping):
            return isinstance(given, str)
        are_texts = all(isinstance(value, str) for value in given.values())
        return are_texts and given.keys() - {"text_pair"} == {"text"}

    @cached_property
    def _task(self) -> TextcatTask:
        is_ours = SpellingTextcatTask.runs(self.model)
        kind = SpellingTextcatTask if is_ours else TransformerTextcatTask
        return kind(self.model, self.tokenizer)

    def results(self, batch: list[Any], **options: Any) -> Iterator[Any]:
        for logits in self._task.mean_logits(batch)[:, None]:
            yield self.postprocess({"logits": logits}, **options)
