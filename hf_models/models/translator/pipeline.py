"""The `machine-translation` pipeline."""

from typing import Any

from ...settings import settings_of
from ..pipeline import TaskPipeline
from .decoding import Decoding
from .task import TranslationTask


class TranslationPipeline(TaskPipeline):
    """Gives each text's `translation_text`, `score` and `sentences`."""

    task_family = TranslationTask
    parameter_names = (*settings_of(Decoding), "num_beams")

    def _forward(self, texts: list[str], **options: Any) -> Any:  # type: ignore[override]
        options["beams"] = options.pop("num_beams", options.get("beams"))
        return self._task.predict(texts, **options)
