"""`nnlp train`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import Device, Lang, Output, Pretokenized, Seed


def train(
    kind: Annotated[
        str, typer.Argument(help="tagger, ner, word2vec, doc2vec, ngram, soul, bpe or unigram.")
    ],
    files: Annotated[list[Path], typer.Argument(help="Training corpora.")],
    output: Output,
    dev: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the model is scored on as it trains.")
    ] = None,
    lang: Lang = "xx",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A model or training setting."),
    ] = None,
    pretokenized: Pretokenized = False,
    device: Device = "auto",
    seed: Seed = 0,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from an interrupted run's last checkpoint.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option(help="Replace the pipeline at DIR when training ends.")
    ] = False,
) -> None:
    """Train a model, and save it as a spaCy pipeline."""
    from transformers import set_seed
    from transformers.utils import logging

    from hf_models.models.base import choose_device
    from hf_models.settings import check_settings

    from .output_folder import OutputFolder
    from .pipelines import blank_pipeline
    from .recipes import recipe_for, say

    recipe_class, config_class = recipe_for(kind)
    model_settings, training_settings = check_settings(
        _parse_assignments(assignments or []), config_class, recipe_class.settings_class
    )
    choose_device(device)
    folder = OutputFolder(output, overwrite=overwrite, resume=resume)
    nlp, pipe = blank_pipeline(kind, lang, pretokenized, model_settings)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    set_seed(seed)
    recipe = recipe_class(nlp, pipe, training_settings, seed, device)
    corpora = recipe.build(files, dev)
    folder.begin([*corpora, lang, pretokenized, model_settings, training_settings, seed])
    recipe.train(folder.checkpoints)
    folder.finish(nlp)
    say(f"Saved {output}")


def _parse_assignments(assignments: list[str]) -> dict[str, str]:
    from hf_models import InputError

    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set {name} gives no value; write --set NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}
