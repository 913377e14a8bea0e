"""The `sequence-tagging` pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from transformers import Pipeline

from ..base import choose_device
from .passage import Passage
from .task import Annotations, LabellingTask, check_n_best

Text = str | Sequence[str]

_TEXTS_IN_BATCH = 1000


class SequenceTaggingPipeline(Pipeline):
    """Gives a dict for each word or, from an NER model, for each entity.

    A word has `word`, `start`, `end`, `score` and the model's columns. An entity has
    `entity_group` in place of the columns. With `n_best`, the result is a list of alternatives,
    each with its probability as `score`, and its `words` or `entities`.

    Takes a string, or a list or stream of inputs, each a string or a list of words. The offsets
    for a list of words are those in the words joined by spaces.
    """

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: Any, **kwargs: Any) -> None:
        # Left alone, transformers picks any accelerator, such as Apple's, over the CPU kernels.
        if kwargs.get("device") is None and getattr(model, "hf_device_map", None) is None:
            kwargs["device"] = choose_device("auto")
        super().__init__(model, **kwargs)

    def __call__(  # type: ignore[override]
        self, inputs: str | Iterable[Text], batch_size: int | None = None, **parameters: Any
    ) -> Any:
        options = {**self._forward_params, **self._sanitize_parameters(**parameters)[1]}
        if isinstance(inputs, str):
            return next(self._stream(iter([inputs]), 1, options))
        size = batch_size or self._batch_size or _TEXTS_IN_BATCH
        results = self._stream(iter(inputs), size, options)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _stream(
        self, inputs: Iterator[Text], size: int, options: dict[str, Any]
    ) -> Iterator[Annotations]:
        # The inherited loop pads tensors to batch them, and the network needs no padding.
        while batch := list(islice(inputs, size)):
            yield from self.postprocess(self._forward(self.preprocess(batch), **options))

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], ...]:
        if unknown := [name for name in parameters if name != "n_best"]:
            raise TypeError(f"sequence-tagging has no parameter {', '.join(unknown)}.")
        if parameters.get("n_best") is not None:
            check_n_best(parameters["n_best"])
        return {}, parameters, {}

    @property
    def _task(self) -> LabellingTask:
        for task_class in LabellingTask.__subclasses__():
            if isinstance(self.model, task_class.model_class):
                return task_class(self.model, self.tokenizer)
        raise TypeError(f"sequence-tagging cannot run a {type(self.model).__name__}.")

    def preprocess(self, batch: list[Text]) -> list[Passage]:  # type: ignore[override]
        word_spans = self._task.tokenizer.word_spans
        return [
            Passage(text, word_spans(text)) if isinstance(text, str) else _from_words(text)
            for text in batch
        ]

    def _forward(  # type: ignore[override]
        self, batch: list[Passage], n_best: int | None = None
    ) -> list[Annotations]:
        return self._task.alternatives(batch, n_best) if n_best else self._task.annotate(batch)

    def postprocess(self, outputs: list[Annotations]) -> list[Annotations]:  # type: ignore[override]
        return outputs

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:  # type: ignore[override]
        # The inherited method copies this file as remote code, which cannot run on its own.
        self._task.save_pretrained(save_directory)


def _from_words(words: Any) -> Passage:
    if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
        raise TypeError(f"Each input must be a string or a list of words, not {words!r:.60}.")
    return Passage.from_words(words)
