"""AdamW for a network whose large table is stepped only where a batch has touched it."""

from typing import Any

import numpy as np
import torch

from .. import ranks
from ..kernels.row_steps import add_gradients, step_rows
from ..layers.packed import to_numpy
from ..layers.tree_softmax import TreeSoftmax

# A rare word's row must remember its last large gradient through many small ones.
_MEMORY = 0.999
_STEPS_BETWEEN_DECAYS = 16


class RowAdamW(torch.optim.AdamW):
    """The table's gradient never reaches `.grad`, where a sparse one would trip the Trainer.

    Call `release` when training ends.
    """

    def __init__(self, parameters: Any, layer: TreeSoftmax, **options: Any) -> None:
        super().__init__(parameters, **options)
        self._layer, rows = layer, len(layer.weight)
        self._pending = (
            np.zeros(layer.weight.shape, np.float32),
            np.zeros(rows, np.int64),
            np.zeros(rows + 1, np.int64),
        )
        self._gradients: list[tuple[np.ndarray, np.ndarray]] = []
        self._hook = layer.weight.register_post_accumulate_grad_hook(self._take_gradient)
        layer.sparse = True

    def release(self) -> None:
        self._hook.remove()
        self._layer.sparse = False

    def _take_gradient(self, table: Any) -> None:
        rows, values = to_numpy(table.grad._indices()[0]), to_numpy(table.grad._values())
        self._gradients.append((rows, values))
        table.grad = None

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for gradients in ranks.gathered(self._gradients):
            for rows, values in gradients:
                means = values / np.float32(ranks.size()) if ranks.size() > 1 else values
                add_gradients(*self._pending, rows, means)
        self._gradients = []
        table, group = self._layer.weight, self.param_groups[0]
        state = self.state[table]
        if not state:
            state.update(step=torch.zeros(()), moments=torch.zeros(len(table), 2))
        state["step"] += 1
        step, rate = int(state["step"]), float(group["lr"])
        arrays = to_numpy(table), to_numpy(state["moments"]), *self._pending
        step_rows(*arrays, step, rate, _MEMORY, float(group["eps"]))
        if step % _STEPS_BETWEEN_DECAYS == 0:
            table.mul_((1 - rate * group["weight_decay"]) ** _STEPS_BETWEEN_DECAYS)
        return super().step(closure)
