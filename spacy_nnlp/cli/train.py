"""`nnlp train`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from .options import Device, Lang, Output, Pretokenized, Seed, parse_assignments


def train(
    kind: Annotated[
        str,
        typer.Argument(
            help="tagger, ner, textcat, qa, choice, word2vec, doc2vec, ngram, soul, translator, "
            "elmo, cove, bert, xlm, bpe or unigram."
        ),
    ],
    files: Annotated[list[Path], typer.Argument(help="Training corpora.")],
    output: Output,
    dev: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the model is scored on as it trains.")
    ] = None,
    target: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A corpus's translations, line by line."),
    ] = None,
    dev_target: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same for --dev.")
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
    from transformers.utils import logging

    from hf_models import ranks
    from hf_models.devices import choose_device
    from hf_models.errors import InputError
    from hf_models.settings import check_settings

    from .output_folder import OutputFolder, checkpoints_of, fingerprint_of
    from .pipelines import blank_pipeline
    from .recipes import recipe_for, say

    recipe_class, config_class = recipe_for(kind)
    model_settings, training_settings = check_settings(
        parse_assignments(assignments), config_class, recipe_class.settings_class
    )
    choose_device(device)
    rank = ranks.launched_rank()[0]
    if rank and not recipe_class.is_shared:
        return
    folder = None if rank else OutputFolder(output, overwrite=overwrite, resume=resume)
    nlp, pipe = blank_pipeline(kind, lang, pretokenized, model_settings)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    recipe = recipe_class(nlp, pipe, training_settings, seed, device)
    with ranks.joined(recipe.place) if recipe.is_shared else nullcontext():
        corpora = recipe.build(*recipe.with_targets(files, dev, target or [], dev_target))
        run = [*corpora, lang, pretokenized, model_settings, training_settings, seed]
        run += recipe.course()
        first, *others = ranks.gathered(fingerprint_of(run))
        if any(other != first for other in others):
            raise InputError("The processes read different corpora; give each the same files.")
        if folder:
            folder.begin(first)
        ranks.gathered(None)  # The others wait, or they might find checkpoints that are to go.
        try:
            recipe.train(checkpoints_of(output))
        except KeyboardInterrupt:
            say("Stopped. To go on from the last checkpoint, run again with --resume.")
            raise
    if folder:
        recipe.describe([*files, *(target or [])], [dev, dev_target])
        folder.finish(nlp if nlp.pipeline else pipe)
        inner = "".join(f"; transformers opens {output / name}" for name in nlp.pipe_names)
        say(f"Saved {output}{inner}")
