"""Opening a saved model: whole and without pickle, or else with an error that says why not."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers import PreTrainedModel
from transformers.utils import logging

from ..errors import InputError


class OwnModel(PreTrainedModel):
    """The base of our architectures."""

    @classmethod
    def from_pretrained(cls, name_or_path: Any, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        is_reported = options.pop("output_loading_info", False)
        is_strict = not options.get("ignore_mismatched_sizes")
        options |= {"use_safetensors": True, "ignore_mismatched_sizes": True}
        with reading(name_or_path):
            loaded: Any = super().from_pretrained(
                name_or_path, *args, output_loading_info=True, **options
            )
        model, report = loaded
        if is_strict:
            _check_whole(name_or_path, report)
            odd = {*report["unexpected_keys"], *(key for key, *_ in report["mismatched_keys"])}
            if odd:
                raise InputError(
                    f"In {name_or_path}, the weights {min(odd)} do not fit config.json; "
                    "take all its files from one model."
                )
        return (model, report) if is_reported else model


def load_whole(model_class: Any, name_or_path: str | Path, **options: Any) -> Any:
    with reading(name_or_path):
        model, report = model_class.from_pretrained(
            name_or_path, output_loading_info=True, **options
        )
    _check_whole(name_or_path, report)
    return model


def _check_whole(name_or_path: str | Path, report: Any) -> None:
    """transformers fills missing weights with random ones."""
    if missing := report["missing_keys"]:
        raise InputError(f"{name_or_path} lacks the weights {min(missing)}; copy it again, whole.")


@contextmanager
def reading(name_or_path: str | Path) -> Iterator[None]:
    """Name a damaged file's folder, and leave out transformers' list of what we check ourselves."""
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    except (SafetensorError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"A file in {name_or_path} is cut short or damaged ({error}); copy it again, whole."
        ) from None
    finally:
        logging.set_verbosity(level)
