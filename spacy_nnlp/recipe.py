"""The optimizers, batches and calibration of `nnlp train`, for `spacy train`."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry
from thinc.api import Optimizer, warmup_linear

if TYPE_CHECKING:
    from hf_models.training.schedule import TrainingSettings


@registry.optimizers("nnlp.AdamW.v1")
def optimizer(
    steps: int,
    learning_rate: float | None = None,
    warmup: float | None = None,
    weight_decay: float | None = None,
) -> Optimizer:
    """AdamW whose rate warms up and then falls to zero at `steps`. None means our default."""
    chosen = _settings(learning_rate=learning_rate, warmup=warmup, weight_decay=weight_decay)
    return _make(Optimizer, _falling_rates(chosen, steps), chosen)


class Muon(Optimizer):
    """Our models step Muon at its settings. To spaCy's own, it is Adam."""

    torch_name = "muon"


@registry.optimizers("nnlp.Muon.v1")
def muon(
    steps: int,
    learning_rate: float | None = None,
    warmup: float | None = None,
    weight_decay: float | None = None,
) -> Optimizer:
    """The translator's optimizer, on the schedule of `nnlp.AdamW.v1`. None means our default."""
    from hf_models.training.translator import TranslatorSettings

    values = {"learning_rate": learning_rate, "warmup": warmup, "weight_decay": weight_decay}
    chosen = _settings(TranslatorSettings, **values)
    return _make(Muon, _falling_rates(chosen, steps), chosen)


def _falling_rates(chosen: "TrainingSettings", steps: int) -> Any:
    from hf_models.errors import InputError

    if steps < 1:
        raise InputError("The optimizer plans its rate over all steps; set training.max_steps.")
    return warmup_linear(chosen.learning_rate, round(chosen.warmup * steps), steps)


class AdaGrad(Optimizer):
    """Our models step torch's AdaGrad at its settings. To spaCy's own, it is Adam."""

    torch_name = "adagrad"


@registry.optimizers("nnlp.AdaGrad.v1")
def adagrad(
    learning_rate: float | None = None,
    weight_decay: float | None = None,
    epsilon: float | None = None,
) -> Optimizer:
    """AdaGrad at a constant rate. None means our default."""
    chosen = _settings(
        optimizer="adagrad", learning_rate=learning_rate, weight_decay=weight_decay, epsilon=epsilon
    )
    return _make(AdaGrad, chosen.learning_rate, chosen)


def _settings(owner: Any = None, **values: Any) -> "TrainingSettings":
    from hf_models.settings import check_settings
    from hf_models.training.schedule import TrainingSettings

    given = {name: value for name, value in values.items() if value is not None}
    owner = owner or TrainingSettings
    chosen: TrainingSettings = owner(**check_settings(given, owner)[0])
    return chosen


def _make(kind: type[Optimizer], rate: Any, chosen: "TrainingSettings") -> Optimizer:
    from hf_models.training.schedule import ADAM_BETAS, MAX_GRADIENT_NORM

    return kind(
        rate,
        L2=chosen.weight_decay,
        beta1=ADAM_BETAS[0],
        beta2=ADAM_BETAS[1],
        eps=chosen.epsilon,
        grad_clip=MAX_GRADIENT_NORM,
        use_averages=False,
    )


@registry.batchers("nnlp.Batcher.v1")
def batcher(batch_words: int = 0) -> Callable[[Iterable[Any]], Iterator[list[Any]]]:
    """Batches of about `batch_words` words. Zero suits the size to the corpus."""
    settings = _settings(batch_words=batch_words)

    def batches(examples: Iterable[Any]) -> Iterator[list[Any]]:
        listed = list(examples)
        words = max(sum(map(len, listed)), 1)
        return minibatch(listed, settings.schedule(words, len(listed) or 1).batch_size)

    return batches


@registry.callbacks("nnlp.Calibrate.v1")
def calibrate(corpus: Callable[[Language], Iterable[Example]]) -> Callable[[Language], Language]:
    """For `training.before_to_disk`: fits confidences and mixtures to `corpus`."""

    def fit(nlp: Language) -> Language:
        from .pipe import TaskPipe

        examples = list(corpus(nlp))
        for name, pipe in nlp.pipeline:
            if (
                isinstance(pipe, TaskPipe)
                and pipe.calibrates_on_dev
                and name not in nlp.config["training"]["frozen_components"]
            ):
                records = pipe.records_of(examples)
                if pipe.task.can_score(records):
                    pipe.task.calibrate(records)
        return nlp

    return fit


@registry.loggers("nnlp.ConsoleLogger.v1")
def console_logger(progress_bar: bool = False) -> Callable[..., Any]:
    """spaCy's own table, which multiplies every score by 100, with perplexity as it is."""

    def set_up(*arguments: Any) -> Any:
        log, finish = registry.get("loggers", "spacy.ConsoleLogger.v2")(progress_bar)(*arguments)

        def log_unscaled(info: dict[str, Any] | None) -> None:
            if info and (perplexity := info["other_scores"].get("perplexity")):
                scores = {**info["other_scores"], "perplexity": perplexity / 100}
                info = {**info, "other_scores": scores}
            log(info)

        return log_unscaled, finish

    return set_up
