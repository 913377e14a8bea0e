"""The network, over tags for parts of speech and morphology."""

from typing import Any

from ..labelling.modeling import Labeller
from .configuration import TaggerConfig
from .tagset import Tagset


class TaggerForTokenClassification(Labeller):
    config: TaggerConfig
    tagset: Tagset

    def __init__(self, config: TaggerConfig, body: Any = None) -> None:
        if not config.columns:
            raise ValueError("This config has no tags; make the model with TaggingTask.build.")
        super().__init__(config, Tagset(config), body)
