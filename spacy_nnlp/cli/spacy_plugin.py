"""Makes `python -m spacy nnlp` the same program as `nnlp`."""

from spacy.cli import app as spacy_app

from . import app

spacy_app.add_typer(app, name="nnlp")
