"""The n-gram model and its settings, which are described in docs/language-models.md."""

from typing import Literal

from torch import Tensor

from ...layers.ngram_table import NgramTable
from ..language.configuration import LanguageModelConfig, Order
from ..language.modeling import LanguageModel


class NgramConfig(LanguageModelConfig):
    model_type = "nnlp_ngram"

    order: Order = 5
    smoothing: Literal["kneser-ney", "none"] = "kneser-ney"


class NgramForCausalLM(LanguageModel):
    """It is estimated from counts when it is built, and has nothing to train."""

    config: NgramConfig

    def __init__(self, config: NgramConfig) -> None:
        super().__init__(config)
        self.ngrams = NgramTable(config.ngram_sizes or [0])
        self.post_init()

    def log_probs(self, stream: Tensor, places: Tensor) -> Tensor:
        return self.ngrams.forward(stream, places)

    def distributions(self, stream: Tensor, places: Tensor) -> Tensor:
        return self.ngrams.distributions(stream, places)
