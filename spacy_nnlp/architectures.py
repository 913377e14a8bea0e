"""The thinc models that spaCy configs name."""

from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d


@registry.architectures("nnlp.Tagger.v1")
def tagger(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `TaggerConfig`. They apply when a new model is initialized."""
    return _wrap("tagger", settings)


@registry.architectures("nnlp.Ner.v1")
def ner(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `NerConfig`. They apply when a new model is initialized."""
    return _wrap("ner", settings)


@registry.architectures("nnlp.Word2Vec.v1")
def word2vec(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `Word2VecConfig`. They apply when a new model is initialized."""
    return _wrap("word2vec", settings)


@registry.architectures("nnlp.Doc2Vec.v1")
def doc2vec(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `Doc2VecConfig`. They apply when a new model is initialized."""
    return _wrap("doc2vec", settings)


@registry.architectures("nnlp.Ngram.v1")
def ngram(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `NgramConfig`. They apply when a new model is initialized."""
    return _wrap("ngram", settings)


@registry.architectures("nnlp.Soul.v1")
def soul(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `SoulConfig`. They apply when a new model is initialized."""
    return _wrap("soul", settings)


@registry.architectures("nnlp.Translator.v1")
def translator(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `TranslatorConfig`. They apply when a new model is initialized."""
    return _wrap("translator", settings)


@registry.architectures("nnlp.CharBiLSTM.v1")
def char_bilstm(
    width: int = 192, settings: dict[str, Any] | None = None
) -> Model[list[Doc], list[Floats2d]]:
    """A tok2vec with `width` outputs. `settings` are fields of `EncoderConfig`."""
    from .tok2vec import build_tok2vec

    return build_tok2vec(width, settings or {})


def _wrap(kind: str, settings: dict[str, Any] | None) -> Model[Any, Any]:
    # Listing the registry imports this file, and must not pay for transformers.
    from hf_models.models import KINDS

    from .shim import wrap_task

    return wrap_task(KINDS[kind].task, settings or {})
