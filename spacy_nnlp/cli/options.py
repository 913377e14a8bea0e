"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto uses a GPU if torch sees one.")
]
ModelFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A pipeline or a model.")]
Component = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use only this component, such as nnlp_lm.")
]
Output = Annotated[Path, typer.Option(metavar="DIR", help="Where to save the pipeline.")]
Lang = Annotated[str, typer.Option(help="The spaCy language whose tokenizer splits raw text.")]
Pretokenized = Annotated[
    bool, typer.Option("--pretokenized", help="Split raw text at white space only.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Pooling = Annotated[
    Literal["sif", "mean", "paragraph"] | None,
    typer.Option(help="How word vectors make a text's vector, in place of the model's own way."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds every draw.")]
Translating = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A translator's option, such as beams=1."),
]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    from hf_models.errors import InputError

    pairs = [assignment.partition("=") for assignment in assignments or []]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set {name} gives no value; write --set NAME=VALUE.")
    # A prefix ends in a space.
    return {n.strip(): value if n.strip() == "prefix" else value.strip() for n, _, value in pairs}
