"""A model's tables as the CPU kernel wants them, and the way back."""

from typing import Any

import numpy as np
import torch

from ...kernels.lanes import CACHE_LINE, LANES, aligned_zeros
from ...kernels.rows import GROUP, SLOTS
from ...kernels.word2vec import MOST_INPUTS, OBJECTIVES, Network, Workspace
from ...layers.packed import to_numpy

_MOST_BUSY_ROWS = 2048


def padded_table(rows: int, dim: int) -> np.ndarray:
    """Zeros. Each row starts a cache line, so that threads never share one between two rows."""
    return aligned_zeros((rows, _round_up(dim, CACHE_LINE // 4)))


def network_of(model: Any, threads: int = 1, with_paragraphs: bool = True) -> Network:
    """A copy of a `Word2VecModel`'s weights, for this many threads to train."""
    config, words, output = model.config, model.words, model.output
    row_starts = path_starts = np.zeros(0, np.int64)
    rows = paths = np.zeros(0, np.int32)
    busy, first_busy = _busy_rows(config, threads), 0
    if words.has_ngrams:
        row_starts, rows = to_numpy(words.row_starts), to_numpy(words.rows)
    if config.objective == "hierarchical":
        tree = output.index()
        nodes = tree.paths[tree.paths >= 0]
        path_starts = np.append(0, (tree.paths >= 0).sum(axis=1).cumsum())
        decisions = 2 * (to_numpy(output.parents) - config.vocab_size) + tree.ranks
        paths = decisions[nodes].astype(np.int32)
        first_busy = len(output.weight) - busy
    has_paragraphs = with_paragraphs and model.paragraphs is not None
    return Network(
        inputs=_padded_copy(words.weight),
        outputs=_padded_copy(output.weight, spare_rows=threads * busy),
        paragraphs=_padded_copy(model.paragraphs if has_paragraphs else words.weight[:0]),
        width=_round_up(config.dim, LANES),
        averages=config.averages,
        objective=OBJECTIVES.index(config.objective),
        words=config.vocab_size,
        threads=threads,
        first_busy=first_busy,
        offsets=to_numpy(output.offsets.float() if config.objective == "nce" else torch.zeros(0)),
        row_starts=row_starts,
        rows=rows,
        path_starts=path_starts,
        paths=paths,
    )


@torch.no_grad()
def write_back(network: Network, model: Any) -> None:
    weights = model.words.weight, model.output.weight, model.paragraphs
    for weight, table in zip(weights, network[:3], strict=True):
        if weight is not None:
            weight.copy_(torch.from_numpy(table[: len(weight), : weight.shape[1]]))
    model.component.zero_()


def workspace_for(network: Network, config: Any, thread: int = 0) -> Workspace:
    ring, busy = 1 << (2 * config.window).bit_length(), _busy_rows(config, network.threads)
    outputs = 1 + config.noise_words
    if config.objective == "hierarchical":
        outputs = int(np.diff(network.path_starts).max())
    elif config.objective == "softmax":
        outputs = config.vocab_size
    groups = -(-outputs // GROUP)
    losses = aligned_zeros((3, SLOTS))
    losses[1] = 1
    return Workspace(
        local=padded_table(2 * ring + 3, config.dim),
        ring=ring,
        sources=aligned_zeros((ring + 2,), np.int64),
        groups=aligned_zeros((groups, SLOTS), np.int64),
        signs=aligned_zeros((groups, SLOTS)),
        offsets=aligned_zeros((groups, SLOTS)),
        scores=aligned_zeros((groups, MOST_INPUTS, SLOTS)),
        losses=losses,
        first_copy=len(network.outputs) - (thread + 1) * busy,
        borrowed=padded_table(busy, config.dim),
        visits=aligned_zeros((busy + 1,), np.int64),
    )


def _busy_rows(config: Any, threads: int) -> int:
    return min(config.vocab_size - 1, _MOST_BUSY_ROWS) if threads > 1 else 0


def _padded_copy(weight: torch.Tensor, spare_rows: int = 0) -> np.ndarray:
    rows, dim = weight.shape
    table = padded_table(rows + spare_rows, dim)
    table[:rows, :dim] = to_numpy(weight.float())
    return table


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
