"""A spaCy scorer for components that write text."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.training import Example
from spacy.util import registry


@registry.scorers("nnlp.TextScorer.v1")
def text_scorer(
    metrics: list[str] | None = None,
    extension: str = "translation",
    options: dict[str, dict[str, Any]] | None = None,
) -> Callable[..., dict[str, float | None]]:
    """Compares a Doc extension with the reference Doc's. `options` are by metric."""
    return partial(_score, metrics or ["bleu", "chrf"], extension, options or {})


def _score(
    names: list[str],
    extension: str,
    options: dict[str, dict[str, Any]],
    examples: Iterable[Example],
    **_: Any,
) -> dict[str, float | None]:
    """From 0 to 1, as spaCy's scores are. A Doc with no prediction counts as an empty one."""
    from hf_models import metrics

    from .components.extensions import extension_key

    key = extension_key(extension)
    scored = [example for example in examples if example.reference.user_data.get(key) is not None]
    if not scored:
        return dict.fromkeys(names)
    texts = {
        "predictions": [example.predicted.user_data.get(key) or "" for example in scored],
        "references": [example.reference.user_data[key] for example in scored],
    }
    return {
        name: metrics.load(name).compute(**texts, **options.get(name, {}))["score"] / 100
        for name in names
    }
