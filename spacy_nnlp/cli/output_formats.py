"""What `nnlp apply` prints."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from spacy.tokens import Doc

from hf_models.corpora import COLUMNS
from hf_models.corpora.conllu import with_tags
from hf_models.corpora.text import to_json
from hf_models.entities import OUTSIDE
from hf_models.models.labelling.task import Annotations

from .pages import render
from .sources import Source


class Result(NamedTuple):
    source: Source
    doc: Doc
    annotations: dict[str, Annotations]
    """Under "words", "entities" or both."""
    alternatives: dict[str, Annotations]
    others: dict[str, Any]
    """A language model's scores, the pieces and the translation."""
    has_vector: bool


def _rows(doc: Doc, annotations: dict[str, Any]) -> Annotations:
    """A dict a word. With entities, each has its IOB2 tag as `ner`, and its `entity` if any."""
    if "entities" not in annotations:
        return list(annotations["words"])
    words = annotations.get("words") or (
        {"word": t.text, "start": t.idx, "end": t.idx + len(t)} for t in doc if not t.is_space
    )
    rows = [{**word, "ner": OUTSIDE} for word in words]
    starts = [row["start"] for row in rows]
    for entity in annotations["entities"]:
        inside = rows[bisect_left(starts, entity["start"]) : bisect_left(starts, entity["end"])]
        for i, row in enumerate(inside):
            row.update(ner=f"{'I' if i else 'B'}-{entity['entity_group']}", entity=entity)
    return rows


def _as_text(results: Iterable[Result]) -> Iterator[str]:
    for _, doc, annotations, alternatives, *_ in results:
        if not annotations:
            yield numbers(doc.vector, "\t") + "\n"
        elif not alternatives:
            yield "".join(_line(row, True) for row in _rows(doc, annotations)) + "\n"
        for ranking in alternatives.values():
            for rank, one in enumerate(ranking, start=1):
                lines = "".join(_line(row, False) for row in _rows(doc, one))
                yield f"# rank = {rank}\n# probability = {one['score']:.4g}\n{lines}\n"


def numbers(vector: Any, separator: str) -> str:
    """Nine digits give a float32 back exactly."""
    return separator.join(["%.9g"] * len(vector)) % tuple(vector.tolist())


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
    for source, doc, annotations, alternatives, others, has_vector in results:
        line = to_json({"text": source.text, **annotations, **alternatives, **others})
        # json would write each number with the seventeen digits of a float64.
        yield (
            f'{line[:-1]}, "vector": [{numbers(doc.vector, ", ")}]}}\n'
            if has_vector
            else f"{line}\n"
        )


def _as_conllu(results: Iterable[Result]) -> Iterator[str]:
    for source, doc, annotations, *_ in results:
        rows = _rows(doc, annotations)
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
        groupby(_rows(doc, annotations), key=lambda row: row.get("entity"))
        for _, doc, annotations, *_ in results
    )
    return render("annotations.html", texts=texts, columns=COLUMNS)


FORMATS: dict[str, Callable[[Iterable[Result]], Iterator[str]]] = {
    "text": _as_text,
    "jsonl": _as_json,
    "conllu": _as_conllu,
    "html": _as_html,
}
