"""What the tagger and the entity recogniser share."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from hf_models.models.labelling.passage import Passage
from hf_models.models.labelling.task import Annotations
from hf_models.settings import check_n_best

from ..pipe import TaskPipe

INSIDE, BEGINS = 1, 3
"""Values of `token.ent_iob`. BEGINS with no type marks a token that is blocked from entities."""


class Prediction(NamedTuple):
    best: Any
    alternatives: list[Annotations]
    """For each Doc, if `n_best` asks for them."""


class LabellingPipe(TaskPipe):
    alternatives_name: ClassVar[str]
    """The Doc extension that `n_best` fills."""
    takes_precision = True

    def __init__(self, vocab: Vocab, model: Model[Any, Any], name: str, **cfg: Any) -> None:
        if cfg["n_best"]:
            check_n_best(cfg["n_best"])
        super().__init__(vocab, model, name, **cfg)

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        docs, count = list(docs), self.cfg["n_best"]
        alternatives = self.task.alternatives(list(map(passage_of, docs)), count) if count else []
        return Prediction(self.predict_best(docs), alternatives)

    def set_annotations(self, docs: Iterable[Doc], scores: Prediction) -> None:
        docs = list(docs)
        self.set_best(docs, scores.best)
        for doc, alternatives in zip(docs, scores.alternatives, strict=False):
            doc.user_data[self.alternatives_name] = alternatives

    def predict_best(self, docs: Sequence[Doc]) -> Any:
        raise NotImplementedError

    def set_best(self, docs: Sequence[Doc], scores: Any) -> None:
        raise NotImplementedError

    def annotations(self, doc: Doc) -> Annotations:
        """What is on an annotated Doc, as the transformers pipeline gives it."""
        raise NotImplementedError


def passage_of(doc: Doc) -> Passage:
    """White-space tokens are not words."""
    spans: list[tuple[int, int]] = []
    breaks, taken = [], []
    for token in doc:
        mark, is_space = token.ent_iob, token.is_space
        if token.is_sent_start or (is_space and mark == BEGINS):
            breaks.append(len(spans))
        if not is_space:
            if mark in (INSIDE, BEGINS):
                taken.append(len(spans))
            start = token.idx
            spans.append((start, start + len(token)))
    return Passage(doc.text, spans, breaks, taken)


def add_alternatives(name: str, key: str) -> None:
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=partial(_alternatives, name, key))


def _alternatives(name: str, key: str, doc: Doc) -> Annotations | None:
    if name not in doc.user_data:
        return None
    # A Doc that comes back from another process has tuples in place of lists.
    return [{**one, key: list(one[key])} for one in doc.user_data[name]]
