"""Tying a corpus's texts to the rows of the table of paragraphs."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from ...kernels.windows import END_OF_TEXT, hash_texts
from ...layers.packed import to_numpy
from ...tokenization.splitting import SplittingRules
from ..spool import SpooledCorpus
from ..text_task import Corpus
from ..word2vec.features import Steps
from ..word2vec.task import Word2VecTask
from .configuration import Doc2VecConfig
from .modeling import Doc2VecModel


class Doc2VecTask(Word2VecTask):
    """Row i of `model.paragraphs` belongs to the i-th text of the corpus that it was built on."""

    config_class = Doc2VecConfig
    model_class = Doc2VecModel
    model: Doc2VecModel

    @classmethod
    def _build(cls, corpus: SpooledCorpus, config: Any, rules: SplittingRules | None) -> Self:
        config.paragraphs = corpus.texts
        task = super()._build(corpus, config, rules)
        task.model.paragraph_keys.copy_(torch.from_numpy(_index(Steps(corpus, task.tokenizer))[1]))
        return task

    def steps(self, records: Corpus) -> Steps:
        """A text that the model was not built on has no row, and trains only the words."""
        steps = super().steps(records)
        steps.text_ends, keys = _index(steps)
        if np.array_equal(keys, to_numpy(self.model.paragraph_keys)):
            steps.paragraphs = np.arange(len(keys))
        else:
            known, rows = self._sorted_keys
            places = known.searchsorted(keys).clip(max=len(known) - 1)
            steps.paragraphs = np.where(known[places] == keys, rows[places], -1)
        return steps

    @cached_property
    def _sorted_keys(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(to_numpy(self.model.paragraph_keys), return_index=True)


def _index(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Where each text ends, and its hash."""
    ends, keys, state = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], 0
    for start, end in steps.corpus.stretches():
        ids = steps.ids(start, end)
        ends.append(start + np.flatnonzero(ids == END_OF_TEXT))
        keys.append(np.empty_like(ends[-1]))
        state = hash_texts(ids, state, keys[-1])
    return np.concatenate(ends), np.concatenate(keys)
