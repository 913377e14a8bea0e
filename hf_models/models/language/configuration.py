"""The settings of every language model. They are described in docs/language-models.md."""

import math
from typing import Annotated, Any

from annotated_types import Interval

from ...kernels.ngram import END, START
from ...settings import Flag, Positive
from ..base import VersionedConfig

UNKNOWN_COST = math.log(1e6)
"""Where training has seen <unk>, that stands for a million words, and each gets its share."""

Order = Annotated[int, Interval(ge=1, le=100)]


class LanguageModelConfig(VersionedConfig):
    keys_to_ignore_at_inference = ["logits"]  # noqa: RUF012 - they would not fit in memory

    min_count: Positive = 1
    lowercase: Flag = False

    # Read off the corpus.
    vocab_size: int = 0
    ngram_sizes: list[int] | None = None
    unknown_cost: float = 0.0

    bos_token_id: int = START
    eos_token_id: int = END
    pad_token_id: int = START

    def get_text_config(self, *_: Any, **__: Any) -> Any:
        return self
