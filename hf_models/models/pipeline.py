"""What our transformers pipelines share: a task does the work, on whole batches of texts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from transformers import Pipeline

from ..devices import choose_device
from .base import Task
from .spool import Text

_TEXTS_IN_BATCH = 1000


class TaskPipeline(Pipeline):
    """Takes a string, or a list or stream of inputs, each a string or a list of words."""

    task_family: ClassVar[type[Task]]
    """The task that runs the model is this class or a subclass."""
    parameter_names: ClassVar[tuple[str, ...]]

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, **kwargs: Any) -> None:
        # Left alone, transformers picks any accelerator, such as Apple's, over the CPU kernels.
        if kwargs.get("device") is None and getattr(model, "hf_device_map", None) is None:
            kwargs["device"] = choose_device("auto")
        super().__init__(model, **kwargs)

    def __call__(  # type: ignore[override]
        self, inputs: str | Iterable[Text], batch_size: int | None = None, **parameters: Any
    ) -> Any:
        options = {**self._forward_params, **self._sanitize_parameters(**parameters)[1]}
        if isinstance(inputs, str):
            return next(self._stream(iter([inputs]), 1, options))
        if isinstance(inputs, Mapping):
            raise TypeError(f"{self.task} takes a text or a list of texts, not a dict.")
        size = batch_size or self._batch_size or _TEXTS_IN_BATCH
        results = self._stream(iter(inputs), size, options)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _stream(self, inputs: Iterator[Text], size: int, options: dict[str, Any]) -> Iterator[Any]:
        # The inherited loop pads tensors to batch them, and our models need no padding.
        while batch := list(islice(inputs, size)):
            yield from self.postprocess(self._forward(self.preprocess(batch), **options))

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], ...]:
        if unknown := [name for name in parameters if name not in self.parameter_names]:
            raise TypeError(f"{self.task} has no parameter {', '.join(unknown)}.")
        return {}, parameters, {}

    @cached_property
    def _task(self) -> Any:
        family: Any = self.task_family
        for task_class in (*family.__subclasses__(), family):
            if task_class.runs(self.model):
                return task_class(self.model, self.tokenizer)
        raise TypeError(f"{self.task} cannot run a {type(self.model).__name__}.")

    def preprocess(self, batch: list[Text]) -> Any:  # type: ignore[override]
        return batch

    def postprocess(self, outputs: Any) -> Any:  # type: ignore[override]
        return outputs

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:  # type: ignore[override]
        # The inherited method copies this file as remote code, which cannot run on its own.
        self._task.save_pretrained(save_directory)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        return self._task.push_to_hub(repo_id, **options)
