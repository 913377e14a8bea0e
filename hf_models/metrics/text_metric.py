"""What the `evaluate` modules share that compare texts with references."""

from typing import Any, ClassVar

import datasets
import evaluate

from .comparison.scorer import Scorer, checked_segments

_USAGE = """
Args:
    predictions: a list of strings.
    references: for each prediction, one string or a list of them.
"""


class TextMetric(evaluate.Metric):
    """A subclass's docstring lists its options, which are its scorer's, and its results."""

    scorer_class: ClassVar[type[Scorer]]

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
        if self.writer is None and self.num_process == 1:
            # Nothing needs gathering, and passing through Arrow would take as long as the score.
            return self._compute(*checked_segments(predictions, references), **options)
        return super().compute(predictions=predictions, references=references, **options)

    def _compute(
        self, predictions: list[str], references: list[list[str]], **options: Any
    ) -> dict[str, Any]:
        return self.scorer_class(**options).compute(predictions, references)
