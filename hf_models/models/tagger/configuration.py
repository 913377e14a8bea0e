"""What the tagger adds to the network's settings."""

from dataclasses import field

from ...settings import Positive, Rate
from ..labelling.configuration import LabellerConfig


class TaggerConfig(LabellerConfig):
    model_type = "nnlp_tagger"

    crf_states: Positive = 32
    contraction_rate: Rate = 0.5

    # Read off the training corpus, as is id2label, whose labels join a tag's values with tabs.
    columns: list[str] = field(default_factory=list)
    state_sizes: list[int] = field(default_factory=list)
    partial_labels: list[str] = field(default_factory=list)
