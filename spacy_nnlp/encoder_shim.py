"""An encoder as thinc's model from Docs to a row for each token, with its gradient."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import get_current_ops

from .components.labelling import passage_of
from .shim import TaskShim
from .torch_shim import no_gradient


class DocShim(TaskShim):
    """Given records, it pretrains as any task does. White space has a row of zeros."""

    def __call__(self, inputs: Sequence[Any], is_train: bool) -> tuple[Any, Callable[..., Any]]:
        if inputs and not isinstance(inputs[0], Doc):
            return super().__call__(inputs, is_train)
        task, passages = self.task, list(map(passage_of, inputs))
        are_words = [doc.to_array("IS_SPACE") == 0 for doc in inputs]
        if not is_train:
            return list(map(_with_spaces, task.predict(passages), are_words)), no_gradient
        task.model.train()
        states = task.word_states(passages)
        task.model.eval()

        def backprop(gradients: Sequence[Any]) -> Sequence[Any]:
            if states.requires_grad:
                whole = torch.cat([torch.as_tensor(part) for part in gradients]).to(states)
                states.backward(whole[torch.from_numpy(np.concatenate(are_words))])
                self._pending_words = 1  # Listeners scale their own gradients.
            return inputs

        parts = states.float().split([len(passage.spans) for passage in passages])
        arrays = (part.numpy(force=True) for part in parts)
        return list(map(_with_spaces, arrays, are_words)), backprop


def _with_spaces(rows: np.ndarray, is_word: np.ndarray) -> Any:
    tensor: Any = np.zeros((len(is_word), rows.shape[1]), np.float32)
    tensor[is_word] = rows
    return get_current_ops().asarray2f(tensor)
