"""word2vec (Mikolov et al. 2013), with SIF for whole texts (Arora, Liang and Ma 2017)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers.utils.generic import ModelOutput

from ...errors import InputError
from ...kernels.pooling import pool_rows
from ...layers.packed import PackedModule, to_numpy
from ..loading import OwnModel
from .configuration import Word2VecConfig
from .objectives import output_layer
from .word_table import WordTable, offsets_of

_DRAWN_SENTENCES, _DRAWN_LENGTH = 10_000, 20


@dataclass
class VectorsOutput(ModelOutput):
    last_hidden_state: Tensor | None = None
    """[batch, words, dim]: each word's vector, and zeros for padding."""
    pooler_output: Tensor | None = None
    """[batch, dim]: each text's vector."""


@dataclass
class LossOutput(ModelOutput):
    loss: Tensor | None = None


class Texts(NamedTuple):
    """The texts lie end to end, and token t is word rows[t]."""

    ids: Tensor
    vectors: Tensor
    rows: Tensor
    lengths: Tensor


class Word2VecModel(OwnModel):
    config: Word2VecConfig
    accepts_loss_kwargs = True
    poolings: tuple[str, ...] = ("sif", "mean")

    def __init__(self, config: Word2VecConfig) -> None:
        super().__init__(config)
        self.words = WordTable(config)
        self.output = output_layer(config) if config.has_output_layer else None
        self.paragraphs: nn.Parameter | None = None
        # What SIF removes. It is zeros from a change of the vectors until it is fitted again.
        self.component = nn.Buffer(torch.zeros(config.dim))
        self._pooling_tables = PackedModule()
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer draws its own weights when it is made."""

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        ngram_ids: Tensor | None = None,
        ngram_counts: Tensor | None = None,
        labels: Tensor | None = None,
        noise_ids: Tensor | None = None,
        paragraph_ids: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> VectorsOutput | LossOutput:
        """input_ids: [batch, words], padded with the tokenizer's pad token.

        With `labels`, [batch], each row is the context of its label, and `noise_ids` is
        [batch, negatives]. The loss is for each label, summed over its context in skip-gram.
        """
        if labels is not None:
            loss = self._summed_loss(input_ids, labels, noise_ids, paragraph_ids)
            items = len(labels) if num_items_in_batch is None else num_items_in_batch
            return LossOutput(loss=loss / torch.as_tensor(items).clamp(min=1))
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        mask = mask.bool()
        if ngram_ids is not None and ngram_counts is not None:
            places = torch.arange(ngram_ids.shape[1], device=mask.device)
            ngram_ids = ngram_ids[places < ngram_counts.sum(dim=1, keepdim=True)]
            ngram_counts = ngram_counts[mask]
        ids = input_ids[mask]
        vectors = self.words(ids, ngram_ids, ngram_counts)
        states = vectors.new_zeros(*mask.shape, vectors.shape[1])
        states[mask] = vectors
        texts = Texts(ids, vectors, torch.arange(len(ids), device=ids.device), mask.sum(dim=1))
        return VectorsOutput(last_hidden_state=states, pooler_output=self.pool(texts))

    def _summed_loss(
        self, contexts: Tensor, labels: Tensor, noise: Tensor | None, paragraphs: Tensor | None
    ) -> Tensor:
        output = self.check_trainable()
        if self.training:
            self.component.zero_()
        hidden, present = self._inputs(contexts, paragraphs)
        if self.config.averages:
            hidden = hidden.sum(dim=1, keepdim=True) / present.sum(1).clamp(min=1)[:, None, None]
            present = present.any(dim=1, keepdim=True)
        losses: Tensor = output(hidden, labels, *([noise] if self.config.noise_words else []))
        return (losses * present).sum()

    def get_input_embeddings(self) -> WordTable:
        return self.words

    def check_trainable(self) -> nn.Module:
        if self.output is None:
            raise InputError("Imported vectors have no output layer to train; train new ones.")
        return self.output

    def _inputs(self, contexts: Tensor, paragraphs: Tensor | None) -> tuple[Tensor, Tensor]:
        """[steps, inputs, dim], and which inputs are not padding."""
        distinct, rows = contexts.unique(return_inverse=True)
        return nn.functional.embedding(rows, self.words(distinct)), contexts < self.words.size

    def pool(self, texts: Texts, pooling: str | None = None) -> Tensor:
        """[texts, dim]. Words that have no vector do not count, and a text of those has zeros."""
        if self.check_pooling(pooling) == "mean":
            return _weighted_means(texts, texts.vectors.new_ones(len(texts.ids)))
        if not self.component.any():
            self.fit_component()
        means = self._sif_means(texts)
        # A matrix product's rounding would depend on the size of the batch.
        return means - (means * self.component).sum(dim=1, keepdim=True) * self.component

    def check_pooling(self, pooling: str | None) -> str:
        if pooling is not None and pooling not in self.poolings:
            raise InputError(f"Unknown pooling {pooling!r}; choose {' or '.join(self.poolings)}.")
        return pooling or self.config.pooling

    def pool_ids(
        self, ids: np.ndarray, lengths: np.ndarray, pooling: str | None
    ) -> np.ndarray | None:
        """What `pool` gives, by a kernel, or None if that cannot run this model."""
        weight, key = self.words.weight, (pooling, self.config.sif_smoothing)
        tables = self._pooling_tables.packed(
            lambda: self._lay_out_pooling(self.check_pooling(pooling)),
            weight,
            self.component,
            key=key,
        )
        return pool_rows(*tables, ids, lengths) if tables else None

    def _lay_out_pooling(self, pooling: str) -> tuple[np.ndarray, ...]:
        words, is_sif = self.words, pooling == "sif"
        if words.has_ngrams or pooling == "paragraph" or not words.runs_on_kernels(words.weight):
            return ()
        if is_sif and not self.component.any():
            self.fit_component()
        weights = self._sif_weights(words.counts) if is_sif else 1.0
        padded = np.append(to_numpy(words.weight.any(dim=1) * weights), np.float32(0))
        return to_numpy(words.weight), padded, to_numpy(self.component * is_sif)

    def _sif_weights(self, counts: Tensor) -> Tensor:
        smoothing = self.config.sif_smoothing
        return smoothing / (smoothing + counts / self.config.total_count)

    def _sif_means(self, texts: Texts) -> Tensor:
        size = self.words.size
        counts = self.words.counts[texts.ids.clamp(max=size - 1)] * (texts.ids < size)
        return _weighted_means(texts, self._sif_weights(counts).to(texts.vectors.dtype))

    @torch.no_grad()
    def fit_component(
        self, ids: np.ndarray | None = None, lengths: np.ndarray | None = None
    ) -> None:
        """Fit SIF to sentences that lie end to end, or else to words drawn by their counts."""
        if ids is None or lengths is None:
            counts = to_numpy(self.words.counts)
            size = _DRAWN_SENTENCES * _DRAWN_LENGTH
            ids = np.random.default_rng(0).choice(len(counts), size, p=counts / counts.sum())
            lengths = np.full(_DRAWN_SENTENCES, _DRAWN_LENGTH)
        distinct, rows = torch.as_tensor(ids, device=self.device).long().unique(return_inverse=True)
        texts = Texts(distinct, self.words(distinct), rows, torch.as_tensor(lengths).to(rows))
        means = self._sif_means(texts).cpu().double()
        self.component.copy_(torch.linalg.eigh(means.T @ means).eigenvectors[:, -1])

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        if not self.component.any():
            self.fit_component()
        super().save_pretrained(*args, **kwargs)


def _weighted_means(texts: Texts, weights: Tensor) -> Tensor:
    # A last column, which is 1 for a word with a vector, counts those words in the same pass.
    has_vector = texts.vectors.any(dim=1, keepdim=True)
    table = torch.cat([texts.vectors * weights[:, None], has_vector], dim=1)
    sums = nn.functional.embedding_bag(texts.rows, table, offsets_of(texts.lengths), mode="sum")
    return sums[:, :-1] / sums[:, -1:].clamp(min=1)
