"""The thinc models that spaCy configs name."""

from typing import Any

from spacy.util import registry
from thinc.api import Model


@registry.architectures("nnlp.Tagger.v1")
def tagger(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `TaggerConfig`. They apply when a new model is initialized."""
    # Listing the registry imports this file, and must not pay for transformers.
    from hf_models import TaggingTask

    from .shim import wrap_task

    return wrap_task(TaggingTask, settings or {})
