"""The `nnlp_translator` component."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from hf_models.corpora.parallel import Pair
from hf_models.models.translator.decoding import Decoding

from ..parallel_corpus import read_pairs, reference_pairs
from ..pipe import TaskPipe
from .extensions import declare_extensions, extension_key

_OF_DOC = {
    "translation_text": "translation",
    "score": "translation_score",
    "sentences": "translated_sentences",
    "alternatives": "translation_alternatives",
}


def _span_translation(span: Span) -> str | None:
    """Of the sentences that lie wholly in the span."""
    sentences = span.doc.user_data.get(extension_key(_OF_DOC["sentences"]))
    if sentences is None:
        return None
    first = bisect_left(sentences, span.start_char, key=itemgetter("start"))
    last = bisect_left(sentences, span.end_char + 1, key=itemgetter("end"))
    if first >= last:
        return None if span.text.strip() else ""
    return " ".join(sentence["translation_text"] for sentence in sentences[first:last])


declare_extensions(*((Doc, name) for name in _OF_DOC.values()))
if not Span.has_extension("translation"):
    Span.set_extension("translation", getter=_span_translation)


class TranslatorPipe(TaskPipe):
    """Sets `doc._.translation` and, for sentences, `span._.translation`."""

    factory_name = "nnlp_translator"
    records = staticmethod(reference_pairs)

    def __init__(
        self, vocab: Vocab, model: Model[Any, Any], name: str, scorer: Any, **cfg: Any
    ) -> None:
        super().__init__(vocab, model, name, **cfg)
        self.scorer = scorer
        Decoding.of(**self.options)

    @property
    def options(self) -> dict[str, Any]:
        """How to translate."""
        return {name: value for name, value in self.cfg.items() if name != "device"}

    def read(self, nlp: Language, *paths: Path) -> list[Pair]:
        return [pair for path in paths for pair in read_pairs(nlp, path, None)]

    def predict(self, docs: Iterable[Doc]) -> list[dict[str, Any]]:
        docs = list(docs)
        sentences = [
            [(one.start_char, one.end_char) for one in doc.sents] if _has_sentences(doc) else None
            for doc in docs
        ]
        return list(self.task.predict([doc.text for doc in docs], sentences, **self.options))

    def set_annotations(self, docs: Iterable[Doc], scores: list[dict[str, Any]]) -> None:
        for doc, found in zip(docs, scores, strict=True):
            for ours, name in _OF_DOC.items():
                doc.user_data[extension_key(name)] = found.get(ours)
            if len(doc) > 1 and not _has_sentences(doc):
                later = {sentence["start"] for sentence in found["sentences"][1:]}
                marks = [1 if not i or i in later else -1 for i in doc.to_array("IDX").tolist()]
                column: Any = np.array(marks).astype(np.uint64)
                doc.from_array(["SENT_START"], column)

    def totals(self, doc: Doc) -> dict[str, Any]:
        """What is on a translated Doc, under the transformers pipeline's names."""
        found = {ours: doc.user_data[extension_key(name)] for ours, name in _OF_DOC.items()}
        return {name: value for name, value in found.items() if value is not None}

    def spacy_scores(self, scores: Mapping[str, float]) -> dict[str, float]:
        return {"bleu": scores["score"] / 100, "chrf": scores["chrf"] / 100}


def _has_sentences(doc: Doc) -> bool:
    return len(doc) > 1 and doc.has_annotation("SENT_START")
