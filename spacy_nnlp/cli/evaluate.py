"""`nnlp evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import Device, ModelFolder

_HEADINGS = {
    "upos": "UPOS",
    "xpos": "XPOS",
    "feats": "FEATS",
    "unseen": "All tags, unseen words",
    "precision": "Precision",
    "recall": "Recall",
    "calibration_error": "Calibration error",
    "words": "Words",
    "unseen_words": "Unseen words",
    "entities": "Entities",
}
_TYPE_HEADINGS = {
    "score": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "entities": "Entities",
}


def evaluate(
    model: ModelFolder,
    file: Annotated[Path, typer.Argument(help="A labelled corpus, like the training corpus.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the scores, as JSON.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page on the errors.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Score a model on a corpus, with the corpus's own words and sentences."""
    from hf_models import InputError
    from hf_models.models.labelling.analysis import analyse

    from .pages import render
    from .pipelines import load_pipeline, read_for_scoring

    if any(path and path.exists() and path.samefile(file) for path in (output, report)):
        raise InputError(f"{file} is the corpus; name another file to write.")
    nlp, pipes = load_pipeline(model, device=device)
    pipe, records = read_for_scoring(nlp, pipes, file)
    scores, analysis = pipe.task.evaluate(records), analyse(pipe.task, records)
    scores["calibration_error"] = analysis.calibration_error
    headings = {"score": pipe.score_heading, **_HEADINGS}
    totals = [(headings[n], _cell(scores[n])) for n in headings if scores.get(n) is not None]
    types = _type_table(scores.get("types", {}))
    if output:
        output.write_text(json.dumps(scores, indent=2) + "\n")
    if report:
        names = {"model": model.resolve().name, "corpus": file.name}
        page = render("report.html", **names, scores=totals, types=types, **analysis._asdict())
        report.write_text("".join(page), encoding="utf-8")
    if as_json:
        print(json.dumps(scores))
        return
    for name, *cells in [*totals, *([[""]] if types else []), *types]:
        print((f"{name:<24}" + "".join(f"{cell:>10}" for cell in cells)).rstrip())


def _type_table(types: dict[str, Any]) -> list[list[str]]:
    rows = [
        [label, *(_cell(part[name]) for name in _TYPE_HEADINGS)] for label, part in types.items()
    ]
    return [["Type", *_TYPE_HEADINGS.values()], *rows] if rows else []


def _cell(value: float) -> str:
    return f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
