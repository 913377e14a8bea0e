"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto uses a GPU if torch sees one.")
]
ModelFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A trained pipeline's folder.")]
