"""Any of transformers' own encoders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Never, Self

import numpy as np
from torch import Tensor
from transformers import AutoModel

from ...errors import InputError
from ...ragged import Ragged
from ..hub.groups import Inputs
from ..hub.states import piece_states, pooled
from ..hub.task import HubTask
from ..labelling.configuration import WordEncoderConfig
from ..labelling.passage import Passage
from .task import EncoderTask


class TransformerTask(EncoderTask, HubTask):
    """A word's vector is the mean of the last layer over the pieces that overlap it."""

    auto_class: ClassVar[Any] = AutoModel

    @classmethod
    def opens(cls, config: Any) -> bool:
        return cls is TransformerTask and not isinstance(config, WordEncoderConfig)

    @classmethod
    def open(cls, folder: str, **options: Any) -> Self:
        return super(EncoderTask, cls).from_pretrained(folder, **options)

    @property
    def width(self) -> int:
        return int(self.model.config.hidden_size)

    def word_states(self, passages: Sequence[Passage]) -> Tensor:
        cuts = [self.reader.cut(passage.text) for passage in passages]
        texts = Ragged.of([cut.ids for cut in cuts])
        ranges = [
            first + cut.overlapping(passage.spans)
            for cut, passage, first in zip(cuts, passages, texts.bounds, strict=False)
        ]
        return pooled(self.piece_states(texts), np.vstack([np.empty((0, 2), int), *ranges]))

    def piece_states(self, texts: Ragged, keeps_frame: bool = False) -> Tensor:
        frame = self.reader.single
        return piece_states(self._last_layer, texts, frame, self.model, keeps_frame=keeps_frame)

    def _last_layer(self, inputs: Inputs) -> Tensor:
        states: Tensor = self.model.base_model(**inputs).last_hidden_state
        return states

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> Any:
        _refuse()

    @staticmethod
    def count_words(records: Any) -> int:
        return 0

    def training_set(self, records: Any) -> Any:
        _refuse()

    def summed_loss(self, batch: Any) -> Tensor:
        _refuse()

    def evaluate(self, records: Any) -> dict[str, float]:
        _refuse()


def _refuse() -> Never:
    raise InputError(
        "This encoder has no objective to learn or be scored by; "
        "pretrain it further with `nnlp train bert --set encoder=NAME`."
    )
