"""The translator's training loss on the CPU: real tokens only, and a shard for each core."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...labels import IGNORED_LABEL
from ...layers.kernel_operations import KernelOperations, output_loss
from ..shards import summed_in_threads
from ..threads import usable_threads

_FEWEST_TOKENS_IN_SHARD = 256


def unpadded_loss(
    model: Any, source: Any, source_mask: Tensor | None, decoder_ids: Tensor, labels: Tensor
) -> Tensor:
    """Summed over the labels. The arguments are padded, as for `forward`."""
    source_mask = torch.ones_like(source).bool() if source_mask is None else source_mask.bool()
    # The decoder runs as far as the last label.
    target_mask = (labels != IGNORED_LABEL).flip(1).cumsum(1).flip(1) > 0
    ends = (source_mask.sum(1) + target_mask.sum(1)).cumsum(0)
    tokens = int(ends[-1])
    count = max(min(usable_threads(), tokens // _FEWEST_TOKENS_IN_SHARD), 1)
    cuts = torch.searchsorted(ends, torch.arange(1, count) * tokens // count).unique()
    tensors = source, source_mask, decoder_ids, target_mask, labels
    shards = zip(*(tensor.tensor_split(cuts[cuts > 0]) for tensor in tensors), strict=True)
    seeds = (int(torch.randint(2**62, ())) for _ in range(count))
    losses = [
        partial(_shard_loss, model, s, *shard) for shard, s in zip(shards, seeds, strict=False)
    ]
    return summed_in_threads(losses, model)


def _shard_loss(
    model: Any,
    seed: int,
    source: Tensor,
    source_mask: Tensor,
    decoder_ids: Tensor,
    target_mask: Tensor,
    labels: Tensor,
) -> Tensor:
    draws, rate, table = np.random.default_rng(seed), model.config.dropout, model.encoder.table
    (source_bounds, source_places), (bounds, places) = map(_layout, (source_mask, target_mask))
    targets = model.is_target.nonzero()[:, 0]
    # One lookup has one gradient, and making a gradient the size of the table is slow.
    ids = source[source_mask], decoder_ids[target_mask], targets
    words, history, outputs = table(torch.cat(ids)).split(list(map(len, ids)))
    memory = model.encoder.stack(words, source_places, KernelOperations(rate, draws, source_bounds))
    do = KernelOperations(rate, draws, bounds, source_bounds)
    states, labels = model.decoder(history, places, do, memory), labels[target_mask]
    if (labels == IGNORED_LABEL).any():
        states, labels = states[labels != IGNORED_LABEL], labels[labels != IGNORED_LABEL]
    ranks = torch.searchsorted(targets, labels)
    return output_loss(states, outputs, ranks, model.config.label_smoothing)


def _layout(mask: Tensor) -> tuple[np.ndarray, Tensor]:
    """The sequences' bounds, and each token's position."""
    return np.pad(mask.sum(1).cumsum(0).numpy(), (1, 0)), (mask.cumsum(1) - 1)[mask]
