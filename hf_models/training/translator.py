"""Training a translator: its schedule, batches by a budget of pieces, and checkpoint averaging."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch

from .. import ranks
from ..models.translator import TranslationTask
from ..models.translator.features import PairFeatures
from ..settings import Count, Positive
from .batches import Feed, Plan
from .checkpoints import all_checkpoints, restore, saved_weights, step_of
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


def plan(features: PairFeatures, epochs: float = 0, batch_pieces: int = 0) -> Plan:
    """A pair counts as the mean of its sides' pieces."""
    pieces = (len(features.sources.values) + len(features.targets.values)) / 2
    suited = min(max(_USUAL_EPOCHS * (_USUAL_PIECES / pieces) ** 0.5, _FEWEST_EPOCHS), _MOST_EPOCHS)
    budget = batch_pieces or min(max(suited * pieces / _STEPS, _SMALLEST_BATCH), _LARGEST_BATCH)
    batches = min(math.ceil(pieces / budget), len(features))
    return Plan(batches, max(round((epochs or suited) * batches), 1))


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
    from .trainer import run_trainer  # The Trainer takes a second to import.

    features, kept = task.training_set(records), settings.average
    planned = plan(features, settings.epochs, settings.batch_pieces)
    feed = Feed(features, planned, features.sources.lengths + features.targets.lengths)
    run_trainer(task, feed, dev_records, settings, checkpoints, kept_checkpoints=kept, **options)
    if ranks.rank():
        return False

    last = all_checkpoints(checkpoints)[-kept:]
    last = [folder for folder in last if step_of(folder) > _AVERAGED_FROM * step_of(last[-1])]
    single = {name: tensor.clone() for name, tensor in task.model.state_dict().items()}
    score = task.evaluate(dev_records)["score"] if dev_records else None
    restore(task.model, _mean(last))
    if score is not None and task.evaluate(dev_records)["score"] < score:
        restore(task.model, single)
        return False
    return len(last) > 1


def _mean(checkpoints: list[Path]) -> dict[str, torch.Tensor]:
    """What is no weight, such as the short list, comes from the last."""
    totals = saved_weights(checkpoints[-1])
    names = [name for name, tensor in totals.items() if tensor.is_floating_point()]
    for earlier in map(saved_weights, checkpoints[:-1]):
        totals |= {name: totals[name] + earlier[name] for name in names}
    return totals | {name: totals[name] / len(checkpoints) for name in names}
