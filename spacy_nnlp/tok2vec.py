"""The character CNN + BiLSTM as a tok2vec, for spaCy's own components to listen to."""

import json
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, cast

import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, get_current_ops
from thinc.types import Floats2d

from hf_models.errors import InputError
from hf_models.models.labelling.configuration import EncoderConfig
from hf_models.models.labelling.encoder import SpellingEncoder
from hf_models.models.labelling.prediction import whole_batches
from hf_models.models.threads import predict_in_threads
from hf_models.settings import check_settings

from .torch_shim import TorchShim, call_shim, no_gradient


def build_tok2vec(width: int, settings: dict[str, Any]) -> Model[list[Doc], list[Floats2d]]:
    if width < 2 or width % 2 or "hidden_size" in settings:
        raise InputError(
            "Each direction gets half of `width`; set an even one, and no hidden_size."
        )
    (chosen,) = check_settings(settings, EncoderConfig)
    shim = EncoderShim(EncoderConfig(**chosen, hidden_size=width // 2))
    return Model("nnlp_char_bilstm", call_shim, dims={"nO": width}, shims=[shim])


class EncoderShim(TorchShim):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(None)
        self._build(config)

    def _build(self, config: EncoderConfig) -> None:
        self._model = SpellingEncoder(config).eval()
        ops = get_current_ops()
        self.to_device(ops.device_type, ops.device_id)

    def __call__(self, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Callable[..., Any]]:
        self.settle_in_process()
        sequences = [[token.text for token in doc] for doc in docs]
        if not is_train:
            batches = whole_batches(sequences, len)
            outputs = predict_in_threads(self._model, self._model, batches)
            parts = map(_split, outputs, batches)
            return [vectors for part in parts for vectors in part], no_gradient
        vectors = self._model.train()(sequences)
        self._model.eval()

        def backprop(gradients: Sequence[Floats2d]) -> Sequence[Doc]:
            if len(vectors):
                vectors.backward(
                    torch.cat([torch.as_tensor(part) for part in gradients]).to(vectors)
                )
            return docs

        return _split(vectors, sequences), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        self.step(self._model, optimizer)

    def to_device(self, device_type: str, device_id: int) -> None:
        self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self._optimizer = None

    def to_bytes(self) -> bytes:
        """The config goes with the weights, so that later defaults cannot change their meaning."""
        config = self._model.config.to_json_string(use_diff=False)
        weights = safetensors.torch.save(self._model.state_dict())
        return bytes(srsly.msgpack_dumps({"config": config, "weights": weights}))

    def from_bytes(self, data: bytes) -> "EncoderShim":
        saved = srsly.msgpack_loads(data)
        self._build(EncoderConfig(**json.loads(saved["config"])))
        self._model.load_state_dict(safetensors.torch.load(saved["weights"]))
        return self


def _split(vectors: torch.Tensor, sequences: Sequence[Sequence[str]]) -> list[Floats2d]:
    array = get_current_ops().asarray2f(cast(Floats2d, vectors.numpy(force=True)))
    return [array[a:b] for a, b in pairwise(accumulate(map(len, sequences), initial=0))]
