"""The `nnlp_ner` component."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from hf_models.models.labelling.task import Annotations

from .entity_docs import doc_to_sentences
from .extensions import declare_extensions
from .labelling import BEGINS, LabellingPipe, add_alternatives, passage_of

declare_extensions((Span, "confidence"))
add_alternatives("entity_alternatives", "entities")

_SCORE_NAMES = {"precision": "p", "recall": "r", "score": "f"}


class EntityRecognizer(LabellingPipe):
    """Adds to `doc.ents`, around what is already there, and sets `span._.confidence`."""

    factory_name = "nnlp_ner"
    alternatives_name = "entity_alternatives"
    records = staticmethod(doc_to_sentences)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.task.model.tagset.types) if self.shim.has_task else ()

    def prepare(self, task: Any) -> None:
        super().prepare(task)
        # Other processes send Docs back with only the hashes of these strings.
        for label in task.model.tagset.types:
            self.vocab.strings.add(label)

    def predict_best(self, docs: Sequence[Doc]) -> list[Annotations]:
        found: list[Annotations] = self.task.annotate(list(map(passage_of, docs)))
        return found

    def set_best(self, docs: Sequence[Doc], scores: list[Annotations]) -> None:
        for doc, entities in zip(docs, scores, strict=True):
            spans: list[Any] = []
            blocked = []
            if doc.has_annotation("ENT_IOB"):
                spans += doc.ents
                blocked = [
                    doc[t.i : t.i + 1] for t in doc if t.ent_iob == BEGINS and not t.ent_type
                ]
            for span in spans:
                # The rest is decoded on the condition that these are right.
                if span._.confidence is None:
                    span._.confidence = 1.0
            for entity in entities:
                start, end = entity["start"], entity["end"]
                spans.append(doc.char_span(start, end, entity["entity_group"]))
                # Where spaCy keeps `span._.confidence`; going through `span._` is slow.
                doc.user_data["._.", "confidence", start, end] = entity["score"]  # type: ignore[index]
            doc.set_ents(spans, blocked=blocked)

    def annotations(self, doc: Doc) -> Annotations:
        return [
            {
                "entity_group": span.label_,
                "word": span.text,
                "start": span.start_char,
                "end": span.end_char,
                "score": 1.0 if span._.confidence is None else span._.confidence,
            }
            for span in doc.ents
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """By the scorer of spaCy's own `ner`, which aligns differing tokens."""
        return get_ner_prf(examples)

    def spacy_scores(self, scores: Mapping[str, Any]) -> dict[str, Any]:
        """The task's scores, under spaCy's names and on its scale."""

        def convert(part: Mapping[str, float], prefix: str = "") -> dict[str, float]:
            return {prefix + name: part[ours] / 100 for ours, name in _SCORE_NAMES.items()}

        per_type = {label: convert(part) for label, part in scores["types"].items()}
        return {**convert(scores, "ents_"), "ents_per_type": per_type}
