"""One training run: the Trainer's set-up, dev scores, and the choice of the best checkpoint."""

import math
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer import OPTIMIZER_NAME, SCHEDULER_NAME, TRAINER_STATE_NAME

from .. import ranks
from ..errors import InputError
from ..models.base import Task
from ..models.shards import keep_freed_memory
from .batches import Feed, Plan, RunBatches
from .checkpoints import (
    all_checkpoints,
    discard,
    last_checkpoint,
    new_checkpoint,
    restore,
    saved_weights,
    step_of,
)
from .optimizer import optimizing
from .progress import ProgressReport
from .schedule import MAX_GRADIENT_NORM, TrainingSettings

# Processes that prepare batches while a GPU works. Elsewhere each would need a copy of the model.
WORKERS = {"cuda": 2} if sys.platform == "linux" else {}


class _Objective(nn.Module):
    """The task's own loss as a module's `forward`, which is what DDP wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model, self._task = task.model, task
        # `RowAdamW` takes this table's sparse gradient, and shares it among the ranks itself.
        is_sparse = getattr(getattr(task.model, "output", None), "sparse", False)
        self._ddp_params_and_buffers_to_ignore = ["model.output.weight"] * is_sparse

    def forward(self, inputs: Any) -> Tensor:
        return self._task.summed_loss(inputs)


class _TaskTrainer(Trainer):
    """Its one epoch is the whole run. It scores by the prediction path that users will get."""

    task: Task
    batches: RunBatches
    kept_checkpoints: int

    def get_train_dataloader(self) -> DataLoader[Any]:
        return self.get_resumed_dataloader(None, 0)

    def get_resumed_dataloader(self, _: Any, done: int) -> DataLoader[Any]:
        batches: Any = self.batches
        return DataLoader(
            batches,
            batch_size=None,
            sampler=range(done, len(batches)),
            num_workers=WORKERS.get(self.args.device.type, 0),
            pin_memory=self.args.device.type == "cuda",
        )

    def compute_loss(self, model: Any, batch: Any, *_: Any, **__: Any) -> Tensor:  # type: ignore[override]
        """DDP takes the ranks' mean, which makes this the mean over the whole batch."""
        self.batches.reseed(self.state.global_step, stream=1)
        items = max(int(ranks.summed(torch.tensor(batch["items"]))), 1)
        loss: Tensor = model(batch["inputs"]) * (bool(batch["items"]) * ranks.size() / items)
        return loss

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        found = ranks.from_first(lambda: self.task.evaluate(self.eval_dataset))
        scores = {f"eval_{name}": value for name, value in found.items()}
        self.log(scores)
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, scores
        )
        return scores

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        if ranks.rank():
            return
        checkpoints, state = Path(str(self.args.output_dir)), self.state
        stateful: Any = {OPTIMIZER_NAME: self.optimizer, SCHEDULER_NAME: self.lr_scheduler}
        with new_checkpoint(self.task.model, checkpoints, state.global_step) as folder:
            for name, part in stateful.items():
                with (folder / name).open("wb") as file:
                    torch.save(part.state_dict(), file)
            state.save_to_json(str(folder / TRAINER_STATE_NAME))
        for old in all_checkpoints(checkpoints)[: -self.kept_checkpoints]:
            if step_of(old) != state.best_global_step:
                discard(old)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        restore(self.task.model, saved_weights(Path(resume_from_checkpoint)))


class _Reporter(TrainerCallback):
    def __init__(self, report: ProgressReport, plan: Plan) -> None:
        self._report, self._plan, self._loss = report, plan, math.nan

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._report.advance(state.global_step, state.max_steps)
        control.should_log |= state.global_step == state.max_steps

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
                "epoch": f"{state.global_step / self._plan.batches_in_epoch:.1f}",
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
    plan = Plan(max(round(len(features) / schedule.batch_size), 1), schedule.steps)
    run_trainer(task, Feed(features, plan), dev_records, settings, checkpoints, **options)
    if dev_records is not None and not ranks.rank():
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
    kept_checkpoints: int = 1,
) -> None:
    """Train `task.model`, going on from the last checkpoint in `checkpoints` if there is one.

    On the first rank it ends with the weights that scored best on `dev_records`, or else the last.
    """
    interval = math.ceil(feed.plan.steps / settings.evaluations)
    has_dev = dev_records is not None
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        use_cpu=device.type == "cpu",
        seed=seed,
        max_steps=feed.plan.steps,
        lr_scheduler_type="linear" if settings.rate_falls else "constant_with_warmup",
        warmup_steps=settings.warmup,
        max_grad_norm=MAX_GRADIENT_NORM,
        eval_strategy="steps" if has_dev else "no",
        eval_steps=interval,
        save_steps=interval,
        logging_steps=interval,
        logging_nan_inf_filter=False,  # It would wait for a GPU at each step.
        metric_for_best_model="score" if has_dev else None,
        greater_is_better=not task.lower_is_better,
        ddp_broadcast_buffers=False,
        disable_tqdm=True,
        report_to="none",
    )
    # Several GPUs in one process would mean DataParallel, which only slows a model this small.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    # Each task rounds where it is safe, whatever the launcher says.
    arguments.mixed_precision = "no"
    task.model.to(device)
    keep_freed_memory()
    rates = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    with optimizing(settings.optimizer, task.model, eps=settings.epsilon, **rates) as optimizer:
        trainer = _TaskTrainer(
            _Objective(task),
            arguments,
            eval_dataset=dev_records,
            optimizers=(optimizer, None),
            callbacks=[_Reporter(report, feed.plan)],
        )
        trainer.task, trainer.batches = task, RunBatches(task, feed, seed)
        trainer.kept_checkpoints = kept_checkpoints
        trainer.remove_callback(PrinterCallback)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "`broadcast_buffers`")  # accelerate has no other way.
            trainer.train(resume_from_checkpoint=_agreed_checkpoint(checkpoints))
    if (best := trainer.state.best_global_step) and not ranks.rank():
        restore(task.model, saved_weights(checkpoints / f"checkpoint-{best}"))
    task.model.eval()


def _agreed_checkpoint(checkpoints: Path) -> str | None:
    last = last_checkpoint(checkpoints)
    first, *others = ranks.gathered(last and last.name)
    if first and any(name != first for name in others):
        raise InputError(
            f"Not every machine has {checkpoints / first}; copy it to each, "
            "or put --output on a disk that they share."
        )
    return str(last) if first else None
