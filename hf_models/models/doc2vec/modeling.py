"""Paragraph vectors (Le and Mikolov 2014): a text's own vector helps to predict its words."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...kernels.windows import UNKNOWN
from ...kernels.word2vec import Network, infer
from ...layers.packed import PackedModule, to_numpy
from ..threads import map_in_threads
from ..word2vec.layout import network_of, padded_table, workspace_for
from ..word2vec.modeling import Texts, Word2VecModel
from ..word2vec.sampling import sampler_for
from ..word2vec.word_table import random_rows
from .configuration import Doc2VecConfig

_TEXTS_IN_BATCH = 64


class Doc2VecModel(Word2VecModel):
    """PV-DM adds the paragraph to CBOW's mean. PV-DBOW makes it one more input of skip-gram."""

    config: Doc2VecConfig
    poolings = ("paragraph", *Word2VecModel.poolings)
    paragraphs: nn.Parameter

    def __init__(self, config: Doc2VecConfig) -> None:
        super().__init__(config)
        self.paragraphs = random_rows(config.paragraphs, config.dim)
        # A hash of each training text, by which a batch finds its rows.
        self.paragraph_keys = nn.Buffer(torch.zeros(config.paragraphs, dtype=torch.int64))
        self._kernel_tables = PackedModule()

    def _inputs(self, contexts: Tensor, paragraphs: Tensor | None) -> tuple[Tensor, Tensor]:
        hidden, present = super()._inputs(contexts, None)
        if paragraphs is None:
            return hidden, present
        is_known = paragraphs[:, None] >= 0
        own = nn.functional.embedding(paragraphs.clamp(min=0), self.paragraphs) * is_known
        return torch.cat([hidden, own[:, None]], dim=1), torch.cat([present, is_known], dim=1)

    def pool(self, texts: Texts, pooling: str | None = None) -> Tensor:
        """A new text's vector starts at zeros, and is fitted on the CPU with the rest frozen."""
        if self.check_pooling(pooling) != "paragraph":
            return super().pool(texts, pooling)
        config, sources = self.config, list(self.parameters())
        network, sampler = self._kernel_tables.packed(self._lay_out, *sources)
        ids = to_numpy(texts.ids[texts.rows]).astype(np.int32)
        ids[ids >= config.vocab_size] = UNKNOWN
        bounds = np.append(0, to_numpy(texts.lengths).cumsum())
        vectors = padded_table(len(texts.lengths), config.dim)

        def fit(first: int) -> None:
            mine = network._replace(paragraphs=vectors[first : first + _TEXTS_IN_BATCH])
            edges = bounds[first : first + _TEXTS_IN_BATCH + 1]
            rate, passes = float(config.inference_rate), config.inference_passes
            infer(mine, workspace_for(mine, config), ids, edges, sampler, rate, passes)

        map_in_threads(fit, range(0, len(vectors), _TEXTS_IN_BATCH))
        return torch.from_numpy(vectors[:, : config.dim].copy()).to(texts.vectors)

    def _lay_out(self) -> tuple[Network, Any]:
        sampler = sampler_for(self.config, to_numpy(self.words.counts))
        return network_of(self, with_paragraphs=False), sampler
