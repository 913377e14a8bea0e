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


@registry.architectures("nnlp.Elmo.v1")
def elmo(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `ElmoConfig`. They apply when a new model is initialized."""
    return _wrap("elmo", settings)


@registry.architectures("nnlp.Cove.v1")
def cove(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `CoveConfig`. They apply when a new model is initialized."""
    return _wrap("cove", settings)


@registry.architectures("nnlp.Bert.v1")
def bert(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are those of `nnlp train bert`. They apply when a new model is initialized."""
    return _wrap("bert", settings)


@registry.architectures("nnlp.Xlm.v1")
def xlm(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are those of `nnlp train xlm`. They apply when a new model is initialized."""
    return _wrap("xlm", settings)


@registry.architectures("nnlp.Textcat.v1")
def textcat(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are fields of `TextcatConfig`. They apply when a new model is initialized."""
    return _wrap("textcat", settings)


@registry.architectures("nnlp.Qa.v1")
def qa(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """`settings` are `encoder` and `tuning`. They apply when a new model is initialized."""
    return _wrap("qa", settings)


@registry.architectures("nnlp.Encoder.v1")
def encoder(settings: dict[str, Any] | None = None) -> Model[Any, Any]:
    """Any pretrained encoder, as it is. The one setting, `encoder`, names it."""
    return _wrap(None, settings)


@registry.architectures("nnlp.CharBiLSTM.v1")
def char_bilstm(
    width: int = 192, settings: dict[str, Any] | None = None
) -> Model[list[Doc], list[Floats2d]]:
    """A tok2vec with `width` outputs. `settings` are fields of `EncoderConfig`."""
    from .tok2vec import build_tok2vec

    return build_tok2vec(width, settings or {})


def _wrap(kind: str | None, settings: dict[str, Any] | None) -> Model[Any, Any]:
    # Listing the registry imports this file, and must not pay for transformers.
    from hf_models import EncoderTask
    from hf_models.models.kinds import KINDS

    from .encoder_shim import DocShim
    from .shim import TaskShim, wrap_task

    task: Any = KINDS[kind].task if kind else EncoderTask
    return wrap_task(task, settings or {}, DocShim if issubclass(task, EncoderTask) else TaskShim)
