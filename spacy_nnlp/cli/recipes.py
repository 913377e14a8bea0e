"""How `nnlp train` reads, builds and trains each family of models."""

import sys
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from textwrap import shorten
from typing import Any, ClassVar

from spacy.language import Language

from hf_models import (
    CoveTask,
    InputError,
    NgramTask,
    SoulTask,
    TranslationTask,
    Word2VecTask,
    XlmTask,
    ranks,
    read_benchmark,
    train_vectors,
)
from hf_models.corpora.text import format_suffix
from hf_models.models import KINDS
from hf_models.models.base import choose_device
from hf_models.models.cards import public_name
from hf_models.models.xlm.task import language_names
from hf_models.tokenization.subwords import SUBWORD_KINDS, SubwordSettings
from hf_models.tokenization.subwords.scoring import score_subwords
from hf_models.training.device_vectors import has_kernel
from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings
from hf_models.training.soul import soul_settings
from hf_models.training.translator import TranslatorSettings, train_translator
from hf_models.training.vectors import VectorSettings

from ..components.textcat import TextcatPipe
from ..components.vector_table import refresh_table
from ..parallel_corpus import read_pairs
from ..splitting import word_spans_of
from ..text_corpus import read_whole_texts
from .pipelines import check_scorable


class Recipe:
    settings_class: ClassVar[type]
    automatic_device = "auto"
    is_shared = True
    """Whether several processes can share the work. If not, the first does it all."""

    def __init__(
        self, nlp: Language, pipe: Any, settings: dict[str, Any], seed: int, device: str
    ) -> None:
        self.nlp, self.pipe, self.settings, self.seed = nlp, pipe, settings, seed
        self.device = self.automatic_device if device == "auto" else device
        self.place = choose_device(self.device)
        self.scores: dict[str, Any] = {}

    def with_targets(
        self, files: list[Path], dev: Path | None, targets: list[Path], dev_target: Path | None
    ) -> tuple[Any, Any]:
        """The arguments of `build`."""
        if targets or dev_target:
            raise InputError(
                "--target and --dev-target are for a translator, cove and xlm; leave them out."
            )
        return files, dev

    def build(self, files: list[Path], dev: Path | None) -> list[Any]:
        """Read the corpora, and start the model. Returns the corpora, or digests of them."""
        self.pipe.cfg["device"] = self.device  # For this run only; the saved config keeps "auto".
        self.records = self.read(files)
        self.dev_records: Any = self.read_dev(dev) if dev else None
        self.pipe.shim.task = ranks.from_first(self._built)
        if dev and self.dev_records is not None:
            check_scorable(self.pipe, self.dev_records, dev)
        return [getattr(corpus, "digest", corpus) for corpus in (self.records, self.dev_records)]

    def course(self) -> list[Any]:
        """What else decides the steps of a run, and so the meaning of its checkpoints."""
        return [self.place.type]

    def _built(self) -> Any:
        self.pipe.build(self.records, self.nlp)
        self.pipe.task.model.cpu()  # Each rank moves it to its own device.
        return self.pipe.task

    def read(self, files: list[Any]) -> Any:
        return self.pipe.read(self.nlp, *files)

    def read_dev(self, path: Path) -> Any:
        return self.read([path])

    def train(self, checkpoints: Path) -> None:
        raise NotImplementedError

    def score_dev(self) -> Any:
        return self.pipe.task.evaluate(self.dev_records)

    def report_dev(self, opening: str) -> None:
        if self.dev_records and not ranks.rank():
            self.scores = scores = self.score_dev()
            self.nlp.meta["performance"] = self.pipe.spacy_scores(scores)
            say(f"{opening} {scores['score']:.2f}.")

    def note(self, settings: Any) -> None:
        """The training settings as they were filled in. A zero suits the corpus."""
        self.settings = {name: value for name, value in asdict(settings).items() if value}

    def describe(self, files: list[Path], dev_files: list[Path | None]) -> None:
        """For the model's card. No path of this machine is saved."""
        names = [[public_name(str(f)) for f in some if f] for some in (files, dev_files)]
        words = self.pipe.task.count_words(self.records)
        data = {"train": ", ".join(names[0]), "words": words, "dev": ", ".join(names[1]) or "none"}
        given = self.pipe.shim.cfg
        public = {name: public_name(given[name]) for name in given.keys() & {"encoder", "vectors"}}
        for name in self.nlp.pipe_names:
            self.nlp.get_pipe_config(name)["model"]["settings"].update(public)
        settings = {**given, **public, **self.settings, "seed": self.seed}
        facts = {"data": data, "settings": settings, "language": self.nlp.lang}
        self.pipe.task.record_training(**facts, scores=self.scores)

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

    def announce(self, details: str = "") -> None:
        words, place = self.pipe.task.count_words(self.records), self.place
        shared = f", in {ranks.size()} processes" if ranks.size() > 1 else ""
        say(f"Training on {words:,} words, on the {place.type} device{shared}.{details}")


