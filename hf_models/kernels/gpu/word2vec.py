"""word2vec's gradients for a whole block of steps, with a program for each step.

The tables are only read, so the result does not depend on the order in which programs run.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def _descend(
    tables: tl.tensor,
    offsets: tl.tensor,
    slopes: tl.tensor,
    curvatures: tl.tensor,
    losses: tl.tensor,
    words: tl.tensor,
    targets: tl.tensor,
    starts: tl.tensor,
    ends: tl.tensor,
    noise: tl.tensor,
    vocabulary: int,
    dim: int,
    negatives: int,
    floor: float,
    most_inputs: tl.constexpr,
    block: tl.constexpr,
    averages: tl.constexpr,
    is_nce: tl.constexpr,
) -> None:
    step = tl.program_id(0)
    target, lanes = tl.load(targets + step), tl.arange(0, most_inputs)
    places, columns = tl.load(starts + step) + lanes, tl.arange(0, block)
    inside = (places < tl.load(ends + step)) & (places != target)
    context, word = tl.load(words + places, inside, 0).to(tl.int64), tl.load(words + target)
    cells = context[:, None] * dim + columns[None, :]
    is_cell = inside[:, None] & (columns[None, :] < dim)
    hidden, counts = tl.load(tables + cells, is_cell, 0.0), inside.to(tl.float32)
    if averages:  # Every input becomes the mean, and so takes its whole step.
        counts /= tl.sum(counts, 0)
        hidden = tl.sum(hidden * counts[:, None], 0)[None, :] + tl.zeros_like(hidden)
    sizes = tl.sum(hidden * hidden, 1) + floor
    slope, curvature, loss = tl.zeros_like(hidden), tl.zeros_like(counts), tl.zeros_like(counts)
    for k in range(negatives + 1):
        drawn = tl.where(k > 0, tl.load(noise + step * negatives + k - 1, k > 0, 0), word)
        row, sign = vocabulary + drawn.to(tl.int64), tl.where(k > 0, -1.0, 1.0)
        output = tl.load(tables + row * dim + columns, columns < dim, 0.0)
        logits = tl.sum(hidden * output[None, :], 1)
        if is_nce:
            logits += tl.load(offsets + drawn)
        else:
            sign = tl.where((k > 0) & (drawn == word), 0.0, sign)
        margins = sign * logits
        errors = sign * tl.sigmoid(-margins)
        softplus = tl.maximum(-margins, 0.0) + tl.log(1 + tl.exp(-tl.abs(margins)))
        loss += softplus * counts * tl.abs(sign)
        slope += errors[:, None] * output[None, :]
        curvature += tl.abs(errors) * (tl.sum(output * output, 0) + floor)
        moved = tl.sum((errors * counts)[:, None] * hidden, 0)
        tl.atomic_add(slopes + row * dim + columns, moved, columns < dim, sem="relaxed")
        bent = tl.sum(tl.abs(errors) * counts * sizes, 0)
        tl.atomic_add(curvatures + row, bent, sem="relaxed")
    tl.atomic_add(slopes + cells, slope, is_cell, sem="relaxed")
    tl.atomic_add(curvatures + context, curvature, inside, sem="relaxed")
    tl.store(losses + step, tl.sum(loss, 0))


def add_gradients(
    tables: Tensor,
    offsets: Tensor | None,
    slopes: Tensor,
    curvatures: Tensor,
    windows: list[Tensor],
    window: int,
    averages: bool,
    floor: float,
) -> Tensor:
    """Add the loss's negative gradient to `slopes`, and return each step's loss.

    tables, slopes: [2 * words, dim], the inputs and then the outputs. offsets: NCE's, if any.
    windows: the `words`, `targets`, `starts`, `ends` and `noise` of `Windows`.
    Each pair of rows adds, to each one's `curvatures`, its error's size times the other's squared
    length plus `floor`.
    """
    (rows, dim), (steps, negatives) = tables.shape, windows[-1].shape
    losses = tables.new_empty(steps)
    arrays = tables, tables if offsets is None else offsets, slopes, curvatures, losses, *windows
    blocks = triton.next_power_of_2(2 * window + 1), triton.next_power_of_2(dim)
    with torch.cuda.device_of(tables):
        _descend[(steps,)](
            *arrays, rows // 2, dim, negatives, floor, *blocks, averages, offsets is not None
        )
    return losses
