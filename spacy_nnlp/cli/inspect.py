"""`nnlp inspect`"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import AsJson

_MOST_TAGS_SHOWN = 20


def inspect(
    file: Annotated[Path, typer.Argument(help="A corpus, labelled or not, or a folder of text.")],
    lang: Annotated[
        str | None, typer.Option(help="Split raw text as this language, and not at white space.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a Zipf plot, as PNG, SVG or PDF.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a corpus's size, vocabulary, share of n-grams seen once, and tags."""
    from hf_models.corpora.json_output import to_json
    from hf_models.errors import InputError
    from hf_models.models.statistics import describe

    from ..text_corpus import spool
    from .pipelines import blank_language

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot draw {plot}; name a .png, .svg or .pdf file.")
    nlp = blank_language(lang or "xx", pretokenized=not lang)
    corpus = spool(nlp, [file])
    if not corpus.words:
        raise InputError(f"{file} has no words; name a corpus.")
    figures, counts = describe(corpus)
    figures["tags"] = _count_tags(nlp, file)
    if plot:
        _draw_zipf(counts, file.name, plot)
    print(to_json(figures) if as_json else _as_text(figures))


def _count_tags(nlp: Any, file: Path) -> dict[str, dict[str, int]]:
    """For each column that has tags, or for the types of entities, the commonest first."""
    from hf_models.corpora import COLUMNS, read_conllu, read_entities
    from hf_models.corpora.entity_records import entity_tags
    from hf_models.corpora.text import format_suffix
    from hf_models.entities import entities_of
    from hf_models.errors import InputError

    from ..components.tagged_docs import doc_to_sentences as with_tags
    from ..corpus import is_labelled, read_docs
    from ..splitting import word_spans_of

    tagged: list[Any] = []
    types: Counter[str] = Counter()
    if format_suffix(file) == ".conllu":
        tagged = read_conllu(file)
    elif format_suffix(file) == ".spacy":
        docs = read_docs(file, nlp)
        tagged = [sentence for doc in docs for sentence in with_tags(doc)]
        types.update(span.label_ for doc in docs for span in doc.ents)
    elif file.is_file() and is_labelled(file):
        try:
            sentences = read_entities(file, word_spans=word_spans_of(nlp))
            types.update(entity.label for s in sentences for entity in entities_of(entity_tags(s)))
        except InputError as error:
            typer.echo(f"No entities are counted. {error}", err=True)
    found: dict[str, Counter[str]] = {
        column: Counter(tag for s in tagged for tag in s.get(column) or () if tag)
        for column in COLUMNS
    }
    found["entities"] = types
    return {
        name: dict(counts.most_common()) for name, counts in found.items() if set(counts) - {"_"}
    }


def _as_text(figures: dict[str, Any]) -> str:
    lines = [f"{n.title():<12}{figures[n]:>14,}" for n in ("sentences", "words", "vocabulary")]
    lines += ["", f"{'N-grams':<12}{'All':>14}{'Different':>14}{'Seen once':>14}{'Share':>8}"]
    for n, row in figures["ngrams"].items():
        counts = "".join(f"{row[name]:>14,}" for name in ("total", "distinct", "once"))
        lines.append(f"{n:<12}{counts}{row['once_share']:>7.1f}%")
    for name, tags in figures["tags"].items():
        shown = [f"  {count:>10,}  {tag}" for tag, count in list(tags.items())[:_MOST_TAGS_SHOWN]]
        rest = [f"  and {len(tags) - len(shown):,} more, which --json lists"]
        lines += [
            "",
            f"{name.upper()}: {len(tags):,} tags",
            *shown,
            *rest * (len(tags) > len(shown)),
        ]
    return "\n".join(lines)


def _draw_zipf(counts: Any, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes, size = figure.subplots(), len(counts)
    axes.loglog(range(1, size + 1), counts, label="Words")
    axes.loglog([1, size], [counts[0], counts[0] / size], "--", color="grey", label="Zipf's law")
    axes.set(xlabel="Rank", ylabel="Count")
    axes.set_title(title, parse_math=False)
    axes.legend()
    figure.savefig(path)
