"""A language model's scores."""

from collections.abc import Iterator
from typing import Any

from .request import Request


def print_scores(request: Request, pipe: Any) -> Iterator[str]:
    nlp, needs_docs = request.nlp, request.needs_docs(pipe)
    # Scores stay in line with their file, so that they can filter another that is aligned with it.
    for batch in request.sources(newline="\n"):
        if needs_docs:
            scores = pipe.predict(nlp.pipe((s.to_doc(nlp) for s in batch), disable=[pipe.name]))
        else:
            scores = pipe.task.score([source.words or source.text for source in batch])
        for source, found in zip(batch, scores, strict=True):
            if request.as_json:
                yield source.json_line(found)
            else:
                text = source.text.replace("\r", " ").replace("\n", " ")
                yield "{logprob:.4f}\t{perplexity:.2f}\t{unknown}\t{0}\n".format(text, **found)
