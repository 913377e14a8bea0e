"""A corpus reader for `spacy train` that takes treebanks as they come."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import registry


@registry.readers("nnlp.Corpus.v1")
def corpus(path: Path | None) -> Callable[[Language], Iterator[Example]]:
    """One example a sentence, with gold tokens, from CoNLL-U or from `.spacy` files."""
    if path is None:
        raise ValueError("A corpus has no path; pass --paths.train FILE and --paths.dev FILE.")
    if Path(path).is_dir() or Path(path).suffix == ".spacy":
        return Corpus(path, gold_preproc=True)
    return partial(_read_treebank, path)


def _read_treebank(path: Path, nlp: Language) -> Iterator[Example]:
    from hf_models import read_conllu

    from .components.tagged_docs import sentence_to_doc

    for sentence in read_conllu(path):
        yield Example(Doc(nlp.vocab, sentence["words"]), sentence_to_doc(nlp.vocab, sentence))
