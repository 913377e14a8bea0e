"""Training a translator: its schedule, batches by a budget of pieces, and checkpoint averaging."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file

from ..models.translator import TranslationTask
from ..models.translator.features import PairFeatures
from ..settings import Count, Positive
from .checkpoints import step_of
from .schedule import TrainingSettings

# A corpus of this many target pieces gets this many passes, and a larger one fewer.
_USUAL_PIECES, _USUAL_EPOCHS = 480_000, 33
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 100
_STEPS = 4400
# Weights from earlier in a run would spoil the mean.
_AVERAGED_FROM = 0.7
_SMALLEST_BATCH, _LARGEST_BATCH = 200, 16_000


@dataclass(frozen=True)
class TranslatorSettings(TrainingSettings):
    """The settings are described in docs/translator-training.md. Zero suits the corpus."""

    optimizer: Literal["muon", "adamw"] = "muon"  # type: ignore[assignment]
    batch_words: int = 0  # With no constraint, it is no setting.
    batch_pieces: Count = 0
    evaluations: Positive = 15
    average: Positive = 3


class Plan(NamedTuple):
    batches_in_epoch: int
    steps: int


def plan(features: PairFeatures, epochs: float = 0, batch_pieces: int = 0) -> Plan:
    """A pair counts as the mean of its sides' pieces."""
    pieces = (len(features.sources.values) + len(features.targets.values)) / 2
    suited = min(max(_USUAL_EPOCHS * (_USUAL_PIECES / pieces) ** 0.5, _FEWEST_EPOCHS), _MOST_EPOCHS)
    budget = batch_pieces or min(max(suited * pieces / _STEPS, _SMALLEST_BATCH), _LARGEST_BATCH)
    batches = min(math.ceil(pieces / budget), len(features))
    return Plan(batches, max(round((epochs or suited) * batches), 1))


def even_batches(lengths: np.ndarray, count: int) -> list[np.ndarray]:
    """Consecutive indices, in `count` batches whose sums are as even as whole pairs allow."""
    ends, numbers = np.cumsum(lengths), np.arange(1, count)
    cuts = np.searchsorted(ends, numbers * ends[-1] / count, side="right")
    # Every batch has a pair, however long its neighbours are.
    cuts = np.maximum.accumulate(np.clip(cuts - numbers, 0, len(lengths) - count)) + numbers
    return np.split(np.arange(len(lengths)), cuts)


class RunBatches(Sequence[list[Any]]):
    """Every batch of a run, in order. Each epoch is shuffled afresh, since nothing is padded."""

    def __init__(self, features: PairFeatures, planned: Plan, seed: int) -> None:
        self._features, self._plan, self._seed = features, planned, seed
        self._lengths = features.sources.lengths + features.targets.lengths
        self._epoch: tuple[int, list[np.ndarray]] = -1, []

    def __len__(self) -> int:
        return self._plan.steps

    def __getitem__(self, step: Any) -> Any:
        epoch, place = divmod(range(len(self))[step], self._plan.batches_in_epoch)
        if self._epoch[0] != epoch:
            order = np.random.default_rng([self._seed, epoch]).permutation(len(self._lengths))
            batches = even_batches(self._lengths[order], self._plan.batches_in_epoch)
            self._epoch = epoch, [order[batch] for batch in batches]
        return [self._features[index] for index in self._epoch[1][place].tolist()]


def train_translator(
    task: TranslationTask,
    records: Any,
    dev_records: Any,
    settings: TranslatorSettings,
    checkpoints: Path,
    **options: Any,
) -> bool:
    """As `trainer.train`. Returns whether the mean of the last checkpoints was kept.

    It is, unless one checkpoint has a better dev score.
    """
    from .trainer import Feed, run_trainer  # The Trainer takes a second to import.

    features, collator = task.training_set(records), task.collator
    planned = plan(features, settings.epochs, settings.batch_pieces)
    feed = Feed(
        RunBatches(features, planned, options["seed"]),
        lambda batches: collator(batches[0]),
        planned.steps,
        {
            "per_device_train_batch_size": 1,
            "train_sampling_strategy": "sequential",
            "save_total_limit": settings.average + 1,
        },
        epochs_in_pass=planned.steps / planned.batches_in_epoch,
    )
    run_trainer(task, feed, dev_records, settings, checkpoints, **options)

    last = sorted(checkpoints.glob("checkpoint-*"), key=step_of)[-settings.average :]
    last = [folder for folder in last if step_of(folder) > _AVERAGED_FROM * step_of(last[-1])]
    single = {name: tensor.clone() for name, tensor in task.model.state_dict().items()}
    score = task.evaluate(dev_records)["score"] if dev_records else None
    task.model.load_state_dict(_mean([folder / "model.safetensors" for folder in last]))
    if score is not None and task.evaluate(dev_records)["score"] < score:
        task.model.load_state_dict(single)
        return False
    return len(last) > 1


def _mean(files: list[Path]) -> dict[str, torch.Tensor]:
    """What is no weight, such as the short list, comes from the last."""
    totals = load_file(files[-1])
    names = [name for name, tensor in totals.items() if tensor.is_floating_point()]
    for earlier in map(load_file, files[:-1]):
        totals |= {name: totals[name] + earlier[name] for name in names}
    return totals | {name: totals[name] / len(files) for name in names}
