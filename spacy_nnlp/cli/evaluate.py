"""`nnlp evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import AsJson, Component, Device, ModelFolder, Pooling, Translating


def evaluate(
    model: ModelFolder,
    file: Annotated[
        Path, typer.Argument(help="Like the training corpus; for vectors, pairs or analogies.")
    ],
    target: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A translator's references, or a second text for subwords."
        ),
    ] = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the scores, as JSON.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page on the errors.")
    ] = None,
    component: Component = None,
    pooling: Pooling = None,
    assignments: Translating = None,
    device: Device = "auto",
) -> None:
    """Score a model on a corpus, with the corpus's own words and sentences."""
    from hf_models.corpora.json_output import to_json
    from hf_models.errors import InputError

    from .pipelines import load_pipeline, translator_with
    from .scoring import score_pipeline

    for corpus in filter(None, (file, target)):
        if any(path and path.exists() and path.samefile(corpus) for path in (output, report)):
            raise InputError(f"{corpus} is the corpus; name another file to write.")
    nlp, pipes = load_pipeline(model, component, device=device, pooling=pooling)
    translator_with(pipes, assignments)
    scores, table = score_pipeline(nlp, pipes, file, target, report, model.resolve().name)
    if output:
        output.write_text(to_json(scores, indented=True) + "\n", encoding="utf-8")
    if as_json:
        print(to_json(scores))
        return
    for name, *cells in table:
        print((f"{name:<24}" + "".join(f"{cell:>10}" for cell in cells)).rstrip())
