"""What every encoder does, whether it was pretrained here or comes from the Hub."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from torch import Tensor

from ...errors import InputError
from ...settings import Location, check_settings
from ..base import Task
from ..hub.checkpoints import folder_of, open_config
from ..labelling.passage import Passage
from ..threads import predicting

# Two cores get through about this many words in a quarter of an hour.
_WORDS_IN_RUN = 7_000_000
_MOST_EPOCHS, _STEPS, _FEWEST_WORDS, _MOST_WORDS = 30, 3500, 200, 8000


@dataclass(frozen=True)
class EncoderSettings:
    encoder: Location = ""


class EncoderTask(Task):
    """Its `from_pretrained` opens any encoder, as the task that suits it."""

    config_class: ClassVar[Any] = EncoderSettings
    score_name, lower_is_better = "Perplexity", True

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        folder = folder_of(name_or_path)
        config = open_config(folder, **options)
        task_class: Any = next(one for one in _descendants(EncoderTask) if one.opens(config))
        task: Self = task_class.open(folder, **options)
        return task

    @classmethod
    def opens(cls, config: Any) -> bool:
        """Subclasses are asked before their bases."""
        return False

    @classmethod
    @abstractmethod
    def open(cls, folder: str, **options: Any) -> Self: ...

    @classmethod
    def build(cls, records: Any, splitting_rules: Any = None, **settings: Any) -> Self:
        """The encoder that the setting names, as it is."""
        (chosen,) = check_settings(settings, EncoderSettings)
        if not chosen.get("encoder"):
            raise InputError("No encoder is named; set encoder, or call from_pretrained.")
        return cls.from_pretrained(chosen["encoder"])

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def word_states(self, passages: Sequence[Passage]) -> Tensor:
        """[words, width], for the words of all the passages."""

    def predict(self, inputs: Sequence[Passage]) -> list[np.ndarray]:
        """[words, width] for each passage."""
        with predicting(self.model):
            states = self.word_states(inputs).float().numpy(force=True)
        return np.split(states, np.cumsum([len(passage.spans) for passage in inputs]))[:-1]

    def can_score(self, records: Any) -> bool:
        return self.count_words(records) > 0

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        epochs = min(max(_WORDS_IN_RUN / words, 1), _MOST_EPOCHS)
        batch_words = round(min(max(epochs * words / _STEPS, _FEWEST_WORDS), _MOST_WORDS))
        sizes = {"epochs": epochs, "batch_words": batch_words, "evaluations": 10}
        return {**sizes, **self.adamw_defaults}


def refuse_settings(chosen: Mapping[str, Any], *allowed: str) -> None:
    """Beside a checkpoint, which has its own shape and vocabulary."""
    if fixed := [name for name in chosen if name not in ("encoder", *allowed)]:
        raise InputError(f"{chosen['encoder']} has its own {fixed[0]}; leave that setting out.")


def _descendants(base: Any) -> Iterator[Any]:
    for child in base.__subclasses__():
        yield from _descendants(child)
        yield child
