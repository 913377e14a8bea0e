"""What every model shares: a versioned config, and the task that adapters talk to."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from huggingface_hub import HfApi
from transformers import BatchEncoding, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from ..corpora.text import WordSpans
from ..errors import InputError
from ..labels import IGNORED_LABEL
from ..remote import add_remote_code
from ..versions import FORMAT_VERSION, check_format_version
from .cards import CARD_FILE, forget_outdated_training, record_training, write_card
from .loading import OwnModel, load_whole, reading

_CHUNK = 512
Collate = Callable[[Sequence[Any]], BatchEncoding]
"""From features to the arguments of a model's `forward`."""


class VersionedConfig(PreTrainedConfig):
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        # Each version only added fields, whose defaults describe the earlier models.
        self.format_version = FORMAT_VERSION
        super().__post_init__(**kwargs)

    def save_pretrained(
        self, save_directory: Any, push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        super().save_pretrained(save_directory, push_to_hub, **kwargs)
        add_remote_code(save_directory)


@dataclass
class Collator:
    """A Trainer saves its collator's tokenizer with the model."""

    tokenizer: Any
    collate: Collate

    def __call__(self, features: Sequence[Any]) -> BatchEncoding:
        return self.collate(features)


class Task(ABC):
    """A model with its tokenizer: how to build, feed, run and score it, in plain records."""

    config_class: ClassVar[Any]
    """It declares the model's settings."""
    model_class: ClassVar[type[PreTrainedModel]]
    tokenizer_class: ClassVar[type[PreTrainedTokenizerBase]]
    adamw_defaults: ClassVar[Mapping[str, float]] = {}
    """The training settings that suit this model better than the usual ones."""
    score_name: ClassVar[str] = "Score"
    lower_is_better: ClassVar[bool] = False
    """Of the score."""
    has_own_pipeline: ClassVar[bool] = False
    """Whether its model is one of transformers' own, and only its pipeline is ours."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.tokenizer = tokenizer
        is_ours = isinstance(model, OwnModel) and tokenizer is not None
        if is_ours and tokenizer.vocab_size != (expected := self.expected_tokens):
            raise InputError(
                f"The tokenizer has {tokenizer.vocab_size:,} tokens, and the model {expected:,}; "
                "take all the files from one model."
            )

    @property
    def expected_tokens(self) -> int:
        config = self.model.config
        return int(getattr(config, "pretrained_words", 0) or config.vocab_size)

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
        with reading(name_or_path):
            return cls(model, cls.tokenizer_class.from_pretrained(name_or_path, **options))

    def save_pretrained(self, folder: str | Path, name: str = "NAME_OR_FOLDER") -> None:
        """With a card, whose examples load `name`, if the model was trained with this package."""
        forget_outdated_training(self.model)
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        for weights in Path(folder).glob("*.safetensors"):  # They are written for their owner only.
            shutil.copymode(Path(folder, "config.json"), weights)
        if self.has_own_pipeline:
            add_remote_code(folder)
        if hasattr(self.model.config, "format_version"):
            write_card(self, folder, name)

    def push_to_hub(
        self, repo_id: str, private: bool | None = None, token: str | None = None, **commit: Any
    ) -> Any:
        """Upload what `save_pretrained` writes. `commit` goes to `HfApi.upload_folder`."""
        api = HfApi(token=token)
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if private and not api.repo_info(repo_id).private:
            raise InputError(f"{repo_id} exists and is public; make it private, or name another.")
        with tempfile.TemporaryDirectory() as folder:
            if api.file_exists(repo_id, CARD_FILE):
                shutil.copy(api.hf_hub_download(repo_id, CARD_FILE), Path(folder, CARD_FILE))
            self.save_pretrained(folder, repo_id)
            return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)

    def record_training(self, **facts: Any) -> None:
        """For the card: dicts of `data`, `settings` and `scores`, and a `language` code."""
        record_training(self.model, **facts)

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
    def collate(self) -> Collate:
        """It holds no weights, since a data loader's workers each get a copy."""
        return partial(self.tokenizer.pad, return_tensors="pt")

    @property
    def collator(self) -> Collator:
        return Collator(self.tokenizer, self.collate)

    def summed_loss(self, batch: Any) -> torch.Tensor:
        """Of what `collator` made."""
        loss: torch.Tensor = self.model(**batch, num_items_in_batch=1).loss
        return loss

    def count_items(self, batch: Any) -> int:
        """What the summed loss is divided by."""
        return int((batch["labels"] != IGNORED_LABEL).sum())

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
