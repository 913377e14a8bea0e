"""What `nnlp apply` prints for a translator."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language

from hf_models.corpora.text import to_json
from hf_models.models.translator.heat_maps import heat_maps

from .pages import render
from .sources import Source


def line_translator(nlp: Language, pipe: Any, as_json: bool) -> Any:
    """A function from a batch of sources to their lines of output."""

    def lines(batch: Sequence[Source]) -> Iterator[str]:
        if len(nlp.pipeline) > 1:  # Another component may find the sentences.
            results = list(map(pipe.totals, nlp.pipe(nlp.tokenizer(one.text) for one in batch)))
        else:
            results = pipe.task.predict([source.text for source in batch], **pipe.options)
        for source, found in zip(batch, results, strict=True):
            if as_json:
                yield to_json({"text": source.text, **found}) + "\n"
            elif "alternatives" in found:
                yield from (f"{one['score']:.4f}\t{_line(one)}" for one in found["alternatives"])
                yield "\n"
            else:
                yield _line(found)

    return lines


def _line(found: dict[str, Any]) -> str:
    return str(found["translation_text"]).replace("\n", " ") + "\n"


def heat_map_page(pipe: Any, batches: Iterable[Sequence[Source]]) -> Iterator[str]:
    texts = ([source.text for source in batch] for batch in batches)
    maps = (one for batch in texts for one in heat_maps(pipe.task, batch, **pipe.options))
    return render("heat_maps.html", maps=maps)
