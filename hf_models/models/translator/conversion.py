"""Writing a model in CTranslate2's format."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from ctranslate2.specs import TransformerSpec

from ...layers.packed import to_numpy
from ...layers.transformer import Attention, Stack, sinusoids
from .modeling import TranslatorForSeq2SeqLM
from .search import output_limit

_NEVER = -1e4


def write_ctranslate2(model: Any, tokenizer: Any, folder: str | Path, int8: bool) -> None:
    """Into an empty folder. Raises ValueError for an architecture that CTranslate2 lacks."""
    quantization = "int8" if int8 else "float32"
    if isinstance(model, TranslatorForSeq2SeqLM):
        spec = _spec(model, tokenizer)
        spec.validate()
        spec.optimize(quantization)
        spec.save(str(folder))
        return
    with tempfile.TemporaryDirectory() as config_folder:
        model.config.save_pretrained(config_folder)
        converter = _LoadedConverter(config_folder)
        converter.loaded = copy.deepcopy(model), tokenizer  # It changes what it is given.
        converter.convert(str(folder), quantization=quantization, force=True)


class _LoadedConverter(TransformersConverter):
    """Takes a model that is in memory."""

    loaded: tuple[Any, Any]

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self.loaded[0]

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self.loaded[1]


def _spec(model: TranslatorForSeq2SeqLM, tokenizer: Any) -> Any:
    """The target vocabulary is the short list, with the special tokens that CTranslate2 needs."""
    config = model.config
    depths = config.encoder_layers, config.decoder_layers
    spec = TransformerSpec.from_config(depths, config.heads, pre_norm=True)
    kept = model.is_target.cpu().clone()
    kept[[tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id]] = True
    table = model.encoder.table.weight.cpu()
    spec.encoder.embeddings[0].weight = _array(table)
    spec.decoder.embeddings.weight = _array(table[kept])
    spec.decoder.projection.weight = _array(table[kept])
    spec.decoder.projection.bias = _array(_NEVER * ~model.is_target.cpu()[kept])
    positions = torch.arange(output_limit(config.max_pieces) + 1)
    for part, stack in ((spec.encoder, model.encoder.stack), (spec.decoder, model.decoder)):
        part.position_encodings.encodings = _array(sinusoids(positions, config.hidden_size))
        _fill_stack(part, stack)
    spec.register_source_vocabulary(tokenizer.convert_ids_to_tokens(range(len(table))))
    spec.register_target_vocabulary(tokenizer.convert_ids_to_tokens(kept.nonzero()[:, 0].tolist()))
    spec.config.layer_norm_epsilon = model.decoder.norm.eps
    return spec


def _fill_stack(spec: Any, stack: Stack) -> None:
    _fill_norm(spec.layer_norm, stack.norm)
    layers: Any = stack.layers
    for part, layer in zip(spec.layer, layers, strict=True):
        own = layer.self_attention
        _fill_attention(part.self_attention, own, [own.query, own.key, own.value])
        if cross := layer.cross_attention:
            _fill_attention(part.attention, cross, [cross.query], [cross.key, cross.value])
        _fill_norm(part.ffn.layer_norm, layer.feed_forward.norm)
        part.ffn.linear_0.weight = _array(layer.feed_forward.inner.weight)
        part.ffn.linear_1.weight = _array(layer.feed_forward.output.weight)


def _fill_attention(spec: Any, attention: Attention, *fused: list[Any]) -> None:
    _fill_norm(spec.layer_norm, attention.norm)
    for linear, layers in zip(spec.linear, (*fused, [attention.output]), strict=True):
        linear.weight = _array(torch.cat([layer.weight for layer in layers]))


def _fill_norm(spec: Any, norm: torch.nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _array(tensor: torch.Tensor) -> Any:
    """A copy, since CTranslate2 quantises in place."""
    return to_numpy(tensor.float()).copy()
