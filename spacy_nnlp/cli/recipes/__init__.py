"""How `nnlp train` reads, builds and trains each family of models."""

from hf_models.errors import InputError
from hf_models.tokenization.subwords import SUBWORD_KINDS, SubwordSettings

from .base import Recipe, say
from .subwords import SubwordRecipe

__all__ = ["recipe_for", "say"]


def recipe_for(kind: str) -> tuple[type[Recipe], type]:
    """With the class that declares the model's settings."""
    if kind in SUBWORD_KINDS:
        return SubwordRecipe, SubwordSettings
    # Subwords need none of the networks, which take seconds to import.
    from hf_models.models.kinds import KINDS

    from . import network, parallel, text

    if kind not in KINDS:
        known = ", ".join([*KINDS, *SUBWORD_KINDS])
        raise InputError(f"Unknown kind of model {kind!r}; choose from {known}.")
    recipes: dict[str, type[Recipe]] = {
        "word2vec": text.VectorRecipe,
        "doc2vec": text.VectorRecipe,
        "ngram": text.NgramRecipe,
        "soul": text.SoulRecipe,
        "translator": parallel.TranslatorRecipe,
        "cove": parallel.CoveRecipe,
        "xlm": parallel.XlmRecipe,
    }
    return recipes.get(kind, network.NetworkRecipe), KINDS[kind].task.config_class
