"""What a pipeline that has a tagger, an NER or several components finds in each text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..pipelines import LABELLERS, last_of
from ..sources import Source
from .request import Request

Annotations = list[dict[str, Any]]


class Result(NamedTuple):
    source: Source
    spans: list[tuple[int, int]]
    """Where its words are, unless the format is JSON."""
    annotations: dict[str, Annotations]
    """Under "words", "entities" or both."""
    alternatives: dict[str, Annotations]
    others: dict[str, Any]


def results_of(request: Request) -> Iterator[Result]:
    keeps_lines = last_of(request.pipes, "nnlp_translator", "nnlp_lm")
    find = _through_docs if request.needs_docs(request.pipes[0]) else _without_docs
    for batch in request.sources("\n" if keeps_lines else None):
        yield from find(request, batch)


def _without_docs(request: Request, batch: list[Source]) -> Iterator[Result]:
    from hf_models.models.labelling.passage import Passage

    (pipe,), count = request.pipes, request.n_best
    task = pipe.task
    passages = [
        Passage.from_words(words) if words else Passage(text, task.tokenizer.word_spans(text))
        for text, words, *_ in batch
    ]
    rankings = task.alternatives(passages, count) if count else []
    for i, found in enumerate(task.annotate(passages)):
        alternatives = {pipe.alternatives_name: rankings[i]} if count else {}
        yield Result(batch[i], passages[i].spans, {task.annotation_name: found}, alternatives, {})


def _through_docs(request: Request, batch: list[Source]) -> Iterator[Result]:
    nlp, pipes, as_json = request.nlp, request.pipes, request.as_json
    labellers = [pipe for pipe in pipes if pipe.factory_name in LABELLERS]
    others = [pipe for pipe in pipes if as_json and hasattr(pipe, "totals")]
    ranked = [pipe.alternatives_name for pipe in labellers if request.n_best]
    for source, doc in zip(batch, nlp.pipe(one.to_doc(nlp) for one in batch), strict=True):
        yield Result(
            source,
            [] if as_json else [(t.idx, t.idx + len(t)) for t in doc if not t.is_space],
            {pipe.task.annotation_name: pipe.annotations(doc) for pipe in labellers},
            {name: doc._.get(name) for name in ranked},
            {name: value for pipe in others for name, value in pipe.totals(doc).items()},
        )
