"""What every recipe does."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from spacy.language import Language

from hf_models import ranks
from hf_models.devices import choose_device
from hf_models.errors import InputError
from hf_models.models.cards import public_name

from ..scorable import check_scorable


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
        self.dev_path: Any = dev
        if targets or dev_target:
            raise InputError(
                "--target and --dev-target are for a translator, cove and xlm; leave them out."
            )
        return files, dev

    def build(self, files: list[Path], dev: Any) -> list[Any]:
        """Read the corpora, and start the model. Returns the corpora, or digests of them."""
        from transformers import set_seed

        set_seed(self.seed)
        self.pipe.cfg["device"] = self.device  # For this run only; the saved config keeps "auto".
        self.records = self.read(files)
        self.dev_records: Any = dev and self.read_dev(dev)
        if not ranks.rank():
            self.pipe.build(self.records, self.nlp)
        if ranks.size() > 1:
            self.pipe.shim.task = ranks.from_first(self._task_to_send)
        if dev:
            check_scorable(self.pipe, self.dev_records, self.dev_path)
        return [getattr(corpus, "digest", corpus) for corpus in (self.records, self.dev_records)]

    def course(self) -> list[Any]:
        """What else decides the steps of a run, and so the meaning of its checkpoints."""
        return [self.place.type]

    def _task_to_send(self) -> Any:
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

    def announce(self, details: str = "") -> None:
        words = self.pipe.task.count_words(self.records)
        shared = f", in {ranks.size()} processes" if ranks.size() > 1 else ""
        say(f"Training on {words:,} words, on the {self.place.type} device{shared}.{details}")


def say(message: str) -> None:
    if not ranks.rank():
        print(message, file=sys.stderr)
