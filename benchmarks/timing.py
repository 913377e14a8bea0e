"""Timing several ways to do one job, side by side."""

import gc
import statistics
import time
from collections.abc import Callable
from typing import Any

ROUNDS = 5


def seconds(run: Callable[[], Any]) -> float:
    gc.collect()  # Or one run would pay for the garbage of all.
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def medians(runs: dict[str, Callable[[], Any]]) -> dict[str, float]:
    """Of interleaved rounds, after one to warm up."""
    rounds = [list(map(seconds, runs.values())) for _ in range(ROUNDS + 1)]
    return dict(zip(runs, map(statistics.median, zip(*rounds[1:], strict=True)), strict=True))
