"""What the pipelines share that take dicts, and run one of transformers' own heads."""

from collections.abc import Mapping
from typing import Any

from ..pipeline import TaskPipeline


class HeadPipeline(TaskPipeline):
    """Takes a dict, or a list or stream of dicts."""

    def __init__(self, model: Any, **kwargs: Any) -> None:
        super().__init__(model, **kwargs)
        self._task  # noqa: B018 - making it refuses a checkpoint with the wrong head

    def __call__(self, inputs: Any = None, **parameters: Any) -> Any:  # type: ignore[override]
        if inputs is None or isinstance(inputs, Mapping | str):
            listed: Any = [inputs]
            return super().__call__(listed, **parameters)[0]
        return super().__call__(inputs, **parameters)

    def record(self, given: Any) -> Any:
        """One input, checked."""
        raise NotImplementedError

    def preprocess(self, batch: list[Any]) -> list[Any]:  # type: ignore[override]
        return list(map(self.record, batch))

    def _forward(self, batch: list[Any], **options: Any) -> Any:  # type: ignore[override]
        return self._task.predict(batch, **options)
