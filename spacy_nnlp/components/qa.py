"""The `nnlp_qa` component."""

import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model

from hf_models.errors import InputError

from ..pipe import TaskPipe
from .extensions import declare_extensions, extension_key

QUESTIONS = extension_key("questions")
_QUESTIONS_IN_BATCH = 512
_ANSWERER = "nnlp.answerer"

# A Doc crosses processes as plain values, so it holds only the name of its component.
_by_name: "WeakValueDictionary[str, QaPipe]" = WeakValueDictionary()
# Docs may outlive their pipeline, as in `spacy.load(path)(text)`.
_last_used: "deque[QaPipe]" = deque(maxlen=1)


def _answer(doc: Doc, question: str) -> Span | None:
    pipe = _by_name.get(doc.user_data.get(_ANSWERER, ""))
    if pipe is None:
        raise InputError("No nnlp_qa component holds this Doc; pass it through one first.")
    return pipe.answer(doc, [question])[0]


declare_extensions((Doc, "questions"), (Span, "confidence"))
if not Doc.has_extension("answer"):
    Doc.set_extension("answer", method=_answer)


class QaPipe(TaskPipe):
    """Makes `doc._.answer(question)` give a Span, or None. Gold is in `doc._.questions`."""

    factory_name = "nnlp_qa"
    takes_precision = True

    def __init__(self, vocab: Vocab, model: Model[Any, Any], name: str, **cfg: Any) -> None:
        super().__init__(vocab, model, name, **cfg)
        self.key = uuid.uuid4().hex
        _by_name[self.key] = self

    @staticmethod
    def records(doc: Doc) -> list[Any]:
        return [{**one, "context": doc.text} for one in doc.user_data.get(QUESTIONS) or ()]

    def predict(self, docs: Iterable[Doc]) -> Any:
        """The work waits for a question."""
        self.task  # noqa: B018 - it says so now, if there is no model
        _by_name[self.key] = self
        _last_used.append(self)
        return self.key

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        for doc in docs:
            doc.user_data[_ANSWERER] = scores

    def answer(self, doc: Doc, questions: Iterable[str]) -> list[Span | None]:
        """Several at once. Each Span is widened to whole tokens, and has a `_.confidence`."""
        return list(self.answers((doc, question) for question in questions))

    def answers(self, pairs: Iterable[tuple[Doc, str]]) -> Iterator[Span | None]:
        """The same for many Docs, as `nlp.pipe(..., as_tuples=True)` gives them with questions."""
        for batch in minibatch(pairs, _QUESTIONS_IN_BATCH):
            text_of = cache(attrgetter("text"))  # spaCy joins the tokens each time.
            asked = [{"question": question, "context": text_of(doc)} for doc, question in batch]
            for (doc, _), found in zip(batch, self.task.predict(asked), strict=True):
                span: Any = None
                if found["answer"]:
                    span = doc.char_span(found["start"], found["end"], alignment_mode="expand")
                    span._.confidence = found["score"]
                yield span

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        if not (records := self.records_of(examples)):
            return {"answer_f1": None, "exact_match": None}
        return self.spacy_scores(self.task.evaluate(records))

    def spacy_scores(self, scores: Mapping[str, float]) -> dict[str, float | None]:
        return {"answer_f1": scores["score"] / 100, "exact_match": scores["exact_match"] / 100}
