"""`nnlp apply`"""

import sys
from typing import Annotated, Literal

import typer

from .options import Component, Device, ModelFolder, Pooling, Translating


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
        int | None,
        typer.Option(metavar="N", help="Print the N likeliest results for each text."),
    ] = None,
    component: Component = None,
    pooling: Pooling = None,
    assignments: Translating = None,
    device: Device = "auto",
) -> None:
    """Print tags, entities, classes, answers, vectors, scores or translations, as input arrives."""
    from hf_models.errors import InputError
    from hf_models.settings import check_n_best

    from .pipelines import load_pipeline, translator_with
    from .printers import lines_for
    from .printers.request import Request

    if n_best is not None:
        check_n_best(n_best)
        if output_format not in ("text", "jsonl"):
            raise InputError(f"{output_format} holds one tagging; use --format text or jsonl.")
    settings = {"device": device, "n_best": n_best or 0, "pooling": pooling}
    nlp, pipes = load_pipeline(model, component, **settings)
    translator_with(pipes, assignments)
    request = Request(nlp, pipes, file, output_format, n_best or 0)
    sys.stdout.writelines(lines_for(request, str(model)))
    sys.stdout.flush()
