"""The `lm-scoring` pipeline."""

from typing import Any

from ..pipeline import TaskPipeline
from ..spool import Text
from .task import LanguageModelTask


class LanguageModelScoringPipeline(TaskPipeline):
    """Gives a dict for each text, as `LanguageModelTask.score` does."""

    task_family = LanguageModelTask
    parameter_names = ()

    def _forward(self, batch: list[Text]) -> Any:  # type: ignore[override]
        return self._task.score(batch)
