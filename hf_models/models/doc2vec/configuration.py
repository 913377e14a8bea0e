"""The settings that paragraph vectors add or change. They are described in docs/vectors.md."""

from typing import Annotated, Any, Literal

from annotated_types import Interval

from ...settings import Positive
from ..word2vec import Word2VecConfig


class Doc2VecConfig(Word2VecConfig):
    model_type = "nnlp_doc2vec"

    architecture: Literal["dbow", "dm"] = "dbow"  # type: ignore[assignment]
    pooling: Literal["paragraph", "sif", "mean"] = "paragraph"  # type: ignore[assignment]
    inference_passes: Positive = 10
    inference_rate: Annotated[float, Interval(ge=0, le=1)] = 0

    # Read off the corpus.
    paragraphs: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        # In PV-DM the paragraph is a small part of a mean, and needs longer steps to tell.
        self.inference_rate = self.inference_rate or (0.25 if self.averages else 0.05)
        super().__post_init__(**kwargs)
