"""The options of translating, which are described in docs/translator.md."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, Le

from ...errors import InputError
from ...folders import component_folder
from ...settings import Weight, check_settings
from ..language.task import LanguageModelTask
from .modeling import BEAMS

_MOST_BEAMS = 100


@dataclass(frozen=True)
class Decoding:
    beams: Annotated[int, Ge(1), Le(_MOST_BEAMS)] = BEAMS
    n_best: Annotated[int, Ge(0), Le(_MOST_BEAMS)] = 0
    length_penalty: Annotated[float | None, Ge(0), Le(10)] = None
    segmentations: Annotated[int, Ge(1), Le(_MOST_BEAMS)] = 1
    language_model: Annotated[Any, "a folder or a task"] = None
    lm_weight: Weight = 0.1
    prefix: Annotated[str | None, "what each source starts with"] = None
    engine: Literal["auto", "generate"] = "auto"
    precision: Literal["auto", "float32"] = "auto"

    @classmethod
    def of(cls, **options: Any) -> Self:
        """None stands for the default."""
        given = {name: value for name, value in options.items() if value is not None}
        return cls(**check_settings(given, cls)[0]) if given else cls()

    def rescorer(self) -> LanguageModelTask | None:
        if self.language_model is None or isinstance(self.language_model, LanguageModelTask):
            return self.language_model
        folder = Path(component_folder(self.language_model, "nnlp_lm"))
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} has no language model; make one with `nnlp train ngram`.")
        return _open(folder.resolve(), (folder / "config.json").stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _open(folder: Path, changed: int) -> LanguageModelTask:
    from ..ngram import NgramTask

    return NgramTask.from_pretrained(folder)
