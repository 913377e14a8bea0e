"""Training word vectors on a GPU: threads draw the steps, and a kernel takes a block at once."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels import gpu
from ..models.word2vec.features import Steps
from .vector_runs import Block, Run

# A step's inputs must fit in a program's registers.
_MOST_VALUES_IN_WINDOW = 8192
# A common word meets thousands of steps in a block, whose sum would overshoot. So each row's step
# shrinks as its errors, times the squared lengths of the rows that it met and a floor, add up.
DAMPING, FLOOR = 0.1, 4.0


def has_kernel(config: Any, device: torch.device) -> bool:
    """Whether `train_vectors` can train this model there."""
    if device.type == "cpu":
        return True
    is_plain = config.noise_words and not config.max_ngram and not hasattr(config, "paragraphs")
    fits = (2 * config.window + 1) * config.dim <= _MOST_VALUES_IN_WINDOW
    return bool(is_plain and fits and gpu.runs_on(device))


class DeviceRun(Run):
    def __init__(self, steps: Steps, model: Any, threads: int) -> None:
        self._steps, self._model, self._threads = steps, model, threads
        self._tables = torch.cat([model.words.weight, model.output.weight]).detach().float()
        self._slopes = torch.zeros_like(self._tables)
        self._curvatures = self._tables.new_zeros(len(self._tables))

    def learn(self, blocks: deque[Block], show: Callable[[], None]) -> tuple[float, int]:
        from ..kernels.gpu.word2vec import add_gradients

        tables, config, steps = self._tables, self._model.config, 0
        arrays = tables, self._model.output.offsets, self._slopes, self._curvatures
        loss = tables.new_zeros((), dtype=torch.float64)
        for rate, packed, sizes in self._drawn(blocks):
            if not (count := sizes[1]):
                continue
            *windows, noise = packed.to(tables.device, non_blocking=True).split(sizes)
            windows.append(noise.view(count, -1))
            loss += add_gradients(*arrays, windows, config.window, config.averages, FLOOR).sum()
            rates = self._curvatures.mul_(DAMPING).add_(1 / rate)
            tables.addcdiv_(self._slopes, rates[:, None])
            torch._foreach_zero_([self._slopes, self._curvatures])
            steps += count
            show()
        return float(loss), steps

    def _drawn(self, blocks: deque[Block]) -> Iterator[tuple[float, Tensor, list[int]]]:
        """In order, and well ahead of the GPU."""
        ahead: deque[Future[Any]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            while blocks or ahead:
                while blocks and len(ahead) < 2 * self._threads:
                    ahead.append(pool.submit(self._draw, blocks.popleft()))
                yield ahead.popleft().result()

    def _draw(self, block: Block) -> tuple[float, Tensor, list[int]]:
        drawn = self._steps.draw(block.start, block.end, block.seed)
        parts = [*drawn[:4], drawn.noise.ravel()]
        sizes = list(map(len, parts))
        packed = torch.empty(sum(sizes), dtype=torch.int32, pin_memory=self._tables.is_cuda)
        np.concatenate(parts, out=packed.numpy())
        return block.rate, packed, sizes

    @torch.no_grad()
    def write_back(self) -> None:
        weights = self._model.words.weight, self._model.output.weight
        for weight, table in zip(weights, self._tables.chunk(2), strict=True):
            weight.copy_(table)
        self._model.component.zero_()
