"""A plain token-classification checkpoint, run as our entity recogniser is."""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from ...entities import OUTSIDE, Entity, entities_of, split_tag
from ...errors import InputError
from ...layers.adapted import pack_linear_layers
from ...layers.crf import CRF
from ...layers.packed import set_precision
from ...tokenization.pieces import PieceReader
from ..hub.checkpoints import open_checkpoint
from ..hub.groups import logits_of
from ..hub.states import piece_states, pooled
from ..labelling.inputs import distinct_words
from .task import NerTask


class CheckpointTags:
    """In any scheme, or bare types. O comes first, as in our own tagset."""

    def __init__(self, config: Any) -> None:
        labels = [config.id2label[i] for i in range(config.num_labels)]
        if OUTSIDE not in labels:
            raise InputError(
                f"{config.name_or_path} has no label O, and so finds no entities; "
                f"train it to with --set encoder={config.name_or_path}."
            )
        self.order = sorted(range(len(labels)), key=lambda i: labels[i] != OUTSIDE)
        self.tags = [_with_prefix(labels[i]) for i in self.order]
        self.types = sorted({split_tag(tag)[1] for tag in self.tags[1:]})

    def entities(self, path: np.ndarray, lengths: np.ndarray | None = None) -> list[Entity]:
        found: list[Entity] = []
        tags, first = [self.tags[i] for i in path.tolist()], 0
        for length in [len(tags)] if lengths is None else lengths.tolist():
            own = entities_of(tags[first : first + length])
            found += [Entity(first + start, first + end, label) for start, end, label in own]
            first += length
        return found


class CheckpointLabeller(nn.Module):
    """Its CRF has no transitions, so each word's tag is the likeliest for its first piece."""

    contextual = True

    def __init__(self, checkpoint: Any) -> None:
        super().__init__()
        self.checkpoint, self.tagset = checkpoint, CheckpointTags(checkpoint.config)
        self.crf = CRF([1] * len(self.tagset.tags), learnt=False)
        self.config = SimpleNamespace(precision="auto", confidence_temperature=1.0)
        pack_linear_layers(checkpoint.base_model)
        set_precision(self, "auto")
        self.eval()


class CheckpointNerTask(NerTask):
    model: Any
    tokenizer: Any

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(CheckpointLabeller(model), tokenizer)
        self._reader = PieceReader(tokenizer.backend_tokenizer.to_str())

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Self:
        auto_class, heads = AutoModelForTokenClassification, ("ForTokenClassification",)
        return cls(*open_checkpoint(auto_class, name_or_path, heads, **options))

    def save_pretrained(self, folder: str | Path, name: str = "") -> None:
        self.model.checkpoint.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _read(self, sequences: Sequence[Sequence[str]]) -> tuple[Tensor, np.ndarray]:
        words, rows, lengths = distinct_words(sequences)
        pieces, model = self._reader.of_words(words).take(rows), self.model.checkpoint
        texts = pieces.grouped(lengths)
        logits = piece_states(logits_of(model), texts, self._reader.single, model)
        firsts = np.minimum(pieces.ranges, pieces.ranges[:, :1] + 1)
        emissions = pooled(logits.float(), firsts)[:, self.model.tagset.order]
        # A word that the tokenizer skips, such as a control character, is in no entity.
        emissions[torch.from_numpy(pieces.lengths == 0), 1:] = -torch.inf
        return emissions, lengths

    def training_set(self, records: Any) -> Any:
        raise InputError(
            "A plain checkpoint cannot learn in this component; "
            "name it as the setting encoder of a new model, or freeze the component."
        )

    def calibrate(self, records: Any) -> None:
        """The checkpoint has no place to keep a temperature."""


def _with_prefix(label: str) -> str:
    try:
        split_tag(label)
    except ValueError:
        return f"I-{label}"
    return label
