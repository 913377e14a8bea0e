"""Translations, which stay in line with their file as `nnlp metrics` reads it."""

from collections.abc import Iterator
from typing import Any

from ...splitting import make_doc
from ..pages import render
from .request import Request


def print_translations(request: Request, pipe: Any) -> Iterator[str]:
    nlp, batches = request.nlp, request.sources(newline="\n")
    if request.output_format == "html":
        from hf_models.models.translator.heat_maps import heat_maps

        texts = ([source.text for source in batch] for batch in batches)
        maps = (one for some in texts for one in heat_maps(pipe.task, some, **pipe.options))
        yield from render("heat_maps.html", maps=maps)
        return
    for batch in batches:
        if len(nlp.pipeline) > 1:  # Another component may find the sentences.
            results = list(map(pipe.totals, nlp.pipe(make_doc(nlp, one.text) for one in batch)))
        else:
            results = pipe.task.predict([source.text for source in batch], **pipe.options)
        for source, found in zip(batch, results, strict=True):
            if request.as_json:
                yield source.json_line(found)
            elif "alternatives" in found:
                yield from (f"{one['score']:.4f}\t{_line(one)}" for one in found["alternatives"])
                yield "\n"
            else:
                yield _line(found)


def _line(found: dict[str, Any]) -> str:
    return str(found["translation_text"]).replace("\n", " ") + "\n"
