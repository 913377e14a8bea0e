"""What the components share that learn from unlabelled text."""

from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names

from hf_models import SpooledCorpus

from ..pipe import TaskPipe
from ..text_corpus import spool


class TextPipe(TaskPipe):
    """Its records are lists of words."""

    def read(self, nlp: Language, *paths: Path) -> SpooledCorpus:
        return spool(nlp, paths)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        examples = get_examples()
        if nlp and nlp.config["training"].get("max_epochs") == -1:
            # Of a streamed corpus spaCy shows only a sample, and a vocabulary needs the whole.
            config = nlp.config.interpolate()
            examples = resolve_dot_names(config, [config["training"]["train_corpus"]])[0](nlp)
        texts = (words for example in examples for words in self.records(example.reference))
        self.build(SpooledCorpus(texts, None), nlp)
