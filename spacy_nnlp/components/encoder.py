"""The `nnlp_encoder` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from hf_models import BertTask, CoveTask, ElmoTask, EncoderTask, XlmTask
from hf_models.corpora.parallel import holds_pairs
from hf_models.corpora.plain import corpus_files

from ..corpus import docs_in
from ..parallel_corpus import read_pairs, reference_pairs
from ..pipe import TaskPipe
from ..text_corpus import sentences_of, spool, whole_corpus
from .perplexity import perplexity_scores


class EncoderPipe(TaskPipe, Tok2Vec):
    """Sets `doc.tensor`. It learns from the components that listen to it, or else pretrains."""

    factory_name = "nnlp_encoder"
    takes_precision = True

    def __init__(self, vocab: Vocab, model: Model[Any, Any], name: str, **cfg: Any) -> None:
        Tok2Vec.__init__(self, vocab, model, name)
        self.cfg = cfg
        self.shim.prepare = self.prepare

    @property
    def _task_class(self) -> type:
        return type(self.task) if self.shim.has_task else self.shim.task_class

    @property
    def takes_target(self) -> bool:
        return self._task_class in (CoveTask, XlmTask)

    def records(self, doc: Doc) -> list[Any]:  # type: ignore[override]
        if self._task_class is ElmoTask:
            return sentences_of(doc)
        if self._task_class is CoveTask:
            return reference_pairs(doc)
        if not doc.text.strip():
            return []
        if self._task_class is XlmTask:
            return reference_pairs(doc) or [{"source": doc.text, "target": ""}]
        return [doc.text] if self._task_class is BertTask else []

    def read(self, nlp: Language, *paths: Path) -> Any:
        if self._task_class is ElmoTask:
            return spool(nlp, paths)
        task_class: Any = self._task_class
        records: list[Any] = []
        for path in map(Path, corpus_files(paths)):
            if path.suffix.lower() == ".spacy":
                records += [record for doc in docs_in(path, nlp) for record in self.records(doc)]
            elif self.takes_target and (task_class is CoveTask or holds_pairs(path)):
                records += read_pairs(nlp, path, None)
            else:
                records += task_class.read(path)
        return records

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """An encoder that came by `from_pretrained` is kept."""
        if self.shim.task_class is not EncoderTask:
            self.build(self.records_of(whole_corpus(get_examples, nlp)), nlp)
        elif self.shim.cfg or not self.shim.has_task:
            self.build([], nlp)

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        losses: dict[str, float] = (Tok2Vec if self.listeners else TaskPipe).update(
            self, list(examples), **options
        )
        return losses

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        tensors: list[np.ndarray] = self.model.predict(list(docs))
        return tensors

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Any]) -> None:
        for doc, tensor in zip(docs, scores, strict=True):
            doc.tensor = tensor

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        records = [] if self.listeners else self.records_of(examples)
        if not records or not self.task.can_score(records):
            return {"perplexity": None}
        return self.spacy_scores(self.task.evaluate(records))

    spacy_scores = staticmethod(perplexity_scores)
