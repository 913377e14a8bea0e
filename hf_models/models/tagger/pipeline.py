"""The `sequence-tagging` pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, cast

from transformers import Pipeline

from ...tokenization.splitting import Span
from ..base import choose_device
from .prediction import Tagging
from .task import TaggingTask

Text = str | Sequence[str]
Words = tuple[list[str], list[Span]]

_TEXTS_IN_BATCH = 1000


class SequenceTaggingPipeline(Pipeline):
    """Gives a dict for each word: `word`, `start`, `end`, `score`, and the model's columns.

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
        self, inputs: str | Iterable[Text], batch_size: int | None = None
    ) -> Any:
        if isinstance(inputs, str):
            return self._run([inputs])[0]
        results = self._stream(iter(inputs), batch_size or self._batch_size or _TEXTS_IN_BATCH)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _stream(self, inputs: Iterator[Text], size: int) -> Iterator[list[dict[str, Any]]]:
        # The inherited loop pads tensors to batch them, and the tagger needs no padding.
        while batch := list(islice(inputs, size)):
            yield from self._run(batch)

    def _run(self, batch: list[Text]) -> list[list[dict[str, Any]]]:
        return self.postprocess(self._forward(self.preprocess(batch)))

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], ...]:
        if parameters:
            raise TypeError(f"sequence-tagging has no parameter {', '.join(parameters)}.")
        return {}, {}, {}

    @property
    def _task(self) -> TaggingTask:
        return TaggingTask(self.model, self.tokenizer)

    def preprocess(self, batch: list[Text]) -> list[Words]:  # type: ignore[override]
        return list(map(self._split, batch))

    def _split(self, text: Text) -> Words:
        if isinstance(text, str):
            spans = self._task.tokenizer.word_spans(text)
            return [text[start:end] for start, end in spans], spans
        if not isinstance(text, Sequence) or not all(isinstance(word, str) for word in text):
            raise TypeError(f"Each input must be a string or a list of words, not {text!r:.60}.")
        starts = accumulate((len(word) + 1 for word in text), initial=0)
        return list(text), [(at, at + len(word)) for at, word in zip(starts, text, strict=False)]

    def _forward(self, batch: list[Words]) -> tuple[list[Words], Tagging]:  # type: ignore[override]
        return batch, self._task.predict([words for words, _ in batch])

    def postprocess(  # type: ignore[override]
        self, outputs: tuple[list[Words], Tagging]
    ) -> list[list[dict[str, Any]]]:
        batch, tagging = outputs
        values = cast(list[dict[str, str]], self._task.model.tagset.values)
        predictions = zip(*tagging, strict=True)
        return [
            [
                {"word": word, "start": start, "end": end, "score": score, **values[tag]}
                for word, (start, end), (tag, score) in zip(*words, predictions, strict=False)
            ]
            for words in batch
        ]

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:  # type: ignore[override]
        # The inherited method copies this file as remote code, which cannot run on its own.
        self._task.save_pretrained(save_directory)
