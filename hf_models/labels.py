"""What tokenizers, layers and models agree on about label ids."""

IGNORED_LABEL = -100
"""transformers' label for a position that is not there to be labelled, such as padding."""
