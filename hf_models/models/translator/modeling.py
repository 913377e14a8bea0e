"""An encoder-decoder Transformer with one table for its inputs and its output."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from ...kernels.attention import SPAN
from ...labels import IGNORED_LABEL
from ...layers.padded_operations import PaddedOperations
from ...layers.transformer import Stack
from ..loading import OwnModel
from .configuration import TranslatorConfig
from .unpadded_loss import unpadded_loss

BEAMS = 4


class Encoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: TranslatorConfig) -> None:
        super().__init__()
        self.config = config
        self.table = nn.Embedding(config.vocab_size, config.hidden_size)
        self.stack = _stack(config, config.encoder_layers, reads_source=False)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
    ) -> BaseModelOutput:
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        do = PaddedOperations(self.config.dropout * self.training, _key_mask(attention_mask))
        do.weights = ([], []) if output_attentions else None
        states = self.stack(self.table(input_ids), mask.cumsum(1) - 1, do)
        weights: Any = do.weights and tuple(do.weights[0])
        return BaseModelOutput(last_hidden_state=states, attentions=weights)


class TranslatorForSeq2SeqLM(OwnModel, GenerationMixin):
    """Its softmax covers the short list `is_target`, which training extends by each new label."""

    config_class = TranslatorConfig
    config: TranslatorConfig
    is_target: Tensor

    def __init__(self, config: TranslatorConfig) -> None:
        super().__init__(config)
        self.encoder = Encoder(config)
        self.decoder = _stack(config, config.decoder_layers, reads_source=True)
        self.register_buffer("is_target", torch.ones(config.vocab_size, dtype=torch.bool))
        self.post_init()
        self.generation_config.update(num_beams=BEAMS, max_length=2 * config.max_pieces)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=module.embedding_dim**-0.5)
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.table

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = nn.functional.pad(
            labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id
        )
        return shifted.where(shifted != IGNORED_LABEL, self.config.pad_token_id)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Any = None,
        encoder_outputs: Any = None,
        cache: Any = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        output_attentions: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """Ids are [batch, length], and the decoder's are padded on the right.

        In training on the CPU, there is a loss and no logits.
        """
        allowed, cache = self.is_target, kwargs.get("past_key_values", cache)  # Its former name.
        if labels is not None:
            if decoder_input_ids is None:
                decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
            allowed = allowed if self.training else allowed.clone()
            allowed[labels.where(labels != IGNORED_LABEL, self.config.eos_token_id)] = True
            count: Any = (labels != IGNORED_LABEL).sum().clamp(min=1)
            count = count if num_items_in_batch is None else num_items_in_batch
            if self._trains_on_kernels() and encoder_outputs is None and not output_attentions:
                loss: Any = unpadded_loss(
                    self, input_ids, attention_mask, decoder_input_ids, labels
                )
                return Seq2SeqLMOutput(loss=loss / count)

        if decoder_input_ids is None:
            raise ValueError("Give labels or decoder_input_ids; to translate, call generate.")
        if encoder_outputs is None:
            encoder_outputs = self.encoder(input_ids, attention_mask, output_attentions)
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        past = 0 if cache is None else cache.get_seq_length()
        places = torch.arange(past + decoder_input_ids.shape[1], device=self.device)
        causal = places <= places[past:, None] if len(places) > past + 1 else None
        rate = self.config.dropout * self.training
        do = PaddedOperations(rate, causal, _key_mask(attention_mask), cache)
        do.weights = ([], []) if output_attentions else None
        table = self.encoder.table
        states = self.decoder(table(decoder_input_ids), places[past:], do, encoder_outputs[0])
        logits = nn.functional.linear(states, table.weight)
        logits = logits.masked_fill_(~allowed, torch.finfo(logits.dtype).min / 2)
        weights: Any = [tuple(found) for found in do.weights] if do.weights else (None, None)
        return Seq2SeqLMOutput(
            loss=None if labels is None else self._loss(logits, labels, allowed) / count,
            logits=logits,
            cache=cache,
            decoder_attentions=weights[0],
            cross_attentions=weights[1],
            encoder_last_hidden_state=encoder_outputs[0],
            encoder_attentions=getattr(encoder_outputs, "attentions", None),
        )

    def _trains_on_kernels(self) -> bool:
        weight, config = self.encoder.table.weight, self.config
        fits = weight.is_cpu and weight.dtype == torch.float32
        return self.training and fits and config.hidden_size // config.heads % SPAN == 0

    def _loss(self, logits: Tensor, labels: Tensor, allowed: Tensor) -> Any:
        """Summed, and smoothed over the short list alone."""
        logprobs, smoothing = logits.float().log_softmax(-1), self.config.label_smoothing
        right = logprobs.gather(-1, labels.clamp(min=0)[..., None])[..., 0]
        mean = logprobs.where(allowed, 0).sum(-1) / allowed.sum()
        return -((1 - smoothing) * right + smoothing * mean).where(labels != IGNORED_LABEL, 0).sum()


def _stack(config: TranslatorConfig, depth: int, reads_source: bool) -> Stack:
    return Stack(depth, config.hidden_size, config.heads, config.inner_size, reads_source)


def _key_mask(attention_mask: Tensor | None) -> Tensor | None:
    return None if attention_mask is None else attention_mask.bool()[:, None, None]
