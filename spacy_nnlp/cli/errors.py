"""Turning a user's mistake into one line on standard error."""

import functools
import io
import sys
from collections.abc import Callable
from typing import ParamSpec

import typer

P = ParamSpec("P")


def reporting_errors(command: Callable[P, None]) -> Callable[P, None]:
    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        from hf_models.errors import InputError

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise  # The reader has left, as `head` does. Typer ends quietly.
        except (InputError, OSError) as error:
            print("Error:", *str(error).splitlines(), file=sys.stderr)
            raise typer.Exit(1) from None

    return run
