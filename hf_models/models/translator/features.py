"""From pairs of texts to batches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from transformers import BatchEncoding

from ...errors import InputError
from ...labels import IGNORED_LABEL
from ...ragged import Ragged
from ...tokenization.subwords import Subwords


class PairFeatures(Sequence[dict[str, np.ndarray]]):
    def __init__(self, sources: Ragged, targets: Ragged) -> None:
        self.sources, self.targets = sources, targets

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        return {"input_ids": self.sources[index], "labels": self.targets[index]}


def checked_pair(pair: Any) -> Any:
    fields = pair if isinstance(pair, Mapping) else {}
    if not all(isinstance(fields.get(side), str) for side in ("source", "target")):
        raise InputError(
            f'A pair is a dict with a "source" and a "target" string, not {pair!r:.60}; '
            "rename the columns, and leave out batched=True."
        )
    return pair


def collate_pairs(
    padding: int, subwords: Subwords | None, share: float, features: Sequence[Mapping[str, Any]]
) -> BatchEncoding:
    """A `share` of the sources are cut afresh, from torch's seed."""
    sources, targets = (
        [np.asarray(feature[name], np.int32) for feature in features]
        for name in ("input_ids", "labels")
    )
    if subwords and share:
        is_drawn = (torch.rand(len(sources)) < share).tolist()
        choices = zip(sources, subwords.resample(Ragged.of(sources)), is_drawn, strict=True)
        sources = [sampled if drawn else plain for plain, sampled, drawn in choices]
    input_ids, mask = _padded(sources, padding)
    labels, _ = _padded(targets, IGNORED_LABEL)
    return BatchEncoding({"input_ids": input_ids, "attention_mask": mask, "labels": labels})


def _padded(rows: list[np.ndarray], padding: int) -> tuple[torch.Tensor, torch.Tensor]:
    ids = Ragged.of(rows)
    mask = np.arange(ids.lengths.max()) < ids.lengths[:, None]
    values = np.full(mask.shape, padding)
    values[mask] = ids.values
    return torch.from_numpy(values), torch.from_numpy(mask).long()
