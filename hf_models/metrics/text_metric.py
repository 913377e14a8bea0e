"""What the `evaluate` modules share that compare texts with references."""

from inspect import signature
from typing import Any, ClassVar

import datasets
import evaluate

from ..settings import check_values
from .comparison.scorer import Scorer, checked_segments

_USAGE = """
Args:
    predictions: a list of strings.
    references: for each prediction, one string or a list of them.
"""


class TextMetric(evaluate.Metric):
    """A subclass's docstring lists its options, which are its scorer's, and its results."""

    scorer_class: ClassVar[type[Scorer]]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Of the options, the scorer's become defaults for `compute`."""
        general = {*signature(evaluate.Metric).parameters, "hash"}
        super().__init__(*arguments, **{n: options.pop(n) for n in general & options.keys()})
        self._defaults = options
        self._scorer({})

    def _scorer(self, options: dict[str, Any]) -> Scorer:
        parameters = signature(self.scorer_class).parameters
        declared = {name: parameter.annotation for name, parameter in parameters.items()}
        return self.scorer_class(**check_values({**self._defaults, **options}, declared))

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("large_string")
        features = datasets.Features({"predictions": text, "references": datasets.List(text)})
        description, _, usage = (type(self).__doc__ or "").partition("\n\n")
        return evaluate.MetricInfo(description, "", features, _USAGE + usage)

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Add one segment."""
        # `evaluate.combine` passes them by the plural names.
        prediction = inputs.pop("predictions", prediction)
        reference = inputs.pop("references", reference)
        self.add_batch(predictions=[prediction], references=[reference], **inputs)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **inputs: Any) -> None:
        """Add segments."""
        predictions, references = checked_segments(predictions, references)
        super().add_batch(predictions=predictions, references=references, **inputs)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score these segments and all that were added."""
        scorer = self._scorer(options)
        if self.writer is None and self.num_process == 1:
            # Nothing needs gathering, and passing through Arrow would take as long as the score.
            return scorer.compute(*checked_segments(predictions, references))
        return super().compute(predictions=predictions, references=references, scorer=scorer)

    def _compute(
        self, predictions: list[str], references: list[list[str]], scorer: Scorer
    ) -> dict[str, Any]:
        return scorer.compute(predictions, references)
