"""The recipes of networks that train under the Trainer."""

from pathlib import Path
from textwrap import shorten
from typing import Any

from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings

from .base import Recipe, say


class TrainerRecipe(Recipe):
    def run_trainer(self, settings: TrainingSettings, dev_records: Any, checkpoints: Path) -> None:
        from hf_models.training.trainer import train  # The Trainer takes a second to import.

        self.note(settings)
        with ProgressReport() as report:
            options: Any = {"device": self.place, "seed": self.seed}
            train(
                self.pipe.task,
                self.records,
                dev_records,
                settings,
                checkpoints,
                report=report,
                **options,
            )


class NetworkRecipe(TrainerRecipe):
    settings_class = TrainingSettings

    def train(self, checkpoints: Path) -> None:
        classes = self.pipe.labels if self.pipe.factory_name == "nnlp_textcat" else ()
        listed = shorten(", ".join(classes), 200, placeholder=" ...")
        self.announce(f" The {len(classes)} classes: {listed}" if classes else "")
        if not self.dev_records:
            say("With no --dev there are no scores or calibration, and the last weights are kept.")
        settings = TrainingSettings.for_corpus(
            self.pipe.task, self.records, self.settings, self.place
        )
        self.run_trainer(settings, self.dev_records, checkpoints)
        self.report_dev("Kept the checkpoint whose dev score is")
