"""Where in the source a translator looks as it writes each piece."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from .decoding import Decoding
from .task import TranslationTask


class HeatMap(NamedTuple):
    source: str
    translation: str
    source_pieces: list[str]
    pieces: list[str]
    weights: list[list[float]]
    """[pieces, source pieces]: cross-attention, averaged over layers and heads."""


def heat_maps(task: TranslationTask, texts: list[str], **options: Any) -> Iterator[HeatMap]:
    """One for each part that is translated. A part that is only copied has no pieces."""
    chosen, model = Decoding.of(**options), task.model
    for text, sentences in zip(texts, task.translate_parts(texts, None, chosen), strict=True):
        for start, end, (best, *_) in (part for parts in sentences for part in parts):
            if not best.ids:
                yield HeatMap(text[start:end], best.text, [], [], [])
                continue
            sides = best.source_ids, best.ids
            source, labels = (torch.tensor([ids], device=model.device) for ids in sides)
            weights = torch.cat(_cross_attentions(model, source, labels)).mean(dim=(0, 1))
            source_pieces, pieces = map(task.tokenizer.convert_ids_to_tokens, sides)
            yield HeatMap(text[start:end], best.text, source_pieces, pieces, weights.tolist())


def _cross_attentions(model: Any, source: torch.Tensor, labels: torch.Tensor) -> Any:
    # transformers' fused attention does not give its weights.
    usual, was_training = model.config._attn_implementation, model.training
    try:
        model.eval()
        if usual != "eager":
            model.set_attn_implementation("eager")
        with torch.no_grad():
            return model(source, labels=labels, output_attentions=True).cross_attentions
    finally:
        model.train(was_training)
        if usual != "eager":
            model.set_attn_implementation(usual)
