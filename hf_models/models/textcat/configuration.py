"""Where the classifier's defaults differ from the tagger's, as docs/textcat.md describes."""

from ...settings import Positive, Rate
from ..labelling.configuration import NetworkConfig


class TextcatConfig(NetworkConfig):
    model_type = "nnlp_textcat"

    num_layers: Positive = 1
    word_dropout: Rate = 0.1

    # Read off the training corpus, as are id2label and problem_type.
    reads_pairs: bool = False
