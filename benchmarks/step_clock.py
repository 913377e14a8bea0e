"""Timing the steps of a training run."""

import time
from typing import Any

import torch
from transformers import TrainerCallback

from hf_models.training.progress import ProgressReport

WARM_UP = 4


class Clock(TrainerCallback, ProgressReport):
    """Notes when each step ends, under either trainer."""

    def __init__(self) -> None:
        ProgressReport.__init__(self, quiet=True)
        self.times: list[float] = []

    def advance(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())

    on_step_end = advance

    def step_seconds(self) -> float:
        return (self.times[-1] - self.times[WARM_UP]) / (len(self.times) - 1 - WARM_UP)
