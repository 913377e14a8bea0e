"""The `nnlp` command. Each subcommand imports the models only when it runs, so help is quick."""

import gc
import importlib.util
import sys
from typing import Any

import typer

from .apply import apply
from .convert import export, import_model
from .errors import reporting_errors
from .evaluate import evaluate
from .generate import next_words, rescore, sample
from .inspect import inspect
from .metrics import metrics
from .neighbours import analogy, neighbours
from .train import train

_OBJECTS_BETWEEN_COLLECTIONS = 100_000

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
app.command()(reporting_errors(metrics))
app.command()(reporting_errors(neighbours))
app.command()(reporting_errors(analogy))
app.command("next")(reporting_errors(next_words))
app.command()(reporting_errors(sample))
app.command()(reporting_errors(rescore))
app.command()(reporting_errors(inspect))
app.command("import")(reporting_errors(import_model))
app.command()(reporting_errors(export))


def main() -> None:
    # Importing the libraries makes a million lasting objects, and each full collection, as well
    # as the one at exit, would walk through them all.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _defer_models()
    try:
        app(prog_name="nnlp")
    finally:
        gc.freeze()


def _defer_models() -> None:
    """Run the `__init__` of `hf_models`, which takes seconds, only when a name of it is wanted."""
    spec: Any = importlib.util.find_spec("hf_models")
    package = importlib.util.module_from_spec(spec)

    def public_name(name: str) -> Any:
        if name.startswith("_") or importlib.util.find_spec(f"hf_models.{name}"):
            raise AttributeError(name)  # Python then imports the submodule.
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = public_name
    sys.modules.setdefault(spec.name, package)
