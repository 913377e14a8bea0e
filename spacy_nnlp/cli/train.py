"""`nnlp train`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import Device


def train(
    kind: Annotated[str, typer.Argument(help="The kind of model: tagger or ner.")],
    files: Annotated[list[Path], typer.Argument(help="Training corpora.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the pipeline.")],
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Chooses the best checkpoint, and calibrates it."),
    ] = None,
    lang: Annotated[
        str, typer.Option(help="The spaCy language whose tokenizer splits raw text.")
    ] = "xx",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A model or training setting."),
    ] = None,
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="Split raw text at white space only.")
    ] = False,
    device: Device = "auto",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds every draw.")] = 0,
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

    from hf_models import InputError
    from hf_models.models import KINDS
    from hf_models.models.base import choose_device
    from hf_models.settings import check_settings
    from hf_models.training.progress import ProgressReport
    from hf_models.training.schedule import TrainingSettings
    from hf_models.training.trainer import train as run_trainer

    from .output_folder import OutputFolder
    from .pipelines import blank_pipeline, check_scorable

    if kind not in KINDS:
        raise InputError(f"Unknown kind of model {kind!r}; choose from {', '.join(KINDS)}.")
    task_class = KINDS[kind].task
    model_settings, training_settings = check_settings(
        _parse_assignments(assignments or []), task_class.config_class, TrainingSettings
    )
    place = choose_device(device)
    folder = OutputFolder(output, overwrite=overwrite, resume=resume)
    nlp, pipe = blank_pipeline(KINDS[kind].factory, lang, pretokenized, model_settings)
    records = pipe.read(nlp, *files)
    dev_records = pipe.read(nlp, dev) if dev else None

    set_seed(seed)
    pipe.cfg["device"] = device  # For this run only; the saved config keeps "auto".
    pipe.build(list(records), nlp)
    if dev and dev_records:
        check_scorable(pipe, dev_records, dev)
    folder.begin(
        [records, dev_records, lang, pretokenized, model_settings, training_settings, seed]
    )
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    _say(f"Training on {task_class.count_words(records):,} words, on the {place.type} device.")
    if not dev:
        _say("With no --dev there are no scores or calibration, and the last weights are kept.")
    settings = TrainingSettings.for_task(task_class, training_settings)
    with ProgressReport() as report:
        run_trainer(
            pipe.task,
            records,
            dev_records,
            settings,
            folder.checkpoints,
            device=place,
            seed=seed,
            callbacks=[report],
        )
    if dev_records:
        scores = pipe.task.evaluate(dev_records)
        nlp.meta["performance"] = pipe.spacy_scores(scores)
        _say(f"Kept the checkpoint whose dev score is {scores['score']:.2f}.")
    folder.finish(nlp)
    _say(f"Saved {output}")


def _parse_assignments(assignments: list[str]) -> dict[str, str]:
    from hf_models import InputError

    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set {name} gives no value; write --set NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _say(message: str) -> None:
    print(message, file=sys.stderr)
