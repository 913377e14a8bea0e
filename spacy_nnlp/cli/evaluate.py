"""`nnlp evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import Device, ModelFolder

_HEADINGS = {
    "score": "All tags",
    "upos": "UPOS",
    "xpos": "XPOS",
    "feats": "FEATS",
    "unseen": "All tags, unseen words",
    "words": "Words",
    "unseen_words": "Unseen words",
}


def evaluate(
    model: ModelFolder,
    file: Annotated[Path, typer.Argument(help="A labelled corpus, in CoNLL-U.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the scores, as JSON.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Score a model on a corpus, with the corpus's own words and sentences."""
    from .pipelines import check_scorable, load_pipeline

    _, pipe = load_pipeline(model, device)
    records = pipe.task.read(file)
    check_scorable(pipe, records, file)
    scores = pipe.task.evaluate(records)
    if output:
        output.write_text(json.dumps(scores, indent=2) + "\n")
    if as_json:
        print(json.dumps(scores))
        return
    for name, heading in _HEADINGS.items():
        if (value := scores.get(name)) is not None:
            print(f"{heading:<24}{value:>10{'.2f' if isinstance(value, float) else ','}}")
