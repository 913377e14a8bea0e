"""Whether a corpus can score a component, and what to say if it cannot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from hf_models.corpora.text import format_suffix
from hf_models.errors import InputError

from ..corpus import holds_docs

NO_WORDS = "{} has no words; give a file of text."
_NO_LABELS = (
    "{} has none of the labels that the model predicts; "
    "give a file that is labelled like the training corpus."
)
_PROBLEMS = {
    "nnlp_lm": NO_WORDS,
    "nnlp_encoder": NO_WORDS,
    "nnlp_translator": "The translations of {} are all empty; give its references.",
    "nnlp_vectors": "Every row of {} has a word with no vector; give a file in their language.",
}


def check_scorable(pipe: Any, records: Sequence[Any], path: Path) -> None:
    if not pipe.task.can_score(records):
        raise InputError(_PROBLEMS.get(pipe.factory_name, _NO_LABELS).format(path))


def read_for_scoring(nlp: Language, pipes: list[Any], corpus: Path) -> tuple[Any, list[Any]]:
    """The last component that the corpus has labels for, and the corpus as its records."""
    if not holds_docs(corpus):
        wanted = "words" if format_suffix(corpus) == ".conllu" else "entities"
        pipes = [pipe for pipe in pipes if pipe.task.annotation_name == wanted] or pipes
    for pipe in reversed(pipes):
        records = pipe.read(nlp, corpus)
        if pipe.task.can_score(records):
            break
    check_scorable(pipe, records, corpus)
    return pipe, records
