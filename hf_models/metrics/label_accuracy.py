"""How often a text's classes are right, and the mean F1 of the classes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

_USAGE = """
Args:
    predictions, references: for each text, the name of its class, or a list of names.
Returns:
    score: how many texts in 100 have exactly the right classes.
    macro_f1: the mean F1 of the classes that are predicted or right, from 0 to 100.
    texts: their number.
"""


class LabelAccuracy(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        names = datasets.List(datasets.Value("string"))
        features = datasets.Features({"predictions": names, "references": names})
        return evaluate.MetricInfo(__doc__, "", features, _USAGE)

    def add_batch(self, *, predictions: Sequence[Any], references: Sequence[Any]) -> None:
        """Add the classes of some texts."""
        sides = {"predictions": predictions, "references": references}
        super().add_batch(**{name: list(map(_as_list, side)) for name, side in sides.items()})

    def _compute(
        self, predictions: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
    ) -> dict[str, float]:
        pairs = list(zip(map(set, predictions), map(set, references), strict=True))
        named = Counter(name for pair in pairs for side in pair for name in side)
        shared = Counter(name for found, right in pairs for name in found & right)
        f1s = [200 * shared[name] / count for name, count in named.items()] or [100.0]
        accuracy = 100 * sum(found == right for found, right in pairs) / max(len(pairs), 1)
        return {"score": accuracy, "macro_f1": sum(f1s) / len(f1s), "texts": len(pairs)}


def _as_list(label: Any) -> list[str]:
    return list(map(str, label if isinstance(label, list | tuple | set) else [label]))
