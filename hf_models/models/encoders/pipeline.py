"""The `feature-extraction` pipeline."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import torch
from transformers import FeatureExtractionPipeline

from ...ragged import Ragged
from ...tokenization.pieces import special_tokens
from ..cove import CoveTask
from ..elmo import ElmoTask
from ..labelling.passage import Passage
from ..stock_pipeline import BatchedStockPipeline
from ..threads import predicting
from .transformer import TransformerTask
from .word_model import WordModel


class EncoderPipeline(BatchedStockPipeline, FeatureExtractionPipeline):
    stock = FeatureExtractionPipeline

    @staticmethod
    def runs(model: Any) -> bool:
        is_pretrained_here = bool(getattr(model.config, "nnlp_kind", ""))
        return isinstance(model, WordModel) or (is_pretrained_here and model.base_model is model)

    @cached_property
    def _task(self) -> Any:
        kind = next((one for one in (ElmoTask, CoveTask) if one.runs(self.model)), TransformerTask)
        return kind(self.model, self.tokenizer)

    def results(self, batch: list[Any], return_tensors: bool = False) -> Iterator[Any]:  # type: ignore[override]
        with predicting(self.model):
            states, sizes = self._states(batch)
        for part in states.float().cpu()[None].split(sizes, dim=1):
            yield part.clone() if return_tensors else part.numpy().tolist()

    def _states(self, texts: list[str]) -> tuple[torch.Tensor, list[int]]:
        """A row for each of the tokenizer's tokens, and how many each text has."""
        task = self._task
        if isinstance(self.model, WordModel):
            words = list(map(task.tokenizer.tokenize, texts))
            return task.word_states(list(map(Passage.from_words, words))), list(map(len, words))
        ids = Ragged.of(task.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])
        sizes = ids.lengths + special_tokens(task.reader.single)
        return task.piece_states(ids, keeps_frame=True), sizes.tolist()
