"""The recipes whose corpora may have translations."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

from hf_models.corpora.text import format_suffix
from hf_models.errors import InputError
from hf_models.models.xlm.task import language_names
from hf_models.training.progress import ProgressReport
from hf_models.training.translator import TranslatorSettings, train_translator

from ...parallel_corpus import read_pairs
from .base import Recipe, say
from .network import NetworkRecipe


class ParallelRecipe(Recipe):
    """Each corpus may have a second file, of its translations."""

    def with_targets(
        self, files: list[Path], dev: Path | None, targets: list[Path], dev_target: Path | None
    ) -> tuple[Any, Any]:
        self.dev_path = dev
        if targets and len(targets) != len(files):
            counts = f"{len(files)} corpora and {len(targets)} targets"
            raise InputError(f"There are {counts}; give one --target for each corpus.")
        if dev_target and not dev:
            raise InputError("--dev-target has no source; give that as --dev.")
        if dev and targets and not dev_target and format_suffix(dev) == format_suffix(files[0]):
            raise InputError(f"{dev} has no translations; give them as --dev-target.")
        return list(zip_longest(files, targets)), dev and (dev, dev_target)

    def read(self, files: list[Any]) -> Any:
        return [record for sides in files for record in self.read_sides(*sides)]

    def read_sides(self, path: Path, target: Path | None) -> Any:
        return read_pairs(self.nlp, path, target) if target else self.pipe.read(self.nlp, path)

    def read_dev(self, sides: Any) -> Any:
        return self.read_sides(*sides)


class CoveRecipe(ParallelRecipe, NetworkRecipe):
    pass


class XlmRecipe(ParallelRecipe, NetworkRecipe):
    def read(self, files: list[Any]) -> Any:
        """`languages` names two for the whole corpus, or one for each side of each file."""
        names = language_names(self.pipe.shim.cfg.get("languages", ""))
        corpora = [self.read_sides(*sides) for sides in files]
        sides = [
            (records, side)
            for records in corpora
            for side in ("source", "target")
            if any(record[side] for record in records)
        ]
        if len(names) == len(sides):
            for (records, side), name in zip(sides, names, strict=True):
                for record in records:
                    record[f"{side}_language"] = name
        elif len(names) > len({side for _, side in sides}):
            raise InputError(
                f"languages has {len(names)} names for {len(sides)} sides of files; "
                "give one for each corpus and then for its translations, in order."
            )
        return [record for records in corpora for record in records]


class TranslatorRecipe(ParallelRecipe):
    settings_class = TranslatorSettings

    def train(self, checkpoints: Path) -> None:
        task = self.pipe.task
        self.announce(
            f" The model has {task.model.num_parameters():,} weights "
            f"and {task.model.config.vocab_size:,} pieces."
        )
        if not self.dev_records:
            say("With no --dev there are no scores, and the last checkpoints are averaged.")
        settings = TranslatorSettings.over(task.adamw_defaults, self.settings)
        self.note(settings)
        with ProgressReport() as report:
            options = {"device": self.place, "seed": self.seed, "report": report}
            is_mean = train_translator(
                task, self.records, self.dev_records, settings, checkpoints, **options
            )
        kept = "mean of the last checkpoints" if is_mean else "checkpoint"
        self.report_dev(f"Kept the {kept}, whose dev BLEU is")
