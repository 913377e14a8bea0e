"""What the NER model adds to the network's settings, and where its defaults differ."""

from dataclasses import field
from typing import Annotated

from annotated_types import Ge, Le

from ..labelling.configuration import LabellerConfig


class NerConfig(LabellerConfig):
    model_type = "nnlp_ner"

    miss_cost: Annotated[float, Ge(0), Le(20)] = 0.0

    # Read off the training corpus.
    entity_types: list[str] = field(default_factory=list)
