"""Training settings, and the schedule that they give for a corpus of a given size."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from annotated_types import Ge, Gt

from ..settings import Count, Positive, Rate

STEPS = 8000
"""The number of updates that the automatic batch size aims at."""
ADAM_BETAS = (0.9, 0.98)
MAX_GRADIENT_NORM = 1.0

_MIN_BATCH_WORDS = 200


class Schedule(NamedTuple):
    batch_words: int
    steps: int


@dataclass(frozen=True)
class TrainingSettings:
    """The settings are described in docs/training.md. Zero means "suit the corpus"."""

    epochs: Annotated[float, Ge(0)] = 0
    batch_words: Count = 0
    learning_rate: Annotated[float, Gt(0)] = 0.007
    warmup: Rate = 0.04
    weight_decay: Annotated[float, Ge(0)] = 0.06
    evaluations: Positive = 20

    def schedule(self, corpus_words: int) -> Schedule:
        """A corpus a hundred times as large gets a tenth of the passes, in larger batches."""
        suited_epochs = min(max(30 * math.sqrt(200_000 / corpus_words), 3), 60)
        suited_batch = max(round(suited_epochs * corpus_words / STEPS), _MIN_BATCH_WORDS)
        batch_words = min(self.batch_words or suited_batch, corpus_words)
        words = (self.epochs or suited_epochs) * corpus_words
        return Schedule(batch_words, max(round(words / batch_words), 1))
