"""How `nnlp train` reads, builds and trains each family of models."""

from hf_models import (
    CoveTask,
    InputError,
    NgramTask,
    SoulTask,
    TranslationTask,
    Word2VecTask,
    XlmTask,
)
from hf_models.models import KINDS
from hf_models.tokenization.subwords import SUBWORD_KINDS, SubwordSettings

from .base import NetworkRecipe, Recipe, say
from .parallel import CoveRecipe, TranslatorRecipe, XlmRecipe
from .text import NgramRecipe, SoulRecipe, SubwordRecipe, VectorRecipe

__all__ = ["recipe_for", "say"]


def recipe_for(kind: str) -> tuple[type[Recipe], type]:
    """With the class that declares the model's settings."""
    if kind in SUBWORD_KINDS:
        return SubwordRecipe, SubwordSettings
    if kind not in KINDS:
        known = ", ".join([*KINDS, *SUBWORD_KINDS])
        raise InputError(f"Unknown kind of model {kind!r}; choose from {known}.")
    task = KINDS[kind].task
    recipes = {
        Word2VecTask: VectorRecipe,
        NgramTask: NgramRecipe,
        SoulTask: SoulRecipe,
        TranslationTask: TranslatorRecipe,
        CoveTask: CoveRecipe,
        XlmTask: XlmRecipe,
    }
    recipe = next((recipes[t] for t in recipes if issubclass(task, t)), NetworkRecipe)
    return recipe, task.config_class
