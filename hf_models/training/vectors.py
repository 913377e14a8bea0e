"""Training vectors with their own kernels: the plan, the report and the checkpoints."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from annotated_types import Interval

from ..errors import InputError
from ..models.text_task import Corpus
from ..models.word2vec import Word2VecConfig, Word2VecTask
from ..settings import Count, Weight, check_settings
from .checkpoints import discard, last_checkpoint, new_checkpoint, restore, saved_weights, step_of
from .device_vectors import DeviceRun, has_kernel
from .progress import ProgressReport
from .schedule import TrainingSettings
from .vector_runs import Block, Run, ThreadedRun

BATCH_WORDS = 16_384
"""For torch, whose optimizers step the whole tables for each batch."""
_LARGEST_BLOCK, _SMALLEST_BLOCK, _FEWEST_BLOCKS = 32_768, 1024, 32
# With less text, threads would mostly work from each other's stale rows.
_WORDS_FOR_THREAD = 100_000
_LAST_SHARE_OF_RATE = 0.004
_SECONDS_BETWEEN_CHECKPOINTS = 60
_MOST_ROWS = 25


@dataclass(frozen=True)
class VectorSettings:
    """The settings are described in docs/vectors.md. Zero means "suit the corpus and model"."""

    epochs: Count = 0
    learning_rate: Weight = 0
    threads: Annotated[int, Interval(ge=0, le=1024)] = 0

    def epochs_for(self, words: int) -> int:
        return self.epochs or round(min(max(25_000 / math.sqrt(words), 5), 100))

    def rate_for(self, config: Word2VecConfig) -> float:
        return float(self.learning_rate or 0.05)

    def threads_for(self, words: int) -> int:
        return max(min(self.threads or torch.get_num_threads(), words // _WORDS_FOR_THREAD), 1)

    def for_trainer(self, task: Word2VecTask, words: int) -> TrainingSettings:
        """Where no kernel can, the Trainer runs instead, and `learning_rate` is AdamW's."""
        rate = {"learning_rate": self.learning_rate} if self.learning_rate else {}
        sizes = {"epochs": self.epochs_for(words), "batch_words": min(words // 20 + 1, BATCH_WORDS)}
        return TrainingSettings.over(task.adamw_defaults, {**sizes, **rate})


def train_vectors(
    task: Word2VecTask,
    records: Corpus,
    *,
    seed: int = 0,
    checkpoints: Path | None = None,
    report: ProgressReport | None = None,
    evaluate: Callable[[], Mapping[str, Any]] | None = None,
    **settings: Any,
) -> list[float]:
    """Train `task.model`, and fit SIF to the corpus. Returns each epoch's loss for a word.

    `settings` are those of `VectorSettings`. The run goes on from the last checkpoint in
    `checkpoints`, if there is one. What `evaluate` gives after each epoch joins the report.
    """
    chosen = VectorSettings(**check_settings(settings, VectorSettings)[0])
    report, model, steps = report or ProgressReport(quiet=True), task.model, task.steps(records)
    words = steps.corpus.check_not_empty().words
    epochs, finished = chosen.epochs_for(words), 0
    if last := checkpoints and last_checkpoint(checkpoints):
        restore(model, saved_weights(last))
        finished = step_of(last)
    is_on_device = model.device.type != "cpu" and has_kernel(model.config, model.device)
    run: Run = (DeviceRun if is_on_device else ThreadedRun)(steps, model, chosen.threads_for(words))
    losses, saved_at, steps_taken = [], time.monotonic(), 0
    for epoch in range(finished, epochs):
        blocks = _plan(steps.corpus.size, epoch, epochs, chosen.rate_for(model.config), seed)
        loss, taken, speed = _epoch(run, blocks, words, report, epoch, epochs)
        losses.append(loss)
        steps_taken += taken
        is_due = time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS
        is_shown = (epochs - epoch - 1) % math.ceil(epochs / _MOST_ROWS) == 0
        if (evaluate and is_shown) or is_due or epoch == epochs - 1:
            run.write_back()
            task.calibrate(steps.corpus)
        if is_shown:
            figures = {"words/s": f"{speed:,.0f}", **(evaluate() if evaluate else {})}
            report.add_row({"epoch": f"{epoch + 1}/{epochs}"}, loss, figures)
        if is_due:
            saved_at = time.monotonic()
            if checkpoints and epoch < epochs - 1:
                _save_checkpoint(model, checkpoints, epoch + 1)
    if finished < epochs and not steps_taken:
        raise InputError(
            "No word was ever seen beside another, so nothing was learnt; give a sentence or "
            "more on each line, or lower min_count, or set sample=0."
        )
    model.eval()
    return losses


def _plan(size: int, epoch: int, epochs: int, peak: float, seed: int) -> deque[Block]:
    """An epoch's blocks in random order, with rates that fall in a line over the whole run."""
    length = min(max(size // _FEWEST_BLOCKS, _SMALLEST_BLOCK), _LARGEST_BLOCK)
    random = np.random.default_rng([seed, epoch])
    starts = random.permutation(np.arange(0, size, length)).tolist()
    fall = peak * (1 - _LAST_SHARE_OF_RATE) / (epochs * len(starts))
    return deque(
        Block(start, start + length, int(random.integers(2**63)), peak - fall * done, fall)
        for done, start in enumerate(starts, start=epoch * len(starts))
    )


def _epoch(
    run: Run, blocks: deque[Block], words: int, report: ProgressReport, epoch: int, epochs: int
) -> tuple[float, int, float]:
    """The mean loss, the steps, and the corpus's words a second."""
    total, started = len(blocks), time.perf_counter()

    def show() -> None:
        done = total - len(blocks)
        label = f"{words * done / total / (time.perf_counter() - started):,.0f} words/s"
        report.advance(epoch * total + done, epochs * total, label)

    loss, steps = run.learn(blocks, show)
    if not math.isfinite(loss):
        raise InputError("The loss has grown without bound; lower learning_rate.")
    return loss / max(steps, 1), steps, words / (time.perf_counter() - started)


def _save_checkpoint(model: Any, checkpoints: Path, epochs: int) -> None:
    with new_checkpoint(model, checkpoints, epochs):
        previous = last_checkpoint(checkpoints)
    if previous:
        discard(previous)
