"""Every batch of a run, as a function of the seed and the step.

So a run can go on from any step, and the ranks agree on a batch without a word between them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from transformers import set_seed

from .. import ranks
from ..models.base import Task


class Plan(NamedTuple):
    batches_in_epoch: int
    steps: int


class Feed(NamedTuple):
    """What the Trainer learns from."""

    features: Sequence[Any]
    plan: Plan
    lengths: np.ndarray | None = None
    """Of the features, if batches should be even in those and not in their number."""


def even_cuts(lengths: np.ndarray, count: int) -> np.ndarray:
    """The bounds of `count` consecutive batches whose sums are as even as whole items allow."""
    ends, numbers = np.cumsum(lengths), np.arange(1, count)
    cuts = np.searchsorted(ends, numbers * ends[-1] / count, side="right")
    # Every batch has an item, however long its neighbours are.
    cuts = np.maximum.accumulate(np.clip(cuts - numbers, 0, len(lengths) - count)) + numbers
    return np.concatenate([[0], cuts, [len(lengths)]])


class RunBatches(Sequence[dict[str, Any]]):
    """This rank's share of each batch, as the model's `inputs` and the `items` in its loss."""

    def __init__(self, task: Task, feed: Feed, seed: int) -> None:
        self._task, self._feed, self._seed = task, feed, seed
        self._rank, self._ranks, self._collator = ranks.rank(), ranks.size(), task.collator
        self._epoch: tuple[int, Any, Any] = -1, None, None

    def __len__(self) -> int:
        return self._feed.plan.steps

    def __getitem__(self, step: Any) -> Any:
        whole = self.indices(step)
        own = whole[self._rank :: self._ranks]
        self.reseed(step, stream=0)
        # A rank with no share still takes the step, for which the others wait.
        inputs = self._collator([self._feed.features[i] for i in own or whole[:1]])
        return {"inputs": dict(inputs), "items": self._task.count_items(inputs) if own else 0}

    def indices(self, step: int) -> list[int]:
        """Of the whole batch. Each epoch is shuffled afresh, since padding costs little."""
        (features, plan, lengths), step = self._feed, range(len(self))[step]
        epoch, place = divmod(step, plan.batches_in_epoch)
        if self._epoch[0] != epoch:
            order = np.random.default_rng([self._seed, epoch]).permutation(len(features))
            sizes = np.ones_like(order) if lengths is None else lengths[order]
            self._epoch = epoch, order, even_cuts(sizes, plan.batches_in_epoch)
        _, order, cuts = self._epoch
        return list(order[cuts[place] : cuts[place + 1]].tolist())

    def reseed(self, step: int, stream: int) -> None:
        """A batch may be made in another process than its step's, so each has a `stream`."""
        entropy = np.random.SeedSequence([self._seed, step, self._rank, stream])
        set_seed(int(entropy.generate_state(1)[0]))
