"""Time SOUL's tree beside a flat and an adaptive softmax, each on the same network.

python benchmarks/soul.py CORPUS

All three look their embeddings up in the same table, which the same optimizer steps row by row.
"""

import copy
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
import typer
from torch import Tensor, nn

from hf_models import SoulTask
from hf_models.layers.tree_softmax import TreeSoftmax
from hf_models.models.language.features import stream_of
from hf_models.training.optimizer import optimizing

CUT_OFFS = [[1000, 4000, 16_000, 64_000], [2000, 10_000, 50_000], [500, 2000, 8000, 32_000, 96_000]]
FEATURES_IN_BATCH, ROUNDS = 128, 5
_FLAT_ROWS = 256


class PeerOutput(TreeSoftmax):
    """It keeps the table for the embeddings, and scores with torch's own layers."""

    def __init__(self, tree: TreeSoftmax, cut_offs: list[int]) -> None:
        size = tree.weight.shape[1]
        super().__init__(tree.words, size)
        self.weight.data.normal_(std=0.1)
        self.flat = None if cut_offs else nn.Linear(size, tree.words)
        usable = [cut for cut in cut_offs if cut < tree.words - 1]
        self.adaptive = (
            nn.AdaptiveLogSoftmaxWithLoss(size, tree.words, usable, 2) if usable else None
        )

    def forward(self, hidden: Tensor, labels: Tensor) -> Tensor:
        if self.adaptive:
            losses: Tensor = -self.adaptive(hidden[:, 0], labels).output
            return losses[:, None]
        assert self.flat
        parts = zip(hidden[:, 0].split(_FLAT_ROWS), labels.split(_FLAT_ROWS), strict=True)
        loss = nn.functional.cross_entropy
        return torch.cat([loss(self.flat(h), y, reduction="none") for h, y in parts])[:, None]


def per_second(run: Callable[[], int], least_seconds: float = 1.5) -> float:
    start, words = time.perf_counter(), 0
    while time.perf_counter() - start < least_seconds:
        words += run()
    return words / (time.perf_counter() - start)


def compare(corpus: Path) -> None:
    text = SoulTask.read(corpus, splitting_rules={})
    task = SoulTask.build(text, mix_order=0, shortlist_epochs=0.03)
    features, ids = task.training_set(text), stream_of(text, task.tokenizer).ids
    print(f"{task.model.config.vocab_size:,} words; {torch.get_num_threads()} threads")
    models = {"SOUL": task.model}
    for cut_offs in [*CUT_OFFS, []]:
        models[f"adaptive {cut_offs}" if cut_offs else "flat"] = peer = copy.deepcopy(task.model)
        peer.output = PeerOutput(task.model.output, cut_offs)
        peer.events_until_clustering.zero_()

    def train(model: Any, optimizer: Any) -> int:
        batch = task.collator(random.choices(features, k=FEATURES_IN_BATCH))
        model.train()(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return int((batch["labels"] >= 0).sum())

    @torch.inference_mode()
    def score(model: Any, size: int) -> int:
        start = random.randrange(len(ids) - size)
        stream = torch.from_numpy(ids[start : start + size])
        return len(model.eval().log_probs(stream, (stream[1:] != 1).nonzero()[:, 0]))

    with ExitStack() as stack:
        optimizers = {
            n: stack.enter_context(optimizing("adamw", m, lr=0.002)) for n, m in models.items()
        }
        while task.model.events_until_clustering:  # The tree that is timed is a learnt one.
            train(task.model, optimizers["SOUL"])
        rounds = [
            [
                (
                    per_second(lambda: train(model, optimizers[name])),  # noqa: B023
                    per_second(lambda: score(model, 2048 if name == "flat" else 16_384), 1),  # noqa: B023
                )
                for name, model in models.items()
            ]
            for _ in range(ROUNDS)
        ]
    speeds = [
        list(map(statistics.median, zip(*one, strict=True))) for one in zip(*rounds, strict=True)
    ]
    print(f"{'Words/s, and SOUL over it':<46}{'training':>10}{'scoring':>18}")
    for name, both in zip(models, speeds, strict=True):
        cells = (
            f"{own:>10,.0f}{ours / own:>7.1f}x" for own, ours in zip(both, speeds[0], strict=True)
        )
        print(f"{name:<46}", *cells, sep="")


if __name__ == "__main__":
    typer.run(compare)
