"""Spreading batches over the cores, since a kernel runs on one and releases the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# With more, the threads only queue for the GIL between kernels.
_MOST_THREADS = 8


def usable_threads() -> int:
    return min(torch.get_num_threads(), _MOST_THREADS)


def map_in_threads(function: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
    """Results in order, from as many threads as torch is allowed."""
    allowed = torch.get_num_threads()
    workers = min(usable_threads(), len(batches))
    if workers < 2:
        return list(map(function, batches))
    try:
        # Left alone, each worker would start a whole team of torch's threads.
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(function, batches))
    finally:
        torch.set_num_threads(allowed)


def predict_in_threads(
    function: Callable[[Batch], Result], model: torch.nn.Module, batches: Sequence[Batch]
) -> list[Result]:
    def run(batch: Batch) -> Result:
        with torch.inference_mode():  # It holds for one thread only.
            return function(batch)

    with predicting(model):
        return map_in_threads(run, batches)


@contextmanager
def predicting(model: torch.nn.Module) -> Iterator[None]:
    was_training = model.training
    if was_training:
        model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        if was_training:
            model.train()
