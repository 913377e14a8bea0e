"""The `machine-translation` pipeline."""

from typing import Any

from ...settings import settings_of
from ..pipeline import TaskPipeline
from .decoding import Decoding
from .task import TranslationTask


class TranslationPipeline(TaskPipeline):
    """Gives each text's `translation_text`, `score` and `sentences`."""

    task_family = TranslationTask
    parameter_names = tuple(settings_of(Decoding))

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], ...]:
        if "num_beams" in parameters:
            parameters["beams"] = parameters.pop("num_beams")
        return super()._sanitize_parameters(**parameters)

    def _forward(self, texts: list[str], **options: Any) -> Any:  # type: ignore[override]
        return self._task.predict(texts, **options)

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        if (prefix := self._forward_params.get("prefix")) is not None:
            self.model.config.prefix = prefix
        super().save_pretrained(save_directory, **kwargs)
