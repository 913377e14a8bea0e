"""transformers' own pipelines, run in batches and in windows for the models that we train."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar

from transformers import Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

_TEXTS_IN_BATCH = 512


class BatchedStockPipeline(Pipeline):
    """It goes before a stock pipeline among a class's bases, and keeps its inputs and outputs."""

    stock: ClassVar[type[Pipeline]]

    def __new__(cls, model: Any = None, **options: Any) -> Any:
        """Any other model gets the stock pipeline itself."""
        if model is None or cls.runs(model):
            return super().__new__(cls)
        return cls.stock(model=model, **options)

    @classmethod
    def take_over(cls, task: str) -> None:
        """Unless another library has done so."""
        entry = PIPELINE_REGISTRY.supported_tasks[task]
        if entry["impl"] in (cls.stock, f"{cls.stock.__module__}.{cls.stock.__name__}"):
            entry["impl"] = cls

    @staticmethod
    def runs(model: Any) -> bool:
        raise NotImplementedError

    def results(self, batch: list[Any], **options: Any) -> Iterable[Any]:
        """`options` are those of `postprocess`."""
        raise NotImplementedError

    def run_single(self, inputs: Any, tokenizing: Any, running: Any, ending: Any) -> Any:
        if tokenizing:  # Such as truncation, which only the stock way knows.
            return super().run_single(inputs, tokenizing, running, ending)
        return next(iter(self.results([inputs], **ending)))

    def get_iterator(self, inputs: Any, workers: int, size: int, *parameters: Any) -> Any:
        tokenizing, _, ending = parameters
        if tokenizing:
            return super().get_iterator(inputs, workers, size, *parameters)
        is_indexed = hasattr(inputs, "__len__") and not hasattr(inputs, "__iter__")
        texts = map(inputs.__getitem__, range(len(inputs))) if is_indexed else inputs
        return self._stream(iter(texts), size if size > 1 else _TEXTS_IN_BATCH, ending)

    def _stream(self, texts: Iterator[Any], size: int, ending: Any) -> Iterator[Any]:
        while batch := list(islice(texts, size)):
            yield from self.results(batch, **ending)
