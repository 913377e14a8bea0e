"""What every model shares: a versioned config, and the task that adapters talk to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from ..corpora.text import WordSpans
from ..errors import InputError
from ..versions import FORMAT_VERSION, check_format_version

_CHUNK = 512


class VersionedConfig(PreTrainedConfig):
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        # Each version only added fields, whose defaults describe the earlier models.
        self.format_version = FORMAT_VERSION
        super().__post_init__(**kwargs)


class Task(ABC):
    """A model with its tokenizer: how to build, feed, run and score it, in plain records."""

    config_class: ClassVar[Any]
    """It declares the model's settings."""
    model_class: ClassVar[type[PreTrainedModel]]
    tokenizer_class: ClassVar[type[PreTrainedTokenizerBase]]
    adamw_defaults: ClassVar[Mapping[str, float]] = {}
    """The training settings that suit this model better than the usual ones."""
    lower_is_better: ClassVar[bool] = False
    """Of the score."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.tokenizer = tokenizer

    @classmethod
    def runs(cls, model: Any) -> bool:
        return isinstance(model, getattr(cls, "model_class", ()))

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        """Open a `save_pretrained` folder or a Hub repository. `options` go to transformers."""
        model_type = PreTrainedConfig.get_config_dict(name_or_path, **options)[0].get("model_type")
        if model_type != cls.config_class.model_type:
            raise InputError(
                f"{name_or_path} holds no {cls.config_class.model_type} model; "
                "name the folder that has its config.json."
            )
        model = load_whole(cls.model_class, name_or_path, **options)
        return cls(model, cls.tokenizer_class.from_pretrained(name_or_path, **options))

    def save_pretrained(self, folder: str | Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @staticmethod
    @abstractmethod
    def read(*paths: str | Path, word_spans: WordSpans | None = None) -> Any:
        """The records in corpus files. `word_spans` splits any text that is not yet in words."""

    @staticmethod
    @abstractmethod
    def count_words(records: Any) -> int:
        """The size of a corpus, which sets the training schedule."""

    @classmethod
    @abstractmethod
    def build(cls, records: Any, **settings: Any) -> Self:
        """An untrained model, with vocabularies learnt from `records`."""

    @abstractmethod
    def training_set(self, records: Any) -> Sequence[Mapping[str, Any]]:
        """Features for `collator`, which may differ each time they are read."""

    @property
    @abstractmethod
    def collator(self) -> Callable[[Sequence[Mapping[str, Any]]], Any]:
        """Makes the arguments of the model's `forward` from features."""

    def summed_loss(self, batch: Any) -> torch.Tensor:
        """Of what `collator` made."""
        loss: torch.Tensor = self.model(**batch, num_items_in_batch=1).loss
        return loss

    def mean_loss(self, batch: Any) -> torch.Tensor | None:
        """For a task that has a quicker way to it than its model's `forward`."""
        return None

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        """The training settings that suit this model and corpus better than the usual ones."""
        return self.adamw_defaults

    @abstractmethod
    def predict(self, inputs: Sequence[Any]) -> Any:
        """Plain values for each input."""

    @abstractmethod
    def can_score(self, records: Any) -> bool:
        """Whether the records have labels of a kind that the model predicts."""

    @abstractmethod
    def evaluate(self, records: Any) -> dict[str, float]:
        """Scores on labelled records. The main one is named "score"."""

    def calibrate(self, records: Any) -> None:  # noqa: B027 - most models have nothing to fit
        """Fit what is fitted once the weights are final."""


def in_chunks(inputs: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Enough at a time to find rows of like length, and few enough to bound the memory."""
    return (inputs[start : start + _CHUNK] for start in range(0, len(inputs), _CHUNK))


def load_whole(model_class: Any, name_or_path: str | Path, **options: Any) -> Any:
    """transformers would fill missing weights with random ones."""
    model, report = model_class.from_pretrained(name_or_path, output_loading_info=True, **options)
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{name_or_path} lacks the weights {missing[0]}; copy it again, whole.")
    return model


def choose_device(name: str) -> torch.device:
    """The device for "auto", "cpu" or "cuda"."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"Unknown device {name!r}; choose auto, cpu or cuda.")
    if name != "cpu" and not torch.cuda.is_available():
        raise InputError("torch sees no GPU; use the cpu device, or install torch with CUDA.")
    return torch.device(name)
