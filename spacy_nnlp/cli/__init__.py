"""The `nnlp` command. Each subcommand imports the models only when it runs, so help is quick."""

import typer

from .apply import apply
from .errors import reporting_errors
from .evaluate import evaluate
from .train import train

app = typer.Typer(
    help="Train and use small, fast models for your own language.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(reporting_errors(train))
app.command()(reporting_errors(evaluate))
app.command()(reporting_errors(apply))


def main() -> None:
    app(prog_name="nnlp")
