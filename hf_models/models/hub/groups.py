"""A batch as groups of rows of like length, which need little padding and share the cores."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import BatchEncoding

from ...labels import IGNORED_LABEL
from ...layers.packed import is_rounded
from ...layers.rounding import rounded_products
from ..shards import can_share_out, outputs_in_threads, trained_parameters
from ..threads import map_in_threads, usable_threads

Inputs = Mapping[str, Tensor]


class Limits(NamedTuple):
    """In tokens: the most in a group, and what one more call of the model costs."""

    group: float
    call: float


_ON_CPU, _ELSEWHERE, _USUAL_WIDTH = Limits(768, 16), Limits(16_384, 2048), 768


def padded(rows: Sequence[Mapping[str, Any]], padding_id: int | None) -> BatchEncoding:
    """A model's arguments. Arrays of whole numbers have one for each token, and are padded."""
    lengths = np.array([len(row["input_ids"]) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    fillers = {"input_ids": padding_id or 0, "labels": IGNORED_LABEL}
    batch = {"attention_mask": mask.astype(np.int64)}
    for name in rows[0]:
        values = [np.asarray(row[name]) for row in rows]
        if values[0].ndim and values[0].dtype.kind == "i":
            batch[name] = np.full(mask.shape, fillers.get(name, 0), np.int64)
            batch[name][mask] = np.concatenate(values)
        else:
            batch[name] = np.stack(values)
    return BatchEncoding({name: torch.from_numpy(table) for name, table in batch.items()})


def logits_of(model: Any) -> Callable[[Inputs], Tensor]:
    return lambda inputs: model(**inputs).logits


def in_groups(compute: Callable[[Inputs], Tensor], batch: Inputs, model: Any) -> list[Tensor]:
    """Each row of what `compute` gives for the group that the row is in.

    The batch is padded on the right. Gradients reach the model's parameters.
    """
    lengths = batch["attention_mask"].sum(dim=1).numpy(force=True)
    device, learns = model.device, torch.is_grad_enabled() and bool(trained_parameters(model))
    rounds = learns and device.type != "cpu" and is_rounded(model)
    threads = usable_threads() if can_share_out(model) else 1
    shards = [like_lengths(rows, lengths, _limits(model)) for rows in _split(lengths, threads)]
    groups = list(chain.from_iterable(shards))

    def run(rows: np.ndarray) -> Tensor:
        index, width = torch.from_numpy(rows), lengths[rows[0]]
        part = {n: t[index, :width] if t.ndim > 1 else t[index] for n, t in batch.items()}
        # Each thread has its own settings.
        with torch.set_grad_enabled(learns), rounded_products(device, rounds):
            return compute({name: tensor.to(device) for name, tensor in part.items()}).float()

    if len(shards) < 2:
        outputs = list(map(run, groups))
    elif learns:
        outputs = outputs_in_threads([[partial(run, g) for g in shard] for shard in shards], model)
    else:
        outputs = map_in_threads(run, groups)
    found = list(chain.from_iterable(output.unbind() for output in outputs))
    return [found[place] for place in np.concatenate(groups).argsort().tolist()]


def like_lengths(rows: np.ndarray, lengths: np.ndarray, limits: Limits) -> list[np.ndarray]:
    """`rows` come longest first. A group ends where its padding would cost more than a new call."""
    cuts, first, width, wasted = [], 0, lengths[rows[0]], 0
    for place, length in enumerate(lengths[rows].tolist()):
        wasted += width - length
        is_full = (place - first + 1) * width > limits.group
        if place > first and (is_full or wasted > limits.call):
            cuts.append(place)
            first, width, wasted = place, length, 0
    return np.split(rows, cuts)


def _limits(model: Any) -> Limits:
    """A narrow model's tokens are cheap beside its calls."""
    if model.device.type != "cpu":
        return _ELSEWHERE
    ratio = _USUAL_WIDTH / getattr(model, "body", model).config.hidden_size
    return Limits(_ON_CPU.group * ratio, _ON_CPU.call * ratio**1.5)


def _split(lengths: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows, longest first, in up to `count` runs with about as many tokens each."""
    order = np.argsort(-lengths, kind="stable")
    middles = lengths[order].cumsum() - lengths[order] / 2
    cuts = middles.searchsorted(lengths.sum() * np.arange(1, count) / count)
    return [rows for rows in np.split(order, cuts) if len(rows)]
