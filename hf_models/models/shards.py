"""A batch's loss from shards, each of which runs forward and backward on a core of its own.

A small network's operations are too brief for torch to share each between cores.
"""

import ctypes
import platform
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from .threads import map_in_threads

# glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD.
_ALLOCATOR_BYTES = {-1: 2**30, -2: 2**28, -3: 2**25}


def summed_in_threads(losses: Sequence[Callable[[], Tensor]], model: torch.nn.Module) -> Tensor:
    """The sum of the losses, through which gradients reach the model's parameters."""
    _keep_freed_memory()
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    total: Tensor = _Sum.apply(losses, *trained)
    return total


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, losses: Sequence[Callable[[], Tensor]], *trained: Tensor) -> Tensor:
        def run(compute: Callable[[], Tensor]) -> list[Tensor]:
            with torch.enable_grad(), torch.autocast("cpu", enabled=False):
                loss = compute()
                return [loss.detach(), *(torch.autograd.grad(loss, trained) if trained else ())]

        with _blas().limit(limits=1):
            totals, *others = map_in_threads(run, losses)
        for other in others:
            torch._foreach_add_(totals, other)
        context.save_for_backward(*totals[1:])
        return totals[0]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return None, *torch._foreach_mul(context.saved_tensors, gradient)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _keep_freed_memory() -> None:
    """glibc would return each step's activations to the system, and a fifth of the time would go
    on faulting their pages in again."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, size in _ALLOCATOR_BYTES.items():
            ctypes.CDLL(None).mallopt(parameter, size)
