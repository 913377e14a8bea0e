"""The `sequence-tagging` pipeline."""

from typing import Any

from ...settings import check_n_best
from ..pipeline import TaskPipeline
from ..spool import Text, checked_words
from .passage import Passage
from .task import Annotations, LabellingTask


class SequenceTaggingPipeline(TaskPipeline):
    """Gives a dict for each word or, from an NER model, for each entity.

    A word has `word`, `start`, `end`, `score` and the model's columns. An entity has
    `entity_group` in place of the columns. With `n_best`, the result is a list of alternatives,
    each with its probability as `score`, and its `words` or `entities`.

    The offsets for a list of words are those in the words joined by spaces.
    """

    task_family = LabellingTask
    parameter_names = ("n_best",)

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], ...]:
        if parameters.get("n_best") is not None:
            check_n_best(parameters["n_best"])
        return super()._sanitize_parameters(**parameters)

    def preprocess(self, batch: list[Text]) -> list[Passage]:  # type: ignore[override]
        word_spans = self._task.tokenizer.word_spans
        return [
            Passage(text, word_spans(text))
            if isinstance(text, str)
            else Passage.from_words(checked_words(text))
            for text in batch
        ]

    def _forward(  # type: ignore[override]
        self, batch: list[Passage], n_best: int | None = None
    ) -> list[Annotations]:
        task: LabellingTask = self._task
        return task.alternatives(batch, n_best) if n_best else task.annotate(batch)
