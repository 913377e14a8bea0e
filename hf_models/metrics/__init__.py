"""`evaluate` modules that ship with the package, and so work offline."""

from importlib import import_module
from typing import Any

from ..errors import InputError

_CLASSES = {
    "calibration_error": "CalibrationError",
    "correlation": "Correlation",
    "entity_f1": "EntityF1",
    "perplexity": "Perplexity",
    "tag_accuracy": "TagAccuracy",
}


def load(name: str, **options: Any) -> Any:
    """The `evaluate.Metric` of this name. `options` go to its constructor."""
    if name not in _CLASSES:
        raise InputError(f"Unknown metric {name!r}; choose from {', '.join(_CLASSES)}.")
    metric = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])
    # In memory, the metric needs no cache file, which concurrent runs would fight over.
    return metric(**{"keep_in_memory": options.get("num_process", 1) == 1, **options})
