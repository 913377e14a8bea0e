"""The `nnlp_vectors` component."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Optimizer

from hf_models.models.word2vec.scoring import are_sentences, score_pairs

from ..text_corpus import PAIR_SCORE, words_of
from .text_pipe import TextPipe
from .vector_table import adopt_table, check_replaceable, install_table, refresh_table
from .vector_transport import SetsVectors


class VectorsPipe(TextPipe, SetsVectors):
    """Fills the Vocab's table for `token.vector`, and sets `doc.vector` and `span.vector`."""

    factory_name = "nnlp_vectors"
    calibrates_on_dev = False  # SIF is fitted to the training corpus.

    @staticmethod
    def records(doc: Doc) -> list[list[str]]:
        return [words] if (words := words_of(doc)) else []

    def build(self, records: Any, nlp: Language | None) -> None:
        check_replaceable(self.vocab)
        super().build(records, nlp)
        install_table(self.vocab, self.task)

    def from_pretrained(self, name_or_path: str | Path, **options: Any) -> Self:
        check_replaceable(self.vocab)
        super().from_pretrained(name_or_path, **options)
        install_table(self.vocab, self.task)
        return self

    def prepare(self, task: Any) -> None:
        super().prepare(task)
        task.model.check_pooling(self.cfg["pooling"])
        adopt_table(self.vocab, task)

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        refresh_table(self.vocab, self.task)

    def predict(self, docs: Iterable[Doc]) -> np.ndarray:
        vectors: np.ndarray = self.task.predict(list(map(words_of, docs)), self.cfg["pooling"])
        return vectors

    def set_annotations(self, docs: Iterable[Doc], scores: np.ndarray) -> None:
        for doc, vector in zip(docs, scores, strict=True):
            self.attach(doc, vector)

    def attach(self, doc: Doc, vector: np.ndarray) -> None:
        if not doc.vocab.vectors.size:  # The component was sourced from another pipeline.
            install_table(doc.vocab, self.task)
        doc.vector, doc.vector_norm = vector, None  # type: ignore[assignment]
        doc.user_span_hooks["vector"] = self.span_vector

    def totals(self, doc: Doc) -> dict[str, Any]:
        return {"vector": doc.vector}

    def span_vector(self, span: Span) -> np.ndarray:
        vector: np.ndarray = self.task.predict([words_of(span)], self.cfg["pooling"])[0]
        return vector

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """On the pairs that `nnlp.SimilarityCorpus.v1` reads."""
        paired = [example for example in examples if PAIR_SCORE in example.reference.user_data]
        if not paired:
            return {"vectors_correlation": None}
        scores = [example.reference.user_data[PAIR_SCORE] for example in paired[::2]]
        vectors = np.array([example.predicted.vector for example in paired])
        of_sentences = are_sentences([len(example.predicted) for example in paired])
        found = score_pairs(vectors[::2], vectors[1::2], scores, of_sentences)
        return self.spacy_scores(found)

    def spacy_scores(self, scores: dict[str, float]) -> dict[str, float | None]:
        name = "vectors_correlation" if "pairs" in scores else "analogy_acc"
        return {name: scores["score"] / 100}
