"""What the tasks share whose model is one of transformers' own."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from torch import Tensor

from ...errors import InputError
from ...layers.adapted import pack_linear_layers
from ...layers.packed import set_precision
from ...settings import Location
from ...tokenization.pieces import PieceReader, framed, special_tokens
from ...tokenization.windows import paired
from ...versions import FORMAT_VERSION
from ..base import Collate, Task
from .checkpoints import check_head, folder_of, longest_input, open_checkpoint, open_config
from .groups import padded
from .tuning import Tuning, fine_tuning_settings, tune

_LEARNING_RATE = 0.001


@dataclass(frozen=True)
class HeadSettings:
    """The settings are described in docs/encoders.md."""

    encoder: Location = ""
    tuning: Tuning = "auto"


class HubTask(Task):
    """The saved folder is a plain checkpoint, which opens without this package too."""

    config_class: ClassVar[Any] = HeadSettings
    auto_class: ClassVar[Any]
    heads: ClassVar[tuple[str, ...]] = ()
    """How the names of the classes end that have the right head."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        check_head(model.config, self.heads)
        super().__init__(model, tokenizer)
        pack_linear_layers(model.base_model)
        set_precision(model, "auto")
        self.reader = PieceReader(tokenizer.backend_tokenizer.to_str())

    @classmethod
    def runs(cls, model: Any) -> bool:
        return type(model).__name__.endswith(cls.heads)

    @classmethod
    def class_for(cls, config: Any) -> Any:
        return cls.auto_class

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        auto_class = cls.class_for(open_config(name_or_path, **options))
        model, tokenizer = open_checkpoint(auto_class, name_or_path, cls.heads, **options)
        tune(model.base_model, getattr(model.config, "nnlp_tuning", "auto"))
        return cls(model, tokenizer)

    @classmethod
    def on_encoder(cls, chosen: Mapping[str, Any], **head: Any) -> Self:
        """A new head, or the one that the checkpoint has, on the encoder that `chosen` names."""
        if not chosen.get("encoder"):
            raise InputError(
                "This model needs a pretrained encoder; "
                "name one, as in --set encoder=FacebookAI/roberta-base."
            )
        tuning = chosen.get("tuning", "auto")
        head |= {"nnlp_tuning": tuning, "format_version": FORMAT_VERSION}
        folder = folder_of(chosen["encoder"])
        config = open_config(folder)
        if cls.heads and hasattr(config, "nnlp_kind"):
            # It leaves our pretraining behind: a head must see the whole text, at all positions.
            head |= {"nnlp_kind": "", "nnlp_window": config.max_position_embeddings}
            head |= {"causal": False} if config.model_type == "xlm" else {}
        model, tokenizer = open_checkpoint(cls.class_for(config), folder, new_head=head)
        model.config.architectures = [type(model).__name__]
        tune(model.base_model, tuning)
        return cls(model, tokenizer)

    @property
    def collate(self) -> Collate:
        return partial(padded, padding_id=self.model.config.pad_token_id)

    def row(self, *texts: np.ndarray) -> tuple[dict[str, Any], list[int]]:
        """The model's inputs for the pieces of one text or two, and where each text starts."""
        ids, types, starts = framed(self.reader.frame(len(texts)), *texts)
        has_types = "token_type_ids" in self.tokenizer.model_input_names
        return {"input_ids": ids, **({"token_type_ids": types} if has_types else {})}, starts

    def room(self, texts: int) -> int:
        """How many pieces of this many texts fit in a row."""
        return longest_input(self.model) - special_tokens(self.reader.frame(texts))

    def rows(self, *texts: str) -> list[dict[str, Any]]:
        """As many as it takes to read all of one text or two."""
        pieces = [self.reader.cut(text).ids for text in texts]
        return [
            self.row(*(ids[window.read] for ids, window in zip(pieces, windows, strict=True)))[0]
            for windows in paired(list(map(len, pieces)), self.room(len(texts)))
        ]

    @abstractmethod
    def summed_loss(self, batch: Any) -> Tensor:
        """The model's own loss, from groups of rows that need less padding."""

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        return fine_tuning_settings(words, records, _LEARNING_RATE)
