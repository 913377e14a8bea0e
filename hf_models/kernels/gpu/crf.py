"""Forward-backward and Viterbi for a linear chain: a program for each sequence and direction.

scores: [tokens, states]. transitions: [states + 1, states + 1], whose last is a sequence's edge.
starts, lengths: [sequences], int64, and no sequence is empty.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def _sweep(
    scores: tl.tensor,
    moves: tl.tensor,
    edges: tl.tensor,
    starts: tl.tensor,
    lengths: tl.tensor,
    out: tl.tensor,
    tokens: int,
    states: int,
    block: tl.constexpr,
    takes_best: tl.constexpr,
) -> None:
    backwards = tl.program_id(1).to(tl.int64)
    moves += backwards * states * states
    edges += backwards * states
    out += backwards * tokens * states
    length = tl.load(lengths + tl.program_id(0))
    here = (tl.load(starts + tl.program_id(0)) + backwards * (length - 1)) * states
    stride, lanes = (1 - 2 * backwards) * states, tl.arange(0, block)
    for first in range(0, states, block):
        js = first + lanes
        tl.store(out + here + js, tl.load(edges + js, js < states), js < states)
    for _ in range(1, length):
        tl.debug_barrier()  # Each thread now reads what the others have stored.
        peaks = tl.full([block], float("-inf"), tl.float32)
        for first in range(0, states, block):
            peaks = tl.maximum(peaks, _reached(out + here, scores + here, first + lanes, states))
        peak = tl.max(peaks, 0)
        for first in range(0, states, block):
            js = first + lanes
            total = tl.full([block], float("-inf") if takes_best else 0.0, tl.float32)
            for first_row in range(0, states, block):
                rows = first_row + lanes
                before = _reached(out + here, scores + here, rows, states) - peak
                inside = (rows[:, None] < states) & (js[None, :] < states)
                tile = tl.load(moves + rows[:, None] * states + js[None, :], inside, 0.0)
                if takes_best:
                    total = tl.maximum(total, tl.max(before[:, None] + tile, 0))
                else:
                    total += tl.sum(tl.exp(before)[:, None] * tile, 0)
            if not takes_best:
                total = tl.log(tl.where(js < states, total, 1.0))
            tl.store(out + here + stride + js, total, js < states)
        here += stride


@triton.jit
def _reached(sums: tl.tensor, scores: tl.tensor, places: tl.tensor, states: int) -> tl.tensor:
    inside = places < states
    return tl.load(sums + places, inside, float("-inf")) + tl.load(scores + places, inside, 0.0)


@triton.jit
def _trace(
    sums: tl.tensor,
    scores: tl.tensor,
    into: tl.tensor,
    starts: tl.tensor,
    lengths: tl.tensor,
    path: tl.tensor,
    states: int,
    block: tl.constexpr,
) -> None:
    length = tl.load(lengths + tl.program_id(0))
    token = tl.load(starts + tl.program_id(0)) + length
    places, state = tl.arange(0, block), tl.zeros([], tl.int32) + states
    for _ in range(length):
        token -= 1
        reached = _reached(sums + token * states, scores + token * states, places, states)
        onward = tl.load(into + state * (states + 1) + places, places < states, 0.0)
        state = tl.minimum(tl.argmax(reached + onward, 0), states - 1)
        tl.store(path + token, state)


def _swept(scores: Tensor, moves: Tensor, edges: Tensor, *sequences: Tensor, best: bool) -> Tensor:
    (tokens, states), grid = scores.shape, (len(sequences[0]), len(moves))
    out = scores.new_empty(len(moves), tokens, states)
    arrays = scores.contiguous(), moves.contiguous(), edges.contiguous(), *sequences, out
    with torch.cuda.device_of(scores):
        _sweep[grid](*arrays, tokens, states, 32 if states <= 32 else 64, best)
    return out


def sum_paths(scores: Tensor, transitions: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
    """[2, tokens, states]: the log weight of all ways to reach a state, and of all ways on from it.

    Neither counts the token's own score. Each step takes off the peak of the step before.
    """
    weights = transitions[:-1, :-1].exp()
    edges = torch.stack([transitions[-1, :-1], transitions[:-1, -1]])
    return _swept(scores, torch.stack([weights, weights.T]), edges, starts, lengths, best=False)


def best_states(scores: Tensor, transitions: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
    """[tokens]: the states on each sequence's best path."""
    (tokens, states), scores = scores.shape, scores.contiguous()
    moves, edges = transitions[None, :-1, :-1], transitions[None, -1, :-1]
    sums = _swept(scores, moves, edges, starts, lengths, best=True)
    path, into = starts.new_empty(tokens), transitions.T.contiguous()
    block = max(triton.next_power_of_2(states), 32)
    with torch.cuda.device_of(scores):
        _trace[(len(starts),)](sums, scores, into, starts, lengths, path, states, block)
    return path
