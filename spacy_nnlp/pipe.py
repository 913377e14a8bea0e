"""The one base of every trainable component."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from hf_models.devices import choose_device
from hf_models.folders import component_folder
from hf_models.layers.packed import set_precision
from hf_models.models.base import Task

from .corpus import read_records
from .shim import TaskShim
from .splitting import splitting_rules


class TaskPipe(TrainablePipe):
    """A subclass says how a Doc becomes records, and how predictions become annotations.

    On disk the component is an ordinary `save_pretrained` folder.
    """

    factory_name: ClassVar[str]
    calibrates_on_dev = True
    takes_precision = False
    """Whether its `precision` setting is that of the network's layers."""

    @property
    def takes_target(self) -> bool:
        """Whether its corpora may have a second file of translations."""
        return False

    def __init__(self, vocab: Vocab, model: Model[Any, Any], name: str, **cfg: Any) -> None:
        super().__init__(vocab, model, name, **cfg)
        self.shim.prepare = self.prepare

    @property
    def shim(self) -> TaskShim:
        return cast(TaskShim, self.model.shims[0])

    @property
    def task(self) -> Any:
        """The transformers model and tokenizer, as `task.model` and `task.tokenizer`."""
        return self.shim.task

    @staticmethod
    def records(doc: Doc) -> list[Any]:
        """The labelled records in a gold Doc."""
        raise NotImplementedError

    def read(self, nlp: Language, *paths: Path) -> Any:
        """The records in corpus files, which may be `.spacy` files."""
        return read_records(self.shim.task_class, self.records, nlp, paths)

    def prepare(self, task: Task) -> None:
        """Set up a task that was just built or loaded."""
        task.model.to(choose_device(self.cfg["device"]))
        if self.takes_precision:
            usual = getattr(task.model.config, "precision", "auto")
            set_precision(task.model, self.cfg["precision"] or usual)

    def from_pretrained(self, name_or_path: str | Path, **options: Any) -> Self:
        """Take the model in a `save_pretrained` folder, a pipeline's folder or a Hub repository."""
        self.shim.load(component_folder(name_or_path, self.factory_name), **options)
        return self

    def build(self, records: Any, nlp: Language | None) -> None:
        """Start an untrained model, which remembers how `nlp` splits text."""
        rules = {"splitting_rules": splitting_rules(nlp.tokenizer)} if nlp else {}
        self.shim.task = self.shim.task_class.build(records, **rules, **self.shim.cfg)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, f"{self.name}.initialize")
        self.build(self.records_of(get_examples()), nlp)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold tokens. Dropout is a setting of the model, so `drop` is unused."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{self.name}.update")
        if records := self.records_of(examples):
            loss, backprop = self.model.begin_update(records)
            backprop(1.0)
            losses[self.name] += loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def records_of(self, examples: Iterable[Example]) -> list[Any]:
        return [record for example in examples for record in self.records(example.reference)]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        if "model" not in exclude:
            self.shim.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        # An empty folder is a component that was saved before it had a model.
        if "model" not in exclude and any(Path(path).iterdir()):
            self.shim.load(path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return b"" if "model" in exclude else self.shim.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if bytes_data and "model" not in exclude:
            self.shim.from_bytes(bytes_data)
        return self
