"""A thinc model around a task, so that spaCy's training loop can drive the torch model."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly
import torch
from thinc.api import Model, Optimizer, Shim
from transformers.utils import logging

from hf_models.models.base import Task
from hf_models.settings import check_settings
from hf_models.training.optimizer import adamw


class TaskShim(Shim):
    """Holds no task until one is built or loaded."""

    def __init__(self, task_class: type[Task], settings: dict[str, Any]) -> None:
        super().__init__(None, config=check_settings(settings, task_class.config_class)[0])
        self.task_class = task_class
        self.prepare: Callable[[Any], None] | None = None
        """Called on each task that the shim takes, to place and configure it."""
        self._process = os.getpid()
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
        return self._model

    @task.setter
    def task(self, task: Task) -> None:
        task.model.eval()
        if self.prepare is not None:
            self.prepare(task)
        self._model, self._optimizer, self._pending_words = task, None, 0

    def __call__(self, inputs: Sequence[Any], is_train: bool) -> tuple[Any, Callable[..., Any]]:
        """Predictions for inputs or, in training, the summed loss of labelled records."""
        if os.getpid() != self._process:
            # A forked worker hangs in its parent's thread pool, and workers share the cores anyway.
            torch.set_num_threads(1)
            self._process = os.getpid()
        task = self.task
        if not is_train:
            return task.predict(inputs), _no_gradient
        batch = task.collator(list(task.training_set(inputs))).to(task.model.device)
        loss = task.model.train()(**batch, num_items_in_batch=1).loss
        task.model.eval()

        def backprop(scale: float) -> Sequence[Any]:
            (loss * scale).backward()
            self._pending_words += task.count_words(inputs)
            return inputs

        return loss.item(), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        """Step torch's fused AdamW, several times as fast as thinc's, at thinc's settings."""
        if not self._pending_words:
            return
        model = self.task.model
        if self._optimizer is None:
            self._optimizer = adamw(model)
        self._optimizer.param_groups[0].update(
            lr=optimizer.learn_rate,
            betas=(optimizer.b1, optimizer.b2),
            eps=optimizer.eps,
            weight_decay=optimizer.L2,
        )
        # Dividing only now makes accumulated batches equal to one large batch.
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter.grad /= self._pending_words
        if optimizer.grad_clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), optimizer.grad_clip)
        model.train()
        self._optimizer.step()
        model.eval().zero_grad()
        self._pending_words = 0

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.has_task:
            self.task.model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self._optimizer = None

    def load(self, name_or_path: str | Path, **options: Any) -> None:
        with _no_progress_bars():
            self.task = self.task_class.from_pretrained(name_or_path, **options)

    def save(self, folder: str | Path) -> None:
        with _no_progress_bars():
            self.task.save_pretrained(folder)

    def to_bytes(self) -> bytes:
        """The files of a `save_pretrained` folder, by name."""
        with tempfile.TemporaryDirectory() as folder:
            if self.has_task:
                self.save(folder)
            files = {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
        return bytes(srsly.msgpack_dumps(files))

    def from_bytes(self, data: bytes) -> "TaskShim":
        if files := srsly.msgpack_loads(data):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                for name, content in files.items():
                    Path(folder, Path(name).name).write_bytes(content)
                self.load(folder)
        return self


def wrap_task(task_class: type[Task], settings: dict[str, Any]) -> Model[Any, Any]:
    shim = TaskShim(task_class, settings)
    return Model(task_class.config_class.model_type, _forward, shims=[shim])


def _forward(model: Model[Any, Any], inputs: Any, is_train: bool) -> tuple[Any, Any]:
    return model.shims[0](inputs, is_train)


def _no_gradient(_: Any) -> None:
    raise ValueError("Predictions have no gradient; use begin_update.")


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
