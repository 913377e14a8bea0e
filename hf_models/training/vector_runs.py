"""Running blocks of a corpus through the CPU kernel for vectors, in threads that take no locks."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..kernels.word2vec import learn
from ..models.word2vec.features import Steps
from ..models.word2vec.layout import network_of, workspace_for, write_back


class Block(NamedTuple):
    start: int
    end: int
    seed: int
    rate: float
    fall: float


class Run(Protocol):
    """It trains its own copy of a model's tables."""

    def learn(self, blocks: deque[Block], show: Callable[[], None]) -> tuple[float, int]:
        """Use up the blocks, calling `show` as it goes. Returns the summed loss and the steps."""

    def write_back(self) -> None: ...


class ThreadedRun(Run):
    def __init__(self, steps: Steps, model: Any, threads: int) -> None:
        self._steps, self._model, self._network = steps, model, network_of(model, threads)
        self._workspaces = [workspace_for(self._network, model.config, i) for i in range(threads)]
        # The first call loads or compiles the kernel, which should not count as training.
        learn(self._network, self._workspaces[0], steps.draw(0, 0, 0), 0.0, 0.0, False)

    def learn(self, blocks: deque[Block], show: Callable[[], None]) -> tuple[float, int]:
        with ThreadPoolExecutor(len(self._workspaces)) as pool:
            try:
                jobs = [pool.submit(self._work, work, blocks) for work in self._workspaces]
                while wait(jobs, timeout=0.5).not_done:
                    show()
            finally:
                blocks.clear()  # After Ctrl-C, the threads stop with the blocks in hand.
        loss, steps = np.sum([job.result() for job in jobs], axis=0)
        return float(loss), int(steps)

    def _work(self, workspace: Any, blocks: deque[Block]) -> tuple[float, int]:
        loss, steps = 0.0, 0
        while block := _take(blocks):
            windows = self._steps.draw(block.start, block.end, block.seed)
            loss += learn(self._network, workspace, windows, block.rate, block.fall, False)
            steps += len(windows.targets)
        return loss, steps

    def write_back(self) -> None:
        write_back(self._network, self._model)


def _take(blocks: deque[Block]) -> Block | None:
    with suppress(IndexError):
        return blocks.popleft()
    return None
