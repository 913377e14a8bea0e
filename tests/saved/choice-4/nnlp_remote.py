try:
    from hf_models.remote import Config
except ImportError as error:
    raise ImportError("This model needs the package spacy-nnlp; install it.") from error
