"""The optimizer and batches of `nnlp train`, for `spacy train`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, cast

from spacy.util import minibatch, registry
from thinc.api import Optimizer, warmup_linear


@registry.optimizers("nnlp.AdamW.v1")
def optimizer(
    steps: int,
    learning_rate: float | None = None,
    warmup: float | None = None,
    weight_decay: float | None = None,
) -> Optimizer:
    """AdamW whose rate warms up and then falls to zero at `steps`. None means our default."""
    from hf_models.errors import InputError
    from hf_models.settings import check_settings
    from hf_models.training.schedule import ADAM_BETAS, MAX_GRADIENT_NORM, TrainingSettings

    if steps < 1:
        raise InputError("nnlp.AdamW.v1 plans its rate over all steps; set training.max_steps.")
    values = {"learning_rate": learning_rate, "warmup": warmup, "weight_decay": weight_decay}
    given = {name: value for name, value in values.items() if value is not None}
    chosen = TrainingSettings(**check_settings(given, TrainingSettings)[0])
    rates = warmup_linear(chosen.learning_rate, round(chosen.warmup * steps), steps)
    return Optimizer(
        cast(Any, rates),
        L2=chosen.weight_decay,
        beta1=ADAM_BETAS[0],
        beta2=ADAM_BETAS[1],
        grad_clip=MAX_GRADIENT_NORM,
        use_averages=False,
    )


@registry.batchers("nnlp.Batcher.v1")
def batcher(batch_words: int = 0) -> Callable[[Iterable[Any]], Iterator[list[Any]]]:
    """Batches of about `batch_words` words. Zero suits the size to the corpus."""
    from hf_models.training.schedule import TrainingSettings

    def batches(examples: Iterable[Any]) -> Iterator[list[Any]]:
        listed = list(examples)
        words = max(sum(map(len, listed)), 1)
        size = TrainingSettings(batch_words=batch_words).schedule(words).batch_words
        return minibatch(listed, max(round(size * len(listed) / words), 1))

    return batches
