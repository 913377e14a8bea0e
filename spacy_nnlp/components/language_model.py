"""The `nnlp_lm` component."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Token
from spacy.training import Example

from hf_models import NgramTask

from ..text_corpus import sentences_of
from .extensions import declare_extensions, extension_key
from .perplexity import perplexity_scores
from .text_pipe import TextPipe

_OF_DOC = {"logprob": "logprob", "perplexity": "perplexity", "unknown": "unknown_words"}

declare_extensions((Token, "logprob"), *((Doc, name) for name in _OF_DOC.values()))


class LanguageModelPipe(TextPipe):
    """Sets `token._.logprob`, and a Doc's `logprob`, `perplexity` and `unknown_words`."""

    factory_name = "nnlp_lm"
    records = staticmethod(sentences_of)

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        """An n-gram model is whole once it is initialized."""
        return super().update([] if isinstance(self.task, NgramTask) else examples, **options)

    def predict(self, docs: Iterable[Doc]) -> list[dict[str, Any]]:
        scores: list[dict[str, Any]] = self.task.score_sentences(list(map(self.records, docs)))
        return scores

    def set_annotations(self, docs: Iterable[Doc], scores: list[dict[str, Any]]) -> None:
        for doc, found in zip(docs, scores, strict=True):
            extensions, logprobs = doc.user_data, iter(found["logprobs"])
            for token in doc:
                value = 0.0 if token.is_space else next(logprobs)
                extensions[extension_key("logprob", token.idx)] = value
            for ours, name in _OF_DOC.items():
                extensions[extension_key(name)] = found[ours]

    def totals(self, doc: Doc) -> dict[str, float]:
        """What is on a scored Doc, under the transformers pipeline's names."""
        return {ours: doc.user_data[extension_key(name)] for ours, name in _OF_DOC.items()}

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """Over the reference Docs' words."""
        records = self.records_of(examples)
        return self.spacy_scores(self.task.evaluate(records)) if records else {"perplexity": None}

    spacy_scores = staticmethod(perplexity_scores)
