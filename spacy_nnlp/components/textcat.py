"""The `nnlp_textcat` component."""

from collections.abc import Iterable, Mapping
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from hf_models.corpora.labelled_texts import LabelledText, classes_of

from ..pipe import TaskPipe
from .extensions import declare_extensions, extension_key

TEXT_PAIR = extension_key("text_pair")

declare_extensions((Doc, "text_pair"))


class TextcatPipe(TaskPipe):
    """Sets `doc.cats`. A pair's second text is `doc._.text_pair`."""

    factory_name = "nnlp_textcat"
    takes_precision = True

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.task.classes.names) if self.shim.has_task else ()

    @staticmethod
    def records(doc: Doc) -> list[LabelledText]:
        return [{**_unlabelled(doc), "label": classes_of(doc.cats)}] if doc.cats else []

    def predict(self, docs: Iterable[Doc]) -> list[dict[str, float]]:
        return list(self.task.predict(list(map(_unlabelled, docs))))

    def set_annotations(self, docs: Iterable[Doc], scores: list[dict[str, float]]) -> None:
        for doc, chances in zip(docs, scores, strict=True):
            doc.cats.update(chances)

    def totals(self, doc: Doc) -> dict[str, Any]:
        return {"cats": doc.cats}

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        labelled = [example for example in examples if example.reference.cats]
        if not labelled:
            return {"cats_accuracy": None, "cats_macro_f": None}
        chances = [example.predicted.cats for example in labelled]
        return self.spacy_scores(self.task.score(chances, self.records_of(labelled)))

    def spacy_scores(self, scores: Mapping[str, float]) -> dict[str, float | None]:
        return {"cats_accuracy": scores["score"] / 100, "cats_macro_f": scores["macro_f1"] / 100}


def _unlabelled(doc: Doc) -> LabelledText:
    second = doc.user_data.get(TEXT_PAIR)
    return {"text": doc.text} if second is None else {"text": doc.text, "text_pair": second}
