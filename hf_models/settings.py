"""Checking settings by name, type and range, from the annotations of the class that holds them."""

import difflib
import typing
from collections import ChainMap
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Lt

from .errors import InputError

MAX_ALTERNATIVES = 1000

Positive = Annotated[int, Gt(0)]
Count = Annotated[int, Ge(0)]
Weight = Annotated[float, Ge(0)]
Rate = Annotated[float, Ge(0), Lt(1)]
Location = Annotated[str, "a file or folder"]
Flag = Annotated[bool, "true or false"]


def settings_of(owner: type) -> dict[str, Any]:
    """The fields that users may set: those that our own classes declare with a constraint."""
    fields = {
        name: annotation
        for base in reversed(owner.__mro__)
        if base.__module__.startswith(__package__)
        for name, annotation in vars(base).get("__annotations__", {}).items()
    }
    return {
        n: kind for n, kind in fields.items() if typing.get_origin(kind) in (Annotated, Literal)
    }


def check_settings(values: Mapping[str, Any], *owners: type) -> list[dict[str, Any]]:
    """Sort `values` by the owner that declares each, converted to the declared types."""
    declared = [settings_of(owner) for owner in owners]
    checked = check_values(values, ChainMap(*declared))
    return [{name: checked[name] for name in values if name in fields} for fields in declared]


def check_values(values: Mapping[str, Any], annotations: Mapping[str, Any]) -> dict[str, Any]:
    """`values`, converted to the types that are annotated for their names."""
    import pydantic  # Loading a model does not need it.

    known = sorted(annotations)
    for name in values:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}."
            raise InputError(f"Unknown setting {name!r}; {hint}")

    def convert(name: str) -> Any:
        adapter = pydantic.TypeAdapter(annotations[name], config={"allow_inf_nan": False})
        try:
            return adapter.validate_python(values[name])
        except pydantic.ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ").lower()
            raise InputError(f"Setting {name}={values[name]!r}: {reason}.") from None

    return {name: convert(name) for name in values}


def check_n_best(count: Any) -> None:
    if not isinstance(count, int) or not 1 <= count <= MAX_ALTERNATIVES:
        raise InputError(f"n_best is {count!r}; give a number from 1 to {MAX_ALTERNATIVES}.")
