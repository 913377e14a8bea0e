"""Sentences with their languages, alone or joined to their translations."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import InputError
from ...labels import IGNORED_LABEL
from ..encoders.masking import DrawnRows, Row, even_parts

NO_LANGUAGE = 0
"""Its embedding stays at zero, so it is what the model reads when it is given no `langs`."""

_SIDES = "source", "target"
# transformers' pipelines and task heads name no language, so the model learns to do without.
_UNNAMED_RATE = 0.25
_JOINED_RATE = 0.5


class XlmRows(DrawnRows):
    """With `joins`, a pair is read as one row half of the time, and else as one of its sides."""

    def __init__(self, task: Any, records: Sequence[Any], joins: bool) -> None:
        self._task, self._mask, room = task, task.masker, task.room(1)
        self._pieces = task.reader.ids([r.get(side) or "" for r in records for side in _SIDES])
        config, bounds = task.model.config, self._pieces.bounds.tolist()
        self._items: list[list[tuple[int, int, int]]] = []
        for number, record in enumerate(records):
            sides = [
                [(*part, _language(config, record, i)) for part in even_parts(*ends, room)]
                for i, ends in enumerate(pairwise(bounds[2 * number : 2 * number + 3]))
            ]
            if joins and len(sides[0]) == len(sides[1]) == 1:
                self._items.append(sides[0] + sides[1])
            else:
                self._items += [[part] for side in sides for part in side]

    def __len__(self) -> int:
        return len(self._items)

    def draw(self, index: int, draws: np.random.Generator) -> Row:
        parts = self._items[index]
        if len(parts) > 1 and draws.random() >= _JOINED_RATE:
            parts = [parts[draws.integers(2)]]
        is_named = draws.random() >= _UNNAMED_RATE
        texts = [self._task.row(self._pieces.values[a:b])[0]["input_ids"] for a, b, _ in parts]
        languages = [language if is_named else NO_LANGUAGE for *_, language in parts]
        row = {
            "input_ids": np.concatenate(texts),
            "position_ids": np.concatenate([np.arange(len(ids)) for ids in texts]),
            "langs": np.repeat(languages, list(map(len, texts))),
        }
        if self._task.model.config.causal:
            # XLM's own loss does not shift its labels.
            return {**row, "labels": np.append(row["input_ids"][1:], IGNORED_LABEL)}
        return self._mask(row, draws)


def _language(config: Any, record: Any, side: int) -> int:
    name = record.get(f"{_SIDES[side]}_language")
    if name is None and not record.get("target") and len(config.lang2id) > 1:
        return NO_LANGUAGE  # Text with no translation may be in any of them.
    if name is None:
        return min(NO_LANGUAGE + 1 + side, config.n_langs - 1)
    if name not in config.lang2id:
        raise InputError(f"The model has no language {name!r}; it has {', '.join(config.lang2id)}.")
    return int(config.lang2id[name])
