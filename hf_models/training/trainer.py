"""One training run: the Trainer's set-up, dev scores, and the choice of the best checkpoint."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from ..errors import InputError
from ..models.base import Task
from ..models.shards import keep_freed_memory
from .checkpoints import last_checkpoint
from .optimizer import optimizing
from .progress import ProgressReport
from .schedule import MAX_GRADIENT_NORM, TrainingSettings


class Feed(NamedTuple):
    """What the Trainer learns from."""

    features: Any
    collator: Any
    steps: int
    arguments: dict[str, Any]
    """Its `TrainingArguments` that concern batches and checkpoints."""
    epochs_in_pass: float = 1
    """How many times the features hold the corpus."""


class _TaskTrainer(Trainer):
    """Scores records by the task's own prediction path, which is what users will get."""

    task: Task

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        # A model that is wrapped, for several processes or for mixed precision, must be called.
        is_bare = model is self.task.model and self.accelerator.mixed_precision == "no"
        loss = self.task.mean_loss(inputs) if is_bare else None
        return super().compute_loss(model, inputs, *args, **kwargs) if loss is None else loss

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        records: Any = self.eval_dataset
        scores = {f"eval_{name}": value for name, value in self.task.evaluate(records).items()}
        self.log(scores)
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, scores
        )
        return scores


class _Reporter(TrainerCallback):
    def __init__(self, report: ProgressReport, epochs_in_pass: float) -> None:
        self._report, self._epochs_in_pass, self._loss = report, epochs_in_pass, math.nan

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._report.advance(state.global_step, state.max_steps)

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        logs = kwargs["logs"]
        self._loss = logs.get("loss", self._loss)
        if "loss" in logs and any(p.isnan().any() for p in kwargs["model"].parameters()):
            raise InputError("Training diverged, and weights are not numbers; lower learning_rate.")
        scores = {n.removeprefix("eval_"): logs[n] for n in logs if n.startswith("eval_")}
        scores.pop("logprob", None)
        if scores or ("loss" in logs and args.eval_strategy == "no"):
            place = {
                "step": f"{state.global_step}/{state.max_steps}",
                "epoch": f"{state.epoch * self._epochs_in_pass:.1f}",
            }
            self._report.add_row(place, self._loss, scores)


def train(
    task: Task,
    records: Any,
    dev_records: Any,
    settings: TrainingSettings,
    checkpoints: Path,
    **options: Any,
) -> None:
    """Train `task.model` as `run_trainer` does, on batches of records, and calibrate it."""
    features = task.training_set(records)
    schedule = settings.schedule(task.count_words(records), len(features))
    batching = {"per_device_train_batch_size": schedule.batch_size}
    feed = Feed(features, task.collator, schedule.steps, batching)
    run_trainer(task, feed, dev_records, settings, checkpoints, **options)
    if dev_records is not None:
        task.calibrate(dev_records)


def run_trainer(
    task: Task,
    feed: Feed,
    dev_records: Any,
    settings: TrainingSettings,
    checkpoints: Path,
    *,
    device: torch.device,
    seed: int,
    report: ProgressReport,
) -> None:
    """Train `task.model`, going on from the last checkpoint in `checkpoints` if there is one.

    The model ends with the weights that scored best on `dev_records`, or else the last ones.
    """
    interval = math.ceil(feed.steps / settings.evaluations)
    has_dev = dev_records is not None
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        use_cpu=device.type == "cpu",
        seed=seed,
        max_steps=feed.steps,
        lr_scheduler_type="linear" if settings.rate_falls else "constant_with_warmup",
        warmup_steps=settings.warmup,
        max_grad_norm=MAX_GRADIENT_NORM,
        eval_strategy="steps" if has_dev else "no",
        eval_steps=interval,
        save_steps=interval,
        logging_steps=interval,
        load_best_model_at_end=has_dev,
        metric_for_best_model="score" if has_dev else None,
        greater_is_better=not task.lower_is_better,
        remove_unused_columns=False,
        dataloader_pin_memory=device.type == "cuda",
        disable_tqdm=True,
        report_to="none",
        **{"save_total_limit": 2, **feed.arguments},
    )
    # Several GPUs would mean DataParallel, which only slows a model this small.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    task.model.to(device)
    keep_freed_memory()
    rates = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    with optimizing(settings.optimizer, task.model, eps=settings.epsilon, **rates) as optimizer:
        trainer = _TaskTrainer(
            task.model,
            arguments,
            data_collator=feed.collator,
            train_dataset=feed.features,
            eval_dataset=dev_records,
            optimizers=(optimizer, None),
            callbacks=[_Reporter(report, feed.epochs_in_pass)],
        )
        trainer.task = task
        trainer.remove_callback(PrinterCallback)
        last = last_checkpoint(checkpoints)
        trainer.train(resume_from_checkpoint=str(last) if last else None)
    task.model.eval()
