"""Training word and paragraph vectors with the CPU kernel, in threads that take no locks."""

import math
import shutil
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from annotated_types import Interval
from safetensors.torch import load_model, save_model

from ..errors import InputError
from ..kernels.word2vec import learn
from ..models.text_task import Corpus
from ..models.word2vec import Word2VecConfig, Word2VecTask
from ..models.word2vec.features import Steps
from ..models.word2vec.layout import network_of, workspace_for, write_back
from ..settings import Count, Weight, check_settings
from .checkpoints import STATE_FILE, last_checkpoint, step_of
from .progress import ProgressReport
from .schedule import TrainingSettings

BATCH_WORDS = 16_384
"""For torch, whose optimizers step the whole tables for each batch."""
_LARGEST_BLOCK, _SMALLEST_BLOCK, _FEWEST_BLOCKS = 32_768, 1024, 32
# With less text, threads would mostly work from each other's stale rows.
_WORDS_FOR_THREAD = 100_000
_LAST_SHARE_OF_RATE = 0.004
_SECONDS_BETWEEN_CHECKPOINTS = 60
_MOST_ROWS = 25
_WEIGHTS_FILE = "model.safetensors"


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
        """On a GPU the Trainer runs instead, and `learning_rate` is AdamW's."""
        rate = {"learning_rate": self.learning_rate} if self.learning_rate else {}
        sizes = {"epochs": self.epochs_for(words), "batch_words": min(words // 20 + 1, BATCH_WORDS)}
        return TrainingSettings.for_task(type(task), {**sizes, **rate})


class _Block(NamedTuple):
    start: int
    end: int
    seed: int
    rate: float
    fall: float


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
        load_model(model, last / _WEIGHTS_FILE)
        finished = step_of(last)
    run = _Run(steps, model, chosen.threads_for(words), report)
    losses, saved_at = [], time.monotonic()
    for epoch in range(finished, epochs):
        blocks = _plan(steps.corpus.size, epoch, epochs, chosen.rate_for(model.config), seed)
        loss, speed = run.epoch(blocks, epoch, epochs)
        losses.append(loss)
        is_due = time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS
        is_shown = (epochs - epoch - 1) % math.ceil(epochs / _MOST_ROWS) == 0
        if (evaluate and is_shown) or is_due or epoch == epochs - 1:
            write_back(run.network, model)
            task.calibrate(steps.corpus)
        if is_shown:
            figures = {"words/s": f"{speed:,.0f}", **(evaluate() if evaluate else {})}
            report.add_row({"epoch": f"{epoch + 1}/{epochs}"}, loss, figures)
        if is_due:
            saved_at = time.monotonic()
            if checkpoints and epoch < epochs - 1:
                _save_checkpoint(model, checkpoints, epoch + 1)
    if finished < epochs and not run.steps_taken:
        raise InputError(
            "No word was ever seen beside another, so nothing was learnt; give a sentence or "
            "more on each line, or lower min_count, or set sample=0."
        )
    model.eval()
    return losses


def _plan(size: int, epoch: int, epochs: int, peak: float, seed: int) -> deque[_Block]:
    """An epoch's blocks in random order, with rates that fall in a line over the whole run."""
    length = min(max(size // _FEWEST_BLOCKS, _SMALLEST_BLOCK), _LARGEST_BLOCK)
    random = np.random.default_rng([seed, epoch])
    starts = random.permutation(np.arange(0, size, length)).tolist()
    fall = peak * (1 - _LAST_SHARE_OF_RATE) / (epochs * len(starts))
    return deque(
        _Block(start, start + length, int(random.integers(2**63)), peak - fall * done, fall)
        for done, start in enumerate(starts, start=epoch * len(starts))
    )


class _Run:
    def __init__(self, steps: Steps, model: Any, threads: int, report: ProgressReport) -> None:
        self.network, self.steps_taken = network_of(model, threads), 0
        self._steps, self._report = steps, report
        self._workspaces = [workspace_for(self.network, model.config, i) for i in range(threads)]
        # The first call loads or compiles the kernel, which should not count as training.
        learn(self.network, self._workspaces[0], steps.draw(0, 0, 0), 0.0, 0.0, False)

    def epoch(self, blocks: deque[_Block], epoch: int, epochs: int) -> tuple[float, float]:
        """The mean loss, and the corpus's words a second."""
        total, words, started = len(blocks), self._steps.corpus.words, time.perf_counter()
        with ThreadPoolExecutor(len(self._workspaces)) as pool:
            try:
                jobs = [pool.submit(self._work, work, blocks) for work in self._workspaces]
                while wait(jobs, timeout=0.5).not_done:
                    done = total - len(blocks)
                    label = f"{words * done / total / (time.perf_counter() - started):,.0f} words/s"
                    self._report.advance(epoch * total + done, epochs * total, label)
            finally:
                blocks.clear()  # After Ctrl-C, the threads stop with the blocks in hand.
        loss, steps = np.sum([job.result() for job in jobs], axis=0)
        if not math.isfinite(loss):
            raise InputError("The loss has grown without bound; lower learning_rate.")
        self.steps_taken += steps
        return float(loss / max(steps, 1)), words / (time.perf_counter() - started)

    def _work(self, workspace: Any, blocks: deque[_Block]) -> tuple[float, int]:
        loss, steps = 0.0, 0
        while block := _take(blocks):
            windows = self._steps.draw(block.start, block.end, block.seed)
            loss += learn(self.network, workspace, windows, block.rate, block.fall, False)
            steps += len(windows.targets)
        return loss, steps


def _take(blocks: deque[_Block]) -> _Block | None:
    with suppress(IndexError):
        return blocks.popleft()
    return None


def _save_checkpoint(model: Any, checkpoints: Path, epochs: int) -> None:
    previous, folder = last_checkpoint(checkpoints), checkpoints / f"checkpoint-{epochs}"
    folder.mkdir(parents=True, exist_ok=True)
    save_model(model, str(folder / _WEIGHTS_FILE))
    (folder / STATE_FILE).write_text(f'{{"epoch": {epochs}}}')
    if previous:
        shutil.rmtree(previous)
