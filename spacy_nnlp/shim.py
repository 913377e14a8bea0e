"""A thinc model around a task, so that spaCy's training loop can drive the torch model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from thinc.api import Model, Optimizer
from transformers.utils import logging

from hf_models.models.base import Task
from hf_models.settings import check_settings

from .folder_bytes import folder_to_bytes, load_from_bytes
from .torch_shim import TorchShim, call_shim, no_gradient


class TaskShim(TorchShim):
    """Holds no task until one is built or loaded."""

    def __init__(self, task_class: type[Task], settings: dict[str, Any]) -> None:
        super().__init__(None, config=check_settings(settings, task_class.config_class)[0])
        self.task_class = task_class
        self.prepare: Callable[[Any], None] | None = None
        """Called on each task that the shim takes, to place and configure it."""
        self._pending_words = 0

    @property
    def has_task(self) -> bool:
        return self._model is not None

    @property
    def task(self) -> Any:
        if not self.has_task:
            raise ValueError(
                "This component has no model yet; "
                "call nlp.initialize(get_examples), or the component's from_pretrained."
            )
        self.settle_in_process()
        return self._model

    @task.setter
    def task(self, task: Task) -> None:
        task.model.eval()
        if self.prepare is not None:
            self.prepare(task)
        self._model, self._optimizer, self._pending_words = task, None, 0

    def __call__(self, inputs: Sequence[Any], is_train: bool) -> tuple[Any, Callable[..., Any]]:
        """Predictions for inputs or, in training, the summed loss of labelled records."""
        task = self.task
        if not is_train:
            return task.predict(inputs), no_gradient
        if not (features := list(task.training_set(inputs))):
            return 0.0, lambda scale: inputs
        batch = task.collator(features).to(task.model.device)
        task.model.train()
        loss = task.summed_loss(batch)
        task.model.eval()

        def backprop(scale: float) -> Sequence[Any]:
            (loss * scale).backward()
            self._pending_words += task.count_words(inputs)
            return inputs

        return loss.item(), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._pending_words:
            # Dividing only now makes accumulated batches equal to one large batch.
            self.step(self.task.model, optimizer, self._pending_words)
            self._pending_words = 0

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.has_task:
            self.task.model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self._optimizer = None

    def load(self, name_or_path: str | Path, **options: Any) -> None:
        with _no_progress_bars():
            self.task = self.task_class.from_pretrained(name_or_path, **options)

    def save(self, folder: str | Path) -> None:
        if self.has_task:
            with _no_progress_bars():
                self.task.save_pretrained(folder)

    def to_bytes(self) -> bytes:
        return folder_to_bytes(self.save)

    def from_bytes(self, data: bytes) -> "TaskShim":
        load_from_bytes(data, self.load)
        return self


def wrap_task(
    task_class: type[Task], settings: dict[str, Any], shim_class: type[TaskShim] = TaskShim
) -> Model[Any, Any]:
    shim = shim_class(task_class, settings)
    return Model(task_class.__name__, call_shim, shims=[shim])


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    """transformers draws a bar for each load and save, which would break up spaCy's tables."""
    previous = logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True})
    )
    try:
        yield
    finally:
        logging.set_tqdm_hook(previous)
