"""A run's checkpoints. Each is whole or absent, since it comes and goes by a renaming."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..errors import InputError
from ..layers.adapted import Adapter

_WEIGHTS_FILE = "model.safetensors"
_UNFINISHED = "unfinished"


def all_checkpoints(checkpoints: Path) -> list[Path]:
    return sorted(checkpoints.glob("checkpoint-*"), key=step_of)


def last_checkpoint(checkpoints: Path) -> Path | None:
    return next(reversed(all_checkpoints(checkpoints)), None)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """An empty folder. If it cannot be filled, it is removed, and the error says what to do."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True)
        yield folder
    except Exception as error:
        # torch and tokenizers report a failed write with no class of its own.
        is_plain = type(error) in (Exception, RuntimeError)
        if not (is_plain or isinstance(error, OSError | SafetensorError)):
            raise
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(
            f"Cannot write in {folder.parent}: {str(error).rstrip('.')}. "
            "If the disk is full, free some space, and run again with --resume."
        ) from None


@contextmanager
def new_checkpoint(model: nn.Module, checkpoints: Path, step: int) -> Iterator[Path]:
    """A folder with the model's weights, for the rest of the run's state to join."""
    with writing(checkpoints / _UNFINISHED) as folder:
        tensors = {name: one.detach().contiguous() for name, one in _changing(model).items()}
        save_file(tensors, folder / _WEIGHTS_FILE)
        yield folder
    folder.rename(checkpoints / f"checkpoint-{step}")


def discard(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder.with_name(_UNFINISHED), ignore_errors=True)
        shutil.rmtree(folder.rename(folder.with_name(_UNFINISHED)))


def saved_weights(checkpoint: Path) -> dict[str, Tensor]:
    try:
        return load_file(checkpoint / _WEIGHTS_FILE)
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot read {checkpoint}: {error}. Delete it, and resume.") from None


@torch.no_grad()
def restore(model: nn.Module, weights: dict[str, Tensor]) -> None:
    for name, tensor in _changing(model).items():
        tensor.copy_(weights[name])
    for module in model.modules():
        if isinstance(module, Adapter):
            module.may_have_learnt = True


def _changing(model: nn.Module) -> dict[str, Tensor]:
    """What is frozen comes from building the model again. Adapters so stay apart, and go on."""
    trained = {name: one for name, one in model.named_parameters() if one.requires_grad}
    return {**trained, **dict(model.named_buffers())}
