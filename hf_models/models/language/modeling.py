"""A model that predicts each word from those before it in its sentence."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import GenerationMixin
from transformers.modeling_outputs import CausalLMOutput

from ...kernels.ngram import END, START
from ...labels import IGNORED_LABEL
from ..loading import OwnModel
from .configuration import LanguageModelConfig

_MOST_GENERATED_WORDS = 200


class LanguageModel(OwnModel, GenerationMixin):
    """A subclass works on a stream of ids, in which each sentence opens with START."""

    config: LanguageModelConfig
    accepts_loss_kwargs = True

    def post_init(self) -> None:
        super().post_init()
        # With a cache, `generate` would pass only the last word.
        self.generation_config.update(use_cache=False, max_new_tokens=_MOST_GENERATED_WORDS)
        self.generation_config._from_model_config = False

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer draws its own weights when it is made."""

    def log_probs(self, stream: Tensor, places: Tensor) -> Tensor:
        """[places]: that of the word after each place."""
        raise NotImplementedError

    def distributions(self, stream: Tensor, places: Tensor) -> Tensor:
        """[places, vocabulary]: the log-probability of every word after each place."""
        raise NotImplementedError

    def summed_loss(self, stream: Tensor, places: Tensor, labels: Tensor) -> Tensor:
        if not torch.equal(stream[places + 1], labels):
            raise ValueError(f"Each label must be its own input id, or {IGNORED_LABEL}.")
        return -self.log_probs(stream, places).sum()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        logits_to_keep: int = 0,
        num_items_in_batch: Tensor | int | None = None,
        **generation_options: Any,
    ) -> CausalLMOutput:
        """input_ids, attention_mask, labels: [batch, words]. The labels are shifted here.

        The logits are log-probabilities. With labels there is the loss alone, for which the
        other words need no scores. START is never scored.
        """
        if attention_mask is not None:
            input_ids = input_ids.masked_fill(attention_mask == 0, START)
            if self.training and labels is not None and _lack_ends(input_ids):
                # As transformers' own collator gives them. The model would never learn to stop.
                input_ids = nn.functional.pad(input_ids, (0, 1), value=END)
                labels = nn.functional.pad(labels, (0, 1), value=END)
        rows = nn.functional.pad(input_ids.long(), (1, 0), value=START)
        stream = rows.flatten()
        places = torch.arange(len(stream), device=stream.device).view_as(rows)[:, 1:]
        if labels is None:
            places = places[:, -logits_to_keep:]
            logits: Any = self.distributions(stream, places.flatten()).unflatten(0, places.shape)
            return CausalLMOutput(logits=logits)
        is_scored = (labels[:, 1:] != IGNORED_LABEL) & (input_ids[:, 1:] != START)
        loss = self.summed_loss(stream, places[:, :-1][is_scored], labels[:, 1:][is_scored].long())
        items = is_scored.sum() if num_items_in_batch is None else num_items_in_batch
        mean: Any = loss / torch.as_tensor(items).clamp(min=1)
        return CausalLMOutput(loss=mean)


def _lack_ends(rows: Tensor) -> bool:
    """Whether each row is a sentence from its start, padded on the left, with no end."""
    is_start = rows == START
    are_sentences = is_start[:, 0].all() & (is_start[:, :-1] >= is_start[:, 1:]).all()
    return bool(are_sentences & (rows != END).all())
