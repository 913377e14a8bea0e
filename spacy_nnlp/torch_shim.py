"""What any torch module needs to live inside a thinc model."""

import os
from typing import Any

import torch
from thinc.api import Model, Optimizer, Shim

from hf_models.errors import InputError
from hf_models.training.optimizer import make_optimizer


class TorchShim(Shim):
    def __init__(self, model: Any, config: dict[str, Any] | None = None) -> None:
        super().__init__(model, config)
        self._process = os.getpid()

    def settle_in_process(self) -> None:
        if os.getpid() != self._process:
            if torch.cuda._is_in_bad_fork() and self._is_on_gpu():
                raise InputError('A fork cannot use a GPU; set device="cpu", or use one process.')
            # A forked worker hangs in its parent's thread pool, and workers share the cores anyway.
            torch.set_num_threads(1)
            self._process = os.getpid()

    def _is_on_gpu(self) -> bool:
        return any(one.is_cuda for one in getattr(self._model, "model", self._model).parameters())

    def step(self, module: torch.nn.Module, optimizer: Optimizer, divisor: int = 1) -> None:
        """Step torch's fused optimizer, several times as fast as thinc's, at thinc's settings."""
        name = getattr(optimizer, "torch_name", "adamw")
        if self._optimizer is None:
            self._optimizer = make_optimizer(name, module)
        for group in self._optimizer.param_groups:
            rate = optimizer.learn_rate * group.get("rate_share", 1)
            group.update(lr=rate, weight_decay=optimizer.L2, eps=optimizer.eps)
            if "betas" in group:
                group.update(betas=(optimizer.b1, optimizer.b2))
        for parameter in module.parameters():
            if parameter.grad is not None:
                parameter.grad /= divisor
        if optimizer.grad_clip:
            torch.nn.utils.clip_grad_norm_(module.parameters(), optimizer.grad_clip)
        module.train()
        self._optimizer.step()
        module.eval().zero_grad()


def call_shim(model: Model[Any, Any], inputs: Any, is_train: bool) -> tuple[Any, Any]:
    return model.shims[0](inputs, is_train)


def no_gradient(_: Any) -> None:
    raise ValueError("Predictions have no gradient; use begin_update.")
