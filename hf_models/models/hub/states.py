"""A Transformer's vector for each piece of texts of any length, and then for each word."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...ragged import Ragged
from ...tokenization.pieces import Frame, framed, special_tokens
from ...tokenization.windows import overlapping
from .checkpoints import longest_input
from .groups import Inputs, in_groups, padded


def piece_states(
    compute: Callable[[Inputs], Tensor],
    texts: Ragged,
    frame: Frame,
    model: Any,
    owner: Any = None,
    keeps_frame: bool = False,
) -> Tensor:
    """[pieces, width], from `compute`'s [rows, tokens, width].

    Gradients reach the parameters of `owner`, which is the model unless it is given. With
    `keeps_frame`, the special tokens around each text have rows too.
    """
    room = longest_input(model) - special_tokens(frame)
    rows, kept = [], []
    # With no texts there is still a row, which gives the result its width.
    for ids in texts if len(texts) else [texts.values]:
        for window in overlapping(len(ids), room):
            row = framed(frame, ids[window.read])
            rows.append({"input_ids": row.ids})
            own = window.kept(row.starts[0])
            first = 0 if keeps_frame and not window.start else own.start
            stop = len(row.ids) if keeps_frame and window.end == len(ids) else own.stop
            kept.append(slice(first, stop))
    outputs = in_groups(compute, padded(rows, model.config.pad_token_id), owner or model)
    return torch.cat([output[part] for output, part in zip(outputs, kept, strict=True)])


def pooled(states: Tensor, ranges: np.ndarray) -> Tensor:
    """The mean of the states in each of `ranges`, [words, 2]. An empty one gives zeros."""
    sizes = ranges[:, 1] - ranges[:, 0]
    offsets = sizes.cumsum() - sizes
    places = np.arange(sizes.sum()) + (ranges[:, 0] - offsets).repeat(sizes)
    if not len(places):
        return states.new_zeros(len(ranges), states.shape[1])
    index, starts = (torch.from_numpy(array).to(states.device) for array in (places, offsets))
    return nn.functional.embedding_bag(index, states, starts, mode="mean")
