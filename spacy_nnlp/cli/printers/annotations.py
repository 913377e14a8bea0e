"""Tags and entities and, in JSON, what the pipeline's other components give."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from hf_models.corpora import COLUMNS
from hf_models.corpora.conllu import with_tags
from hf_models.entities import OUTSIDE

from ..pages import render
from .request import Request
from .results import Annotations, Result, results_of


def print_annotations(request: Request, _: Any) -> Iterator[str]:
    return _FORMATS[request.output_format](results_of(request))


def _rows(result: Result, annotations: dict[str, Any]) -> Annotations:
    """A dict a word. With entities, each has its IOB2 tag as `ner`, and its `entity` if any."""
    if "entities" not in annotations:
        return list(annotations["words"])
    words = annotations.get("words") or (
        {"word": result.source.text[start:end], "start": start, "end": end}
        for start, end in result.spans
    )
    rows = [{**word, "ner": OUTSIDE} for word in words]
    starts = [row["start"] for row in rows]
    for entity in annotations["entities"]:
        inside = rows[bisect_left(starts, entity["start"]) : bisect_left(starts, entity["end"])]
        for i, row in enumerate(inside):
            row.update(ner=f"{'I' if i else 'B'}-{entity['entity_group']}", entity=entity)
    return rows


def _as_text(results: Iterable[Result]) -> Iterator[str]:
    for result in results:
        annotations, alternatives = result.annotations, result.alternatives
        if not alternatives:
            yield "".join(_line(row, True) for row in _rows(result, annotations)) + "\n"
        for ranking in alternatives.values():
            for rank, one in enumerate(ranking, start=1):
                lines = "".join(_line(row, False) for row in _rows(result, one))
                yield f"# rank = {rank}\n# probability = {one['score']:.4g}\n{lines}\n"


def _line(row: dict[str, Any], with_confidence: bool) -> str:
    cells = [row[name] for name in ("word", *COLUMNS) if name in row]
    if "score" in row:
        cells.append(f"{row['score']:.3f}")
    if "ner" in row:
        cells.append(row["ner"])
        if with_confidence:
            cells.append(f"{row['entity']['score']:.3f}" if "entity" in row else "_")
    return "\t".join(cells) + "\n"


def _as_json(results: Iterable[Result]) -> Iterator[str]:
    for source, _, annotations, alternatives, others in results:
        yield source.json_line({**annotations, **alternatives, **others})


def _as_conllu(results: Iterable[Result]) -> Iterator[str]:
    for result in results:
        source, rows = result.source, _rows(result, result.annotations)
        if source.treebank_lines is not None:
            yield (
                "\n".join(with_tags(source.treebank_lines, rows, list(map(_entity_misc, rows))))
                + "\n\n"
            )
        elif rows:  # CoNLL-U has no empty sentences.
            starts = {row["start"] for row in rows}
            lines = ["# text = " + " ".join(source.text.split())]
            for number, row in enumerate(rows, start=1):
                tags = "\t".join([row.get(column) or "_" for column in COLUMNS])
                misc = [f"Confidence={row['score']:.3f}"] if "score" in row else []
                misc += _entity_misc(row) + ["SpaceAfter=No"] * (row["end"] in starts)
                lines.append(f"{number}\t{row['word']}\t_\t{tags}\t_\t_\t_\t{'|'.join(misc)}")
            yield "\n".join(lines) + "\n\n"


def _entity_misc(row: dict[str, Any]) -> list[str]:
    """`spacy convert` reads NE."""
    misc = [f"NE={row['ner']}"] if "ner" in row else []
    return [*misc, f"NEConfidence={row['entity']['score']:.3f}"] if "entity" in row else misc


def _as_html(results: Iterable[Result]) -> Iterator[str]:
    texts = (
        groupby(_rows(result, result.annotations), key=lambda row: row.get("entity"))
        for result in results
    )
    return render("annotations.html", texts=texts, columns=COLUMNS)


_FORMATS: dict[str, Callable[[Iterable[Result]], Iterator[str]]] = {
    "text": _as_text,
    "jsonl": _as_json,
    "conllu": _as_conllu,
    "html": _as_html,
}
