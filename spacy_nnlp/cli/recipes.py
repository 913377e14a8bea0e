"""How `nnlp train` reads, builds and trains each family of models."""

import sys
from pathlib import Path
from typing import Any, ClassVar

from spacy.language import Language

from hf_models import Word2VecTask, read_benchmark, train_vectors
from hf_models.models.base import Task, choose_device
from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings
from hf_models.training.vectors import VectorSettings

from ..components.vector_table import refresh_table
from ..splitting import word_spans_of
from .pipelines import check_scorable


class Recipe:
    settings_class: ClassVar[type]
    automatic_device = "auto"

    def __init__(
        self, nlp: Language, pipe: Any, settings: dict[str, Any], seed: int, device: str
    ) -> None:
        self.nlp, self.pipe, self.settings, self.seed = nlp, pipe, settings, seed
        self.device = self.automatic_device if device == "auto" else device

    def build(self, files: list[Path], dev: Path | None) -> list[Any]:
        """Read the corpora, and start the model. Returns the corpora, or digests of them."""
        self.pipe.cfg["device"] = self.device  # For this run only; the saved config keeps "auto".
        self.records = self.pipe.read(self.nlp, *files)
        self.dev_records = self.read_dev(dev) if dev else None
        self.pipe.build(self.records, self.nlp)
        if dev and self.dev_records:
            check_scorable(self.pipe, self.dev_records, dev)
        return [getattr(self.records, "digest", self.records), self.dev_records]

    def read_dev(self, path: Path) -> Any:
        raise NotImplementedError

    def train(self, checkpoints: Path) -> None:
        raise NotImplementedError

    def run_trainer(self, settings: TrainingSettings, dev_records: Any, checkpoints: Path) -> None:
        from hf_models.training.trainer import train  # The Trainer takes a second to import.

        with ProgressReport() as report:
            options: Any = {"device": choose_device(self.device), "seed": self.seed}
            train(
                self.pipe.task,
                self.records,
                dev_records,
                settings,
                checkpoints,
                report=report,
                **options,
            )

    def announce(self, details: str = "") -> None:
        words, place = self.pipe.task.count_words(self.records), choose_device(self.device)
        say(f"Training on {words:,} words, on the {place.type} device.{details}")


class LabellingRecipe(Recipe):
    settings_class = TrainingSettings

    def read_dev(self, path: Path) -> Any:
        return self.pipe.read(self.nlp, path)

    def train(self, checkpoints: Path) -> None:
        self.announce()
        if not self.dev_records:
            say("With no --dev there are no scores or calibration, and the last weights are kept.")
        settings = TrainingSettings.for_task(type(self.pipe.task), self.settings)
        self.run_trainer(settings, self.dev_records, checkpoints)
        if self.dev_records:
            scores = self.pipe.task.evaluate(self.dev_records)
            self.nlp.meta["performance"] = self.pipe.spacy_scores(scores)
            say(f"Kept the checkpoint whose dev score is {scores['score']:.2f}.")


class VectorRecipe(Recipe):
    """The last weights are kept, since the dev sets are too small to choose among epochs."""

    settings_class = VectorSettings
    automatic_device = "cpu"  # The kernel may well be faster than the Trainer on a GPU.

    def read_dev(self, path: Path) -> Any:
        return read_benchmark(path)

    def train(self, checkpoints: Path) -> None:
        task, config = self.pipe.task, self.pipe.task.model.config
        self.announce(
            f" {config.vocab_size:,} different words reach min_count={config.min_count}, "
            f"and they are {config.total_count / self.records.words:.1%} of the text."
        )
        if self.device == "cpu":
            with ProgressReport() as report:
                options: Any = {"report": report, "evaluate": self.dev_records and self._score}
                train_vectors(
                    task,
                    self.records,
                    seed=self.seed,
                    checkpoints=checkpoints,
                    **options,
                    **self.settings,
                )
        else:
            settings = VectorSettings(**self.settings).for_trainer(task, self.records.words)
            self.run_trainer(settings, None, checkpoints)
            task.calibrate(self.records)
        refresh_table(self.nlp.vocab, task)
        if self.dev_records:
            scores = self._score()
            self.nlp.meta["performance"] = self.pipe.spacy_scores(scores)
            say(f"The dev score is {scores['score']:.2f}.")

    def _score(self) -> Any:
        return self.pipe.task.evaluate(self.dev_records, word_spans=word_spans_of(self.nlp))


def recipe_for(task_class: type[Task]) -> type[Recipe]:
    return VectorRecipe if issubclass(task_class, Word2VecTask) else LabellingRecipe


def say(message: str) -> None:
    print(message, file=sys.stderr)
