"""Training settings, and the schedule that they give for a corpus of a given size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import torch
from annotated_types import Ge, Gt

from ..models.base import Task
from ..settings import Count, Positive, Rate, Weight

STEPS = 8000
"""The number of updates that the automatic batch size aims at."""
ADAM_BETAS = (0.9, 0.98)
MAX_GRADIENT_NORM = 1.0

_MIN_BATCH_WORDS = 200
# A GPU takes as long over a small batch as over a larger one, which wants a higher rate.
_GPU_BATCHES, _GPU_RATE = 3, 1.4
# AdaGrad's follow Labeau, Löser and Allauzen 2015. A large epsilon tames its first steps.
_OPTIMIZER_DEFAULTS = {
    "adamw": {"learning_rate": 0.007, "warmup": 0.04, "weight_decay": 0.06, "epsilon": 1e-8},
    "muon": {"learning_rate": 0.008, "warmup": 0.03, "weight_decay": 0.1, "epsilon": 1e-8},
    "adagrad": {"learning_rate": 0.05, "warmup": 0.0, "weight_decay": 0.0, "epsilon": 0.01},
}
_OPTIMIZERS_OWN = -1.0
_AUTOMATIC = "epochs", "batch_words"


def suited_epochs(corpus_words: int) -> float:
    """A corpus a hundred times as large gets a tenth of the passes, in larger batches."""
    return min(max(30 * math.sqrt(200_000 / corpus_words), 3), 60)


class Schedule(NamedTuple):
    batch_words: int
    steps: int
    batch_size: int
    """In records. The layers see no padding, so those of any lengths can be drawn at random."""


@dataclass(frozen=True)
class TrainingSettings:
    """The settings are described in docs/training.md. Zero means "suit the corpus"."""

    epochs: Annotated[float, Ge(0)] = 0
    batch_words: Count = 0
    optimizer: Literal["adamw", "adagrad"] = "adamw"
    learning_rate: Annotated[float, Gt(0)] = _OPTIMIZERS_OWN
    warmup: Rate = _OPTIMIZERS_OWN
    weight_decay: Weight = _OPTIMIZERS_OWN
    epsilon: Annotated[float, Gt(0)] = _OPTIMIZERS_OWN
    evaluations: Positive = 20

    def __post_init__(self) -> None:
        for name, default in _OPTIMIZER_DEFAULTS[self.optimizer].items():
            if getattr(self, name) == _OPTIMIZERS_OWN:
                object.__setattr__(self, name, default)

    @classmethod
    def over(cls, suited: Mapping[str, Any], chosen: Mapping[str, Any]) -> Self:
        """`suited` is for AdamW, unless it names an optimizer. Another takes its own rates."""
        optimizer = chosen.get("optimizer", suited.get("optimizer", cls.optimizer))
        if optimizer != suited.get("optimizer", "adamw"):
            suited = {n: v for n, v in suited.items() if n not in _OPTIMIZER_DEFAULTS["adamw"]}
        return cls(**{**suited, **{n: v for n, v in chosen.items() if v or n not in _AUTOMATIC}})

    @classmethod
    def for_corpus(
        cls, task: Task, records: Any, chosen: Mapping[str, Any], device: torch.device
    ) -> Self:
        words = task.count_words(records)
        suited = dict(task.suited_settings(words, len(records)))
        if device.type != "cpu" and not suited.get("batch_words") and not chosen.get("batch_words"):
            usual = cls(**suited)
            suited["batch_words"] = _GPU_BATCHES * usual.schedule(words, words).batch_words
            suited["learning_rate"] = round(_GPU_RATE * usual.learning_rate, 6)
        return cls.over(suited, chosen)

    @property
    def rate_falls(self) -> bool:
        """AdaGrad's steps shrink by themselves, so its rate is held."""
        return self.optimizer != "adagrad"

    def schedule(self, corpus_words: int, records: int) -> Schedule:
        passes = suited_epochs(corpus_words)
        suited_batch = max(round(passes * corpus_words / STEPS), _MIN_BATCH_WORDS)
        batch_words = min(self.batch_words or suited_batch, corpus_words)
        # A batch holds at least one record, however long.
        batch_words = max(batch_words, corpus_words // records)
        words = (self.epochs or passes) * corpus_words
        return Schedule(
            batch_words,
            max(round(words / batch_words), 1),
            round(batch_words * records / corpus_words) or 1,
        )
