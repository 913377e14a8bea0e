"""A progress bar and a table of dev scores, on standard error."""

import time
from typing import Any

from rich.console import Console
from rich.progress import Progress
from transformers import TrainerCallback, TrainerState


class ProgressReport(TrainerCallback):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = Progress(
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._job = self._bar.add_task("Training")
        self._started = time.monotonic()
        self._loss = float("nan")
        self._has_header = False

    def __enter__(self) -> "ProgressReport":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def on_step_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self._bar.update(self._job, completed=state.global_step, total=state.max_steps)

    def on_log(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        logs = kwargs["logs"]
        self._loss = logs.get("loss", self._loss)
        scores = {
            name.removeprefix("eval_"): f"{value:.2f}"
            for name, value in logs.items()
            if name.startswith("eval_") and isinstance(value, float)
        }
        if scores or ("loss" in logs and args.eval_strategy == "no"):
            row = {
                "step": f"{state.global_step}/{state.max_steps}",
                "epoch": f"{state.epoch:.1f}",
                "seconds": f"{time.monotonic() - self._started:.0f}",
                "loss": f"{self._loss:.3f}",
                **scores,
            }
            for cells in ([] if self._has_header else [list(row)]) + [list(row.values())]:
                self._console.print("".join(f"{cell:>10}" for cell in cells).rstrip())
            self._has_header = True
