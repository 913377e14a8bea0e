"""spaCy components and the `nnlp` command, over the models in `hf_models`."""
