"""What the NER model adds to the network's settings, and where its defaults differ."""

from dataclasses import field
from typing import Annotated

from annotated_types import Ge, Le

from ...settings import Positive, Rate, Weight
from ..labelling.configuration import LabellerConfig, Width


class NerConfig(LabellerConfig):
    model_type = "nnlp_ner"

    char_width: Width = 3
    num_layers: Positive = 1
    word_dropout: Rate = 0.05
    neighbour_weight: Weight = 0.2
    blend_rate: Rate = 0.3
    miss_cost: Annotated[float, Ge(0), Le(20)] = 2.0

    # Read off the training corpus.
    entity_types: list[str] = field(default_factory=list)
