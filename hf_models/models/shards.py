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

Shards = Sequence[Sequence[Callable[[], Tensor]]]

# glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD.
_ALLOCATOR_BYTES = {-1: 2**30, -2: 2**28, -3: 2**25}


def summed_in_threads(losses: Sequence[Callable[[], Tensor]], model: torch.nn.Module) -> Tensor:
    """The sum of the losses, through which gradients reach the model's parameters."""
    keep_freed_memory()
    total: Tensor = _Sum.apply(losses, *trained_parameters(model))
    return total


def outputs_in_threads(shards: Shards, model: torch.nn.Module) -> list[Tensor]:
    """The result of each function of each shard. Their gradients are found in threads too."""
    keep_freed_memory()
    return list(_Outputs.apply(shards, *trained_parameters(model)))


def can_share_out(model: Any) -> bool:
    """Threads would draw torch's random numbers in an order that no seed fixes."""
    if model.device.type != "cpu":
        return False
    return not model.training or not any(map(_draws_noise, model.modules()))


def _draws_noise(module: torch.nn.Module) -> bool:
    rate = module.p if isinstance(module, torch.nn.Dropout) else vars(module).get("dropout")
    return module.training and isinstance(rate, float) and rate > 0


def trained_parameters(model: torch.nn.Module) -> list[Tensor]:
    return [parameter for parameter in model.parameters() if parameter.requires_grad]


class _Outputs(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, shards: Shards, *trained: Tensor) -> tuple[Tensor, ...]:
        def run(shard: Sequence[Callable[[], Tensor]]) -> list[Tensor]:
            with torch.enable_grad(), torch.autocast("cpu", enabled=False):
                return [compute() for compute in shard]

        with _blas().limit(limits=1):
            context.outputs, context.trained = map_in_threads(run, shards), trained
        return tuple(output.detach() for shard in context.outputs for output in shard)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        def run(job: tuple[list[Tensor], list[Tensor]]) -> Any:
            return torch.autograd.grad(job[0], context.trained, job[1], allow_unused=True)

        given = iter(gradients)
        jobs = [(shard, [next(given) for _ in shard]) for shard in context.outputs]
        with _blas().limit(limits=1):
            found = map_in_threads(run, jobs)
        used = ([part for part in parts if part is not None] for parts in zip(*found, strict=True))
        return None, *(sum(parts[1:], parts[0]) if parts else None for parts in used)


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
def keep_freed_memory() -> None:
    """glibc would return each step's activations to the system, and a fifth of the time would go
    on faulting their pages in again."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, size in _ALLOCATOR_BYTES.items():
            ctypes.CDLL(None).mallopt(parameter, size)
