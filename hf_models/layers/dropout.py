"""Dropout that draws a byte for each value; torch's own takes several times as long on a CPU."""

import torch
from torch import Tensor


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    if not training or rate == 0:
        return values
    if not values.is_cpu:
        return torch.nn.functional.dropout(values, rate)
    draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    dropped = min(round(rate * 256), 255)
    noise = draws.view(torch.uint8)[: values.numel()].view(values.shape).to(values.dtype)
    return values * noise.ge_(dropped).mul_(256 / (256 - dropped))
