"""Choosing where a model runs."""

import torch

from .errors import InputError


def choose_device(name: str) -> torch.device:
    """The device for "auto", "cpu" or "cuda"."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"Unknown device {name!r}; choose auto, cpu or cuda.")
    if name != "cpu" and not torch.cuda.is_available():
        raise InputError("torch sees no GPU; use the cpu device, or install torch with CUDA.")
    return torch.device(name)
