"""What ELMo and CoVe share: they read whole words, and another network can hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers.utils.generic import ModelOutput

from ... import metrics
from ...errors import InputError
from ...labels import IGNORED_LABEL
from ...layers.tree import frequency_parents, node_counts
from ...layers.tree_softmax import TreeSoftmax
from ...tokenization.windows import overlapping
from ...tokenization.word_char import WordCharTokenizer
from ..hub.tuning import tune
from ..labelling.inputs import Words, word_mask
from ..labelling.network import SpellingModel
from ..labelling.passage import Passage
from ..labelling.prediction import WINDOW, whole_batches
from ..threads import predict_in_threads
from .task import EncoderTask, refuse_settings

_SENTENCES_SCORED_AT_ONCE = 64


@dataclass
class WordModelOutput(ModelOutput):
    """Given labels, a model returns the loss alone."""

    loss: Tensor | None = None
    last_hidden_state: Tensor | None = None
    """[batch, words, size]: the mean of the layers."""
    hidden_states: tuple[Tensor, ...] | None = None


class WordModel(SpellingModel):
    size: int
    depth: int
    """The width of what `layer_states` gives, and the number of its layers."""
    objective_names: tuple[str, ...]
    """The layers that only pretraining needs."""
    output: TreeSoftmax

    def layer_states(self, words: Words, lengths: np.ndarray) -> list[Tensor]:
        """[tokens, size] for each layer."""
        raise NotImplementedError

    def losses(self, input_ids: Tensor, char_ids: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        """For each label that is not padding."""
        raise NotImplementedError

    def summed_loss(self, *batch: Tensor) -> Tensor:
        return self.losses(*batch).sum()

    def forward(
        self,
        input_ids: Tensor,
        char_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> WordModelOutput:
        """input_ids, attention_mask: [batch, words]. char_ids, labels: [batch, any]."""
        mask, lengths = word_mask(input_ids, attention_mask)
        if labels is not None:
            if num_items_in_batch is None:
                num_items_in_batch = (labels != IGNORED_LABEL).sum()
            count = torch.as_tensor(num_items_in_batch).clamp(min=1)
            return WordModelOutput(self.summed_loss(input_ids, char_ids, mask, labels) / count)
        layers = self.layer_states(Words.of_padded(input_ids, char_ids, mask), lengths)
        states = tuple(in_rows(layer, mask) for layer in layers)
        return WordModelOutput(None, torch.stack(states).mean(dim=0), states)

    def drop_objective(self) -> None:
        self.config.has_objective = False
        for name in self.objective_names:
            delattr(self, name)


def in_rows(states: Tensor, mask: Tensor) -> Tensor:
    """[tokens, size] -> [batch, words, size], with zeros for padding."""
    return states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states)


def word_softmax(words: int, size: int) -> TreeSoftmax:
    return TreeSoftmax(words, size, len(frequency_parents(np.ones(words))) - words)


@torch.no_grad()
def plant_by_frequency(layer: Any, counts: np.ndarray) -> None:
    """It starts out giving each word its share of the corpus."""
    parents = frequency_parents(counts)
    layer.parents.copy_(torch.from_numpy(parents))
    layer.prior.copy_(torch.from_numpy(np.log(node_counts(parents, counts) + 0.5)))


class WordModelTask(EncoderTask):
    """A word's vector is the mean of the layers."""

    tokenizer_class = WordCharTokenizer
    model: WordModel

    @classmethod
    def opens(cls, config: Any) -> bool:
        return type(config) is cls.config_class

    @classmethod
    def open(cls, folder: str, **options: Any) -> Self:
        task = super(EncoderTask, cls).from_pretrained(folder, **options)
        tune(task.model, "full")
        return task

    @classmethod
    def continued(cls, chosen: dict[str, Any]) -> Self:
        refuse_settings(chosen)
        task = cls.from_pretrained(chosen["encoder"])
        if not isinstance(task, cls):
            kind = cls.config_class.model_type.removeprefix("nnlp_")
            raise InputError(
                f"{chosen['encoder']} is not from `nnlp train {kind}`; name one that is."
            )
        return task

    @property
    def width(self) -> int:
        return self.model.size

    def word_states(self, passages: Sequence[Passage]) -> Tensor:
        windows = []
        for passage in passages:
            words = passage.words()
            for start, end in passage.ranges():
                sentence = words[start:end]
                windows += [(sentence[w.read], w.kept()) for w in overlapping(end - start, WINDOW)]
        batches = whole_batches(windows, lambda window: len(window[0]))
        if torch.is_grad_enabled():
            parts = list(map(self._kept_states, batches))
        else:
            parts = predict_in_threads(self._kept_states, self.model, batches)
        return torch.cat([torch.zeros(0, self.width, device=self.model.device), *parts])

    def _kept_states(self, windows: list[tuple[list[str], slice]]) -> Tensor:
        sequences = [words for words, _ in windows]
        words, lengths = Words.of_sequences(self.tokenizer, sequences, self.model.device)
        states = torch.stack(self.model.layer_states(words, lengths)).mean(dim=0)
        parts = states.split(lengths.tolist())
        return torch.cat([part[kept] for part, (_, kept) in zip(parts, windows, strict=True)])

    def evaluate(self, records: Any) -> dict[str, float]:
        """The perplexity of what the model learns to predict."""
        features, size = self.training_set(records), _SENTENCES_SCORED_AT_ONCE

        def logprobs(start: int) -> np.ndarray:
            some = [features[i] for i in range(start, min(start + size, len(features)))]
            batch = self.collator(some).to(self.model.device)
            mask = word_mask(batch["input_ids"], None)[0]
            losses = self.model.losses(batch["input_ids"], batch["char_ids"], mask, batch["labels"])
            return -losses.numpy(force=True)

        found = predict_in_threads(logprobs, self.model, range(0, len(features), size))
        scores: dict[str, float] = metrics.load("perplexity").compute(predictions=found)
        return scores
