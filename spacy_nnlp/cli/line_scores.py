"""What `nnlp apply` prints for a pipeline with a language model and no labels."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language

from hf_models.corpora.text import to_json

from .pipelines import splits_alike
from .sources import Source


def line_scorer(nlp: Language, pipe: Any, as_json: bool) -> Any:
    """A function from a batch of sources to their lines of output."""
    # Making Docs takes many times as long as an n-gram model does.
    needs_docs = len(nlp.pipeline) > 1 or not splits_alike(nlp, pipe)

    def lines(batch: Sequence[Source]) -> Iterator[str]:
        if needs_docs:
            scores = pipe.predict(nlp.pipe((s.to_doc(nlp) for s in batch), disable=[pipe.name]))
        else:
            scores = pipe.task.score([source.words or source.text for source in batch])
        for source, found in zip(batch, scores, strict=True):
            if as_json:
                yield to_json({"text": source.text, **found}) + "\n"
            else:
                text = source.text.replace("\r", " ").replace("\n", " ")
                yield "{logprob:.4f}\t{perplexity:.2f}\t{unknown}\t{0}\n".format(text, **found)

    return lines
