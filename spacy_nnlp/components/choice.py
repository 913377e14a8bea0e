"""Multiple choice in the shape that the commands expect. It has no factory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language

from hf_models import ChoiceTask

from ..pipe import TaskPipe
from ..shim import wrap_task


class ChoicePipe(TaskPipe):
    factory_name = "choice"

    def __init__(self, nlp: Language, settings: dict[str, Any], device: str = "auto") -> None:
        super().__init__(nlp.vocab, wrap_task(ChoiceTask, settings), "choice", device=device)

    def read(self, nlp: Language, *paths: Path) -> Any:
        return ChoiceTask.read(*paths)

    def spacy_scores(self, scores: Mapping[str, float]) -> dict[str, float]:
        return {"accuracy": scores["score"] / 100}
