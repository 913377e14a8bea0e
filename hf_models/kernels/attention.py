"""Multi-head attention and its gradients, over sequences that lie end to end.

Sentences are short, so a library's matrix products would spend their time starting up.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import float32

from . import lanes
from .activations import exp
from .compilation import kernel

SPAN = 32
"""A head's width must be a multiple of this."""

_SPAN_FLOATS = ir.VectorType(ir.FloatType(), SPAN)
# Smaller weights would turn gradients into denormal numbers, which are slow.
_LOWEST = float32(-40)


class Layout(NamedTuple):
    query_bounds: np.ndarray
    key_bounds: np.ndarray
    heads: int
    is_causal: bool


@intrinsic
def _dot(typing_context: Any, left: Any, i: Any, right: Any, j: Any, column: Any) -> Any:
    """Of left[i] and right[j], in SPAN columns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, i, right, j, column = lanes.unpack(context, builder, signature, args)
        sums, size = (
            builder.fmul(*(a.load(r, column, lanes=SPAN) for a, r in ((left, i), (right, j)))),
            SPAN,
        )
        while size := size // 2:
            halves = (lanes.shuffle(builder, range(at, at + size), sums) for at in (0, size))
            sums = builder.fadd(*halves)
        return builder.extract_element(sums, lanes.INT32(0))

    return types.float32(left, types.intp, right, types.intp, types.intp), generate


@intrinsic
def _mix(
    typing_context: Any, out: Any, row: Any, weights: Any, walk: Any, rows: Any, column: Any
) -> Any:
    """In SPAN columns, out[row] = the sum of weights[first + n * step] * rows[start + n].

    walk: first, step, start, and the number of terms.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, row, weights, walk, rows, column = lanes.unpack(context, builder, signature, args)
        first, step, start, count = cgutils.unpack_tuple(builder, walk)
        total = cgutils.alloca_once_value(builder, _SPAN_FLOATS(None))
        with cgutils.for_range(builder, count) as loop:
            weight = weights.item(builder.add(first, builder.mul(loop.index, step)))
            values = rows.load(builder.add(start, loop.index), column, lanes=SPAN)
            factor = lanes.spread(builder, weight, SPAN)
            builder.store(lanes.multiply_add(builder, builder.load(total), factor, values), total)
        out.store(builder.load(total), row, column)

    walk = types.UniTuple(types.intp, 4)
    return types.void(out, types.intp, weights, walk, rows, types.intp), generate


@kernel
def attend(
    queries: np.ndarray, keys: np.ndarray, values: np.ndarray, layout: Layout
) -> tuple[np.ndarray, np.ndarray]:
    """[tokens, width], and the weights: [queries, keys] for each sequence and head in turn."""
    query_bounds, key_bounds, heads, is_causal = layout
    width, out, at = queries.shape[1] // heads, np.empty_like(queries), 0
    scale = float32(width**-0.5)
    weights = np.zeros(heads * (np.diff(query_bounds) * np.diff(key_bounds)).sum(), float32)
    for sequence in range(len(query_bounds) - 1):
        query, key = query_bounds[sequence], key_bounds[sequence]
        rows, columns = query_bounds[sequence + 1] - query, key_bounds[sequence + 1] - key
        for head in range(0, heads * width, width):
            block = weights[at : at + rows * columns]
            at += len(block)
            for i in range(rows):
                first, seen = np.uint64(i * columns), np.uint64(i + 1 if is_causal else columns)
                best = float32(-np.inf)
                for j in range(seen):
                    score = float32(0)
                    for column in range(head, head + width, SPAN):
                        score += _dot(queries, query + i, keys, key + np.int64(j), column)
                    block[first + j], best = score, max(best, score)
                for j in range(seen):
                    block[first + j] -= best
            for n in range(len(block)):
                block[n] = exp(max(block[n] * scale, _LOWEST))
            for i in range(rows):
                first, seen = np.uint64(i * columns), np.uint64(i + 1 if is_causal else columns)
                total = float32(0)
                for j in range(seen):
                    total += block[first + j]
                for j in range(np.uint64(columns)):
                    block[first + j] *= float32(j < seen) / total
                for column in range(head, head + width, SPAN):
                    _mix(
                        out, query + i, block, (i * columns, 1, key, np.int64(seen)), values, column
                    )
    return out, weights


@kernel
def attention_gradients(
    inputs: tuple[np.ndarray, np.ndarray, np.ndarray],
    layout: Layout,
    weights: np.ndarray,
    d_out: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the queries, the keys and the values."""
    queries, keys, values = inputs
    query_bounds, key_bounds, heads, is_causal = layout
    d_queries, d_keys, d_values = np.empty_like(queries), np.empty_like(keys), np.empty_like(keys)
    width, at = queries.shape[1] // heads, 0
    scale = float32(width**-0.5)
    d_scores = np.empty((np.diff(query_bounds) * np.diff(key_bounds)).max(), float32)
    for sequence in range(len(query_bounds) - 1):
        query, key = query_bounds[sequence], key_bounds[sequence]
        rows, columns = query_bounds[sequence + 1] - query, key_bounds[sequence + 1] - key
        for head in range(0, heads * width, width):
            block = weights[at : at + rows * columns]
            at += len(block)
            for i in range(rows):
                first, seen = np.uint64(i * columns), np.uint64(i + 1 if is_causal else columns)
                mean = float32(0)
                for j in range(seen):
                    d_weight = float32(0)
                    for column in range(head, head + width, SPAN):
                        d_weight += _dot(d_out, query + i, values, key + np.int64(j), column)
                    d_scores[first + j] = d_weight
                    mean += d_weight * block[first + j]
                for j in range(seen):
                    d_scores[first + j] = (d_scores[first + j] - mean) * block[first + j] * scale
                walk = i * columns, 1, key, np.int64(seen)
                for column in range(head, head + width, SPAN):
                    _mix(d_queries, query + i, d_scores, walk, keys, column)
            for k in range(columns):
                top = k if is_causal else 0
                walk = top * columns + k, columns, query + top, rows - top
                for column in range(head, head + width, SPAN):
                    _mix(d_keys, key + k, d_scores, walk, queries, column)
                    _mix(d_values, key + k, block, walk, d_out, column)
    return d_queries, d_keys, d_values
