"""A pretrained encoder inside a network, with a learnt mix of its layers (Peters et al. 2018)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from ...layers.adapted import pack_linear_layers
from ...ragged import Ragged
from ...tokenization.pieces import PieceReader
from ...tokenization.word_char import WordCharTokenizer
from ..hub.checkpoints import folder_of, open_checkpoint, open_config
from ..hub.groups import Inputs
from ..hub.states import piece_states, pooled
from ..hub.tuning import is_large, tune
from ..loading import load_whole, reading
from .configuration import NetworkConfig, WordEncoderConfig
from .inputs import Words

# The mix has few weights, and each must travel further than a matrix's do.
_MIX_PACE = 4.0


class Contextual(nn.Module):
    """Each token's pieces, and the sequences' lengths in tokens -> [tokens, size]."""

    def __init__(self, config: NetworkConfig, body: Any = None) -> None:
        super().__init__()
        if body is None:
            body = AutoModel.from_config(AutoConfig.for_model(**config.encoder_config))
        if hasattr(body, "pooler"):
            body.pooler = None
        pack_linear_layers(body)
        self.body, self._frame = body, config.encoder_frame
        self.reads_words = isinstance(body.config, WordEncoderConfig)
        self.size: int = body.size if self.reads_words else body.config.hidden_size
        depth = body.depth if self.reads_words else body.config.num_hidden_layers + 1
        self.mix = nn.Parameter(torch.zeros(depth))
        self.scale = nn.Parameter(torch.ones(1))

    @property
    def device(self) -> torch.device:
        return self.mix.device

    def tune(self, tuning: str) -> None:
        # Tuned, a small encoder learns the corpus by heart, past the network's dropout.
        is_small = self.reads_words or not is_large(self.body)
        if (tuning == "auto" and is_small) or (tuning == "adapters" and self.reads_words):
            tuning = "frozen"
        tune(self.body, tuning)
        self.train(self.training)

    def train(self, mode: bool = True) -> "Contextual":
        """A frozen body draws no noise, and keeps its packed weights."""
        self.training = mode
        self.body.train(mode and any(p.requires_grad for p in self.body.parameters()))
        return self

    def forward(self, pieces: Ragged, lengths: np.ndarray) -> Tensor:
        if self.reads_words:
            with torch.set_grad_enabled(torch.is_grad_enabled() and self.body.training):
                layers = self.body.layer_states(Words.of_spellings(pieces, self.device), lengths)
            return self._mixed(layers)
        texts = pieces.grouped(lengths)
        states = piece_states(self._read, texts, self._frame, self.body, self)
        return pooled(states, pieces.ranges)

    def _read(self, inputs: Inputs) -> Tensor:
        return self._mixed(self.body(**inputs, output_hidden_states=True).hidden_states)

    def _mixed(self, layers: Sequence[Tensor]) -> Tensor:
        weights = (_MIX_PACE * self.mix).softmax(dim=0) * self.scale
        terms = [
            weight * nn.functional.layer_norm(layer, layer.shape[-1:])
            for weight, layer in zip(weights, layers, strict=True)
        ]
        return sum(terms[1:], terms[0])


def take_encoder(config: NetworkConfig, tokenizer: WordCharTokenizer) -> Any:
    """The body that `config.encoder` names. The config and the tokenizer then describe it whole."""
    folder = folder_of(config.encoder)
    if isinstance(open_config(folder), WordEncoderConfig):
        body = load_whole(AutoModel, folder)
        body.drop_objective()
        with reading(folder):
            tokenizer.encoder = WordCharTokenizer.from_pretrained(folder)
    else:
        body, theirs = open_checkpoint(AutoModel, folder)
        tokenizer.encoder = PieceReader(theirs.backend_tokenizer.to_str())
        config.encoder_frame = tokenizer.encoder.single
    config.encoder_config = {**body.config.to_dict(), "_name_or_path": ""}
    config.encoder_config.pop("nnlp_training", None)
    return body
