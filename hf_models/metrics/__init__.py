"""`evaluate` modules that ship with the package, and so work offline."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ..errors import InputError

_CLASSES = {
    "answer_f1": "AnswerF1",
    "bleu": "Bleu",
    "calibration_error": "CalibrationError",
    "chrf": "Chrf",
    "correlation": "Correlation",
    "entity_f1": "EntityF1",
    "label_accuracy": "LabelAccuracy",
    "meteor": "Meteor",
    "perplexity": "Perplexity",
    "rouge": "Rouge",
    "tag_accuracy": "TagAccuracy",
    "wer": "Wer",
}


def load(name: str, **options: Any) -> Any:
    """The `evaluate.Metric` of this name. `options` go to its constructor."""
    if name not in _CLASSES:
        raise InputError(f"Unknown metric {name!r}; choose from {', '.join(_CLASSES)}.")
    metric = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])
    # In memory, the metric needs no cache file, which concurrent runs would fight over.
    return metric(**{"keep_in_memory": options.get("num_process", 1) == 1, **options})


def for_trainer(tokenizer: Any, *names: str, **options: dict[str, Any]) -> Callable[[Any], Any]:
    """A `compute_metrics` for a `Seq2SeqTrainer` that predicts with `generate`.

    It gives each metric's score under the metric's name. `options` are by metric.
    """
    modules = {name: load(name) for name in dict.fromkeys([*names, *options]) or ("bleu", "chrf")}

    def decode(rows: Any) -> list[str]:
        # The Trainer pads with a negative number.
        ids = [row[row >= 0].tolist() for row in map(np.asarray, rows)]
        return list(tokenizer.batch_decode(ids, skip_special_tokens=True))

    def compute_metrics(output: Any) -> dict[str, float]:
        if np.ndim(output.predictions[0]) != 1:
            raise InputError("The predictions are not ids; set predict_with_generate=True.")
        texts = {"predictions": decode(output.predictions), "references": decode(output.label_ids)}
        return {
            name: module.compute(**texts, **options.get(name, {}))["score"]
            for name, module in modules.items()
        }

    return compute_metrics
