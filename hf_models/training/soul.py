"""The training settings that suit SOUL to a corpus."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..models.soul import SoulTask
from .schedule import TrainingSettings, suited_epochs

MOST_EPOCHS = 10
"""With more, the network learns a small corpus by heart."""

# Weight decay is set to forget what a batch taught in about this many epochs.
_EPOCHS_REMEMBERED = 0.6
_MOST_WEIGHT_DECAY = 4.0


def soul_settings(chosen: Mapping[str, Any], words: int) -> TrainingSettings:
    epochs = chosen.get("epochs") or min(suited_epochs(words), MOST_EPOCHS)
    settings = TrainingSettings.over(SoulTask.adamw_defaults, {**chosen, "epochs": epochs})
    if "weight_decay" in chosen or settings.optimizer != "adamw":
        return settings
    steps_in_epoch = words / settings.schedule(words, words).batch_words
    decay = 1 / (settings.learning_rate * _EPOCHS_REMEMBERED * steps_in_epoch)
    return replace(settings, weight_decay=min(decay, _MOST_WEIGHT_DECAY))
