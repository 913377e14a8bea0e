"""The `sentence-embedding` pipeline."""

from typing import Any

from ..pipeline import TaskPipeline
from ..spool import Text
from .task import Word2VecTask


class SentenceEmbeddingPipeline(TaskPipeline):
    """Gives a float32 NumPy vector for each text. `pooling` replaces the model's own."""

    task_family = Word2VecTask
    parameter_names = ("pooling",)

    def _forward(self, batch: list[Text], pooling: str | None = None) -> Any:  # type: ignore[override]
        return self._task.embed(batch, pooling)
