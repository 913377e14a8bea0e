"""`nnlp apply`"""

import io
import sys
from typing import Annotated, Literal

import typer

from .options import Device, ModelFolder


def apply(
    model: ModelFolder,
    file: Annotated[
        str, typer.Argument(help="A text a line, or a .conllu file. - is standard input.")
    ] = "-",
    output_format: Annotated[
        Literal["text", "conllu", "jsonl"], typer.Option("--format", help="What to print.")
    ] = "text",
    device: Device = "auto",
) -> None:
    """Tag text, printing results as the input arrives."""
    from .pipelines import load_pipeline
    from .streaming import ready_batches
    from .tagged_output import FORMATS, read_inputs

    nlp, pipe = load_pipeline(model, device)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    render = FORMATS[output_format]
    for batch in ready_batches(read_inputs(file), nlp.batch_size):
        docs = nlp.pipe(source.to_doc(nlp) for source in batch)
        for source, doc in zip(batch, docs, strict=True):
            sys.stdout.write(render(source, doc, pipe.tagged_words(doc)))
        sys.stdout.flush()
