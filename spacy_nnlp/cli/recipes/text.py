"""The recipes that learn from plain text by counting, or by ways of their own."""

from pathlib import Path
from typing import Any

from hf_models import (
    ranks,
    read_benchmark,
    train_vectors,
)
from hf_models.errors import InputError
from hf_models.models.ngram.task import CountingSettings
from hf_models.training.device_vectors import has_kernel
from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings
from hf_models.training.soul import soul_settings
from hf_models.training.vectors import VectorSettings

from ...components.vector_table import refresh_table
from ...splitting import word_spans_of
from .base import Recipe, say
from .network import TrainerRecipe


class VectorRecipe(TrainerRecipe):
    """The last weights are kept, since the dev sets are too small to choose among epochs."""

    settings_class = VectorSettings
    automatic_device = "cpu"  # The GPU's kernel has not been timed against it.

    def read_dev(self, path: Path) -> Any:
        return read_benchmark(path)

    def course(self) -> list[Any]:
        return [self.place.type, self._runs_kernel()]

    def _runs_kernel(self) -> bool:
        return ranks.size() == 1 and has_kernel(self.pipe.task.model.config, self.place)

    def train(self, checkpoints: Path) -> None:
        task, config = self.pipe.task, self.pipe.task.model.config
        self.announce(
            f" {config.vocab_size:,} different words reach min_count={config.min_count}, "
            f"and they are {config.total_count / self.records.words:.1%} of the text."
        )
        if self._runs_kernel():
            with ProgressReport() as report:
                options: Any = {"report": report, "evaluate": self.dev_records and self.score_dev}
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
        self.report_dev("The dev score is")

    def score_dev(self) -> Any:
        return self.pipe.task.evaluate(self.dev_records, word_spans=word_spans_of(self.nlp))


class NgramRecipe(Recipe):
    """The model is whole once it is built."""

    settings_class, is_shared = CountingSettings, False

    def build(self, files: list[Path], dev: Any) -> list[Any]:
        if self.settings.pop("epochs", 0):
            raise InputError("An n-gram model is counted in one pass; leave out epochs.")
        return super().build(files, dev)

    def train(self, checkpoints: Path) -> None:
        sizes = ", ".join(f"{size:,}" for size in self.pipe.task.model.config.ngram_sizes)
        say(f"Counted {self.records.words:,} words. The n-grams of each order: {sizes}.")
        self.report_dev("The dev perplexity is")


class SoulRecipe(TrainerRecipe):
    settings_class = TrainingSettings

    def train(self, checkpoints: Path) -> None:
        self.announce()
        if not self.dev_records:
            say("With no --dev there are no scores, and the mixture keeps its default weight.")
        settings = soul_settings(self.settings, self.records.words)
        self.run_trainer(settings, self.dev_records, checkpoints)
        config = self.pipe.task.model.config
        mixture = f"With a weight of {config.mix_weight:.2f} for the n-grams, the"
        self.report_dev(f"{mixture if config.mix_order else 'The'} best dev perplexity is")
