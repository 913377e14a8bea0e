"""transformers' own pipelines, run in batches and in windows for the models that we train."""

from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from transformers import Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from ..layers.packed import is_rounded, set_precision
from .loading import OwnModel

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

    @staticmethod
    def takes(given: Any) -> bool:
        return isinstance(given, str)

    def results(self, batch: list[Any], **options: Any) -> Iterable[Any]:
        """`options` are those of `postprocess`."""
        raise NotImplementedError

    def run_single(self, inputs: Any, *parameters: Any) -> Any:
        return self._run([inputs], parameters)[0]

    def get_iterator(self, inputs: Any, workers: int, size: int, *parameters: Any) -> Any:
        if parameters[0]:
            return super().get_iterator(inputs, workers, size, *parameters)
        if not isinstance(inputs, Sized):  # It may be live, so its batches are as the caller says.
            return self._stream(iter(inputs), size, parameters)
        size = size if size > 1 else _TEXTS_IN_BATCH
        return _Counted(len(inputs), lambda: self._stream(_items(inputs), size, parameters))

    def _stream(self, inputs: Iterator[Any], size: int, parameters: Any) -> Iterator[Any]:
        while batch := list(islice(inputs, size)):
            yield from self._run(batch, parameters)

    def _run(self, batch: list[Any], parameters: Any) -> list[Any]:
        """Only the stock way knows tokenizers' options, such as truncation, and odd inputs."""
        tokenizing, _, options = parameters
        if tokenizing or not all(map(self.takes, batch)):
            return [Pipeline.run_single(self, one, *parameters) for one in batch]
        if isinstance(self.model, OwnModel):
            return list(self.results(batch, **options))
        # The caller's own use of a Transformer keeps its precision.
        usual = "auto" if is_rounded(self.model) else "float32"
        set_precision(self.model, "auto")
        try:
            return list(self.results(batch, **options))
        finally:
            set_precision(self.model, usual)


@dataclass
class _Counted:
    """Results that a progress bar can count."""

    size: int
    stream: Callable[[], Iterator[Any]]

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        return self.stream()


def _items(inputs: Any) -> Iterator[Any]:
    is_iterable = hasattr(inputs, "__iter__")
    return iter(inputs) if is_iterable else map(inputs.__getitem__, range(len(inputs)))
