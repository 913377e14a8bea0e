"""What the models share that read words by their spellings, and how one is started."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import InputError
from ...layers.dropout import dropout
from ...layers.packed import set_precision
from ...tokenization.alphabet import count_folded
from ...tokenization.splitting import SplittingRules
from ...tokenization.word_char import WordCharTokenizer
from ..cards import public_name
from ..hub.tuning import is_large
from ..loading import OwnModel
from .configuration import NetworkConfig
from .context import ContextLayers
from .contextual import Contextual, take_encoder
from .inputs import Words
from .pretrained import take_vectors
from .word_encoder import WordEncoder


class SpellingModel(OwnModel):
    accepts_loss_kwargs = True
    words: Any

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer draws its own weights when it is made."""

    def post_init(self) -> None:
        set_precision(self, self.config.precision)
        super().post_init()


class WordNetwork(SpellingModel):
    """Words' own vectors, joined to a pretrained encoder's if there is one, and then context."""

    config: NetworkConfig
    contextual: Contextual | None

    def _add_trunk(self, body: Any = None) -> int:
        """Returns the width of the states. `body` is the encoder, if it is loaded already."""
        self.words = WordEncoder(self.config)
        self.contextual = Contextual(self.config, body) if self.config.encoder_config else None
        extra = self.contextual.size if self.contextual else 0
        self.layers = ContextLayers(self.config, self.words.size + extra)
        return self.layers.size + extra

    def states(self, words: Words, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        """For each token: the state of the first layer of context, and that of the whole trunk."""
        vectors = self.words(words.word_ids, words.char_ids, words.char_counts)
        if self.contextual is None:
            first, last = self.layers(vectors, lengths, words.rows)
            return first, last
        if words.pieces is None:
            raise ValueError("This model has an encoder; pass its tokenizer's piece_ids too.")
        read = self.contextual(words.pieces, lengths)
        read = dropout(read, self.config.encoder_dropout, self.training)
        vectors = vectors if words.rows is None else vectors[words.rows]
        first, last = self.layers(torch.cat([vectors, read], dim=1), lengths)
        # The output sees the encoder directly too, and so learns from it at once.
        return first, torch.cat([last, read], dim=1)

    def tune_encoder(self) -> None:
        if self.contextual:
            self.contextual.tune(self.config.tuning)

    @property
    def has_large_encoder(self) -> bool:
        return self.contextual is not None and is_large(self.contextual.body)


def learn_words(
    config: Any, forms: Counter[str], rules: SplittingRules | None, kind: Any = WordCharTokenizer
) -> Any:
    """The tokenizer for a corpus's words. The config gets its sizes."""
    tokenizer = kind.from_words(forms, config.min_word_count, config.max_words, rules)
    config.update({"vocab_size": len(tokenizer), "alphabet_size": tokenizer.alphabet.size})
    return tokenizer


def start_model(model_class: Any, config: Any, tokenizer: Any, forms: Counter[str]) -> Any:
    """An untrained model, with the pretrained vectors and encoder that the config names."""
    counts = count_folded(forms)
    word_counts = torch.tensor([counts[word] for word in tokenizer.words])
    pretrained = take_vectors(config, tokenizer)
    if getattr(config, "encoder", ""):
        model = model_class(config, take_encoder(config, tokenizer))
        model.tune_encoder()
    elif getattr(config, "tuning", "auto") != "auto":
        raise InputError("tuning needs an encoder to tune; set encoder=NAME too.")
    else:
        model = model_class(config)
    config.update({name: public_name(getattr(config, name)) for name in ("encoder", "vectors")})
    if pretrained is not None:
        model.words.pretrained = pretrained
    model.words.word_counts.copy_(word_counts)
    return model
