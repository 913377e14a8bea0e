"""What the components share that learn from unlabelled text."""

from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from hf_models import SpooledCorpus

from ..pipe import TaskPipe
from ..text_corpus import spool, whole_corpus


class TextPipe(TaskPipe):
    """Its records are lists of words."""

    def read(self, nlp: Language, *paths: Path) -> SpooledCorpus:
        return spool(nlp, paths)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        examples = whole_corpus(get_examples, nlp)
        texts = (words for example in examples for words in self.records(example.reference))
        self.build(SpooledCorpus(texts, None), nlp)