class NetworkRecipe(Recipe):
    settings_class = TrainingSettings

    def train(self, checkpoints: Path) -> None:
        classes = self.pipe.labels if isinstance(self.pipe, TextcatPipe) else ()
        listed = shorten(", ".join(classes), 200, placeholder=" ...")
        self.announce(f" The {len(classes)} classes: {listed}" if classes else "")
        if not self.dev_records:
            say("With no --dev there are no scores or calibration, and the last weights are kept.")
        settings = TrainingSettings.for_corpus(
            self.pipe.task, self.records, self.settings, self.place
        )
        self.run_trainer(settings, self.dev_records, checkpoints)
        self.report_dev("Kept the checkpoint whose dev score is")


class VectorRecipe(Recipe):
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

    settings_class, is_shared = object, False

    def train(self, checkpoints: Path) -> None:
        sizes = ", ".join(f"{size:,}" for size in self.pipe.task.model.config.ngram_sizes)
        say(f"Counted {self.records.words:,} words. The n-grams of each order: {sizes}.")
        self.report_dev("The dev perplexity is")


class SoulRecipe(Recipe):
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


class ParallelRecipe(Recipe):
    """Each corpus may have a second file, of its translations."""

    def with_targets(
        self, files: list[Path], dev: Path | None, targets: list[Path], dev_target: Path | None
    ) -> tuple[Any, Any]:
        if targets and len(targets) != len(files):
            counts = f"{len(files)} corpora and {len(targets)} targets"
            raise InputError(f"There are {counts}; give one --target for each corpus.")
        if dev_target and not dev:
            raise InputError("--dev-target has no source; give that as --dev.")
        if dev and targets and not dev_target and format_suffix(dev) == format_suffix(files[0]):
            raise InputError(f"{dev} has no translations; give them as --dev-target.")
        self._dev_target = dev_target
        return list(zip_longest(files, targets)), dev

    def read(self, files: list[Any]) -> Any:
        return [record for sides in files for record in self.read_sides(*sides)]

    def read_sides(self, path: Path, target: Path | None) -> Any:
        return read_pairs(self.nlp, path, target) if target else self.pipe.read(self.nlp, path)

    def read_dev(self, path: Path) -> Any:
        return self.read_sides(path, self._dev_target)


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
        settings = TranslatorSettings.for_task(TranslationTask, self.settings)
        self.note(settings)
        with ProgressReport() as report:
            options = {"device": self.place, "seed": self.seed, "report": report}
            is_mean = train_translator(
                task, self.records, self.dev_records, settings, checkpoints, **options
            )
        kept = "mean of the last checkpoints" if is_mean else "checkpoint"
        self.report_dev(f"Kept the {kept}, whose dev BLEU is")


class SubwordRecipe(Recipe):
    """The vocabulary is whole once it is built."""

    settings_class, is_shared = object, False

    def build(self, files: list[Path], dev: Path | None) -> list[Any]:
        self.dev_records = list(read_whole_texts(self.nlp, [dev])) if dev else None
        if dev and not self.dev_records:
            raise InputError(f"{dev} has no words; give a file of text.")
        self.pipe.build(read_whole_texts(self.nlp, files))
        return []

    def describe(self, files: list[Path], dev_files: list[Path | None]) -> None:
        """A tokenizer has no card."""

    def train(self, checkpoints: Path) -> None:
        say(f"The vocabulary has {len(self.pipe.subwords.vocabulary):,} pieces.")
        if self.dev_records:
            score = score_subwords(self.pipe.subwords, self.dev_records)["score"]
            self.nlp.meta["performance"] = {"pieces_per_word": score}
            say(f"The dev text has {score:.2f} pieces a word.")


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


def say(message: str) -> None:
    if not ranks.rank():
        print(message, file=sys.stderr)
