"""The processes that `torchrun` or `accelerate launch` start for one run. Alone, all is a no-op."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from .errors import InputError

T = TypeVar("T")

# The others wait while the first builds a vocabulary, downloads an encoder or scores the dev set.
_PATIENCE = timedelta(days=1)


def launched_rank() -> tuple[int, int]:
    """This process's number, and how many were launched."""
    count = int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
    return (int(os.environ["RANK"]), count) if count > 1 else (0, 1)


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Within it, the launched processes work together, each on a GPU of its own if on any."""
    if launched_rank()[1] == 1 or size() > 1:
        yield
        return
    if device.type == "cuda":
        if (card := int(os.environ.get("LOCAL_RANK", 0))) >= torch.cuda.device_count():
            raise InputError("There are more processes than GPUs; start fewer, or use the CPU.")
        torch.cuda.set_device(card)
    backend = "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    yield
    distributed.barrier()
    distributed.destroy_process_group()


def size() -> int:
    is_joined = distributed.is_available() and distributed.is_initialized()
    return distributed.get_world_size() if is_joined else 1


def rank() -> int:
    return distributed.get_rank() if size() > 1 else 0


def from_first(make: Callable[[], T]) -> T:
    """What `make` gives on the first rank, which alone calls it."""
    box: list[Any] = [None if rank() else make()]
    if size() > 1:
        distributed.broadcast_object_list(box)
    result: T = box[0]
    return result


def gathered(value: T) -> list[T]:
    """Each rank's value, in order."""
    values = [value] * size()
    if size() > 1:
        distributed.all_gather_object(values, value)
    return values


def summed(tensor: Tensor) -> Tensor:
    """Over the ranks, in place."""
    if size() > 1:
        distributed.all_reduce(tensor)
    return tensor
