"""Hot loops in Triton, for where a GPU would otherwise wait on one launch after another."""

import logging
from functools import cache

import torch

_logger = logging.getLogger(__name__)


def runs_on(device: torch.device) -> bool:
    return device.type == "cuda" and _can_launch()


@cache
def _can_launch() -> bool:
    """Triton comes with torch on Linux alone, and builds its launcher with a C compiler."""
    try:
        from .crf import best_states

        one, moves = torch.ones(1, dtype=torch.int64, device="cuda"), torch.zeros(2, 2).cuda()
        best_states(moves[:1, :1], moves, one - 1, one)
    except Exception as error:
        _logger.warning(f"Triton cannot run ({error}), so slower code takes its place.")
        return False
    return True
