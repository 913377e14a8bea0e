"""`nnlp apply`"""

import io
import sys
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from .options import Device, ModelFolder


def apply(
    model: ModelFolder,
    file: Annotated[
        str,
        typer.Argument(help="A text a line, or a corpus by its extension. - is standard input."),
    ] = "-",
    output_format: Annotated[
        Literal["text", "conllu", "jsonl", "html"], typer.Option("--format", help="What to print.")
    ] = "text",
    n_best: Annotated[
        int | None, typer.Option(metavar="N", help="Print the N likeliest ways to tag each text.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Tag text or find its entities, printing results as the input arrives."""
    from hf_models import InputError
    from hf_models.models.labelling.task import check_n_best

    from .output_formats import FORMATS, Result
    from .pipelines import load_pipeline
    from .sources import read_sources
    from .streaming import ready_batches

    if n_best is not None:
        check_n_best(n_best)
        if output_format not in ("text", "jsonl"):
            raise InputError(f"{output_format} holds one tagging; use --format text or jsonl.")
    nlp, pipes = load_pipeline(model, device=device, n_best=n_best or 0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    ranked = [pipe.alternatives_name for pipe in pipes if n_best]

    def results() -> Iterator[Result]:
        for batch in ready_batches(read_sources(file), nlp.batch_size):
            docs = nlp.pipe(source.to_doc(nlp) for source in batch)
            for source, doc in zip(batch, docs, strict=True):
                annotations = {pipe.task.annotation_name: pipe.annotations(doc) for pipe in pipes}
                yield Result(source, doc, annotations, {name: doc._.get(name) for name in ranked})
            sys.stdout.flush()

    sys.stdout.writelines(FORMATS[output_format](results()))
    sys.stdout.flush()
