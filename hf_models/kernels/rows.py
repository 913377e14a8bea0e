"""Vector code for scattered rows of float32 tables, as word2vec's updates need it.

Each function covers the first `width` columns, a multiple of LANES. A group is GROUP rows of the
output table: the most whose values and gradients fit in sixteen registers together.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .lanes import CACHE_LINE, FLOATS, INT32, LANES, multiply_add, shuffle, spread, unpack

GROUP = 6
SLOTS = 8
"""The length of an array that holds a value for each row of a group."""

_INDEX = types.intp


@contextmanager
def _columns(builder: Any, width: Any, stride: int = LANES) -> Iterator[Any]:
    start, step = cgutils.intp_t(0), cgutils.intp_t(stride)
    with cgutils.for_range_slice(builder, start, width, step) as (column, _):
        yield column


def _row_operation(adds: bool) -> Any:
    @intrinsic
    def operation(
        typing_context: Any, target: Any, i: Any, source: Any, j: Any, scale: Any, width: Any
    ) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            to, i, of, j, scale, width = unpack(context, builder, signature, args)
            factor = spread(builder, scale)
            with _columns(builder, width) as column:
                total = to.load(i, column) if adds else FLOATS([-0.0] * LANES)
                to.store(multiply_add(builder, total, factor, of.load(j, column)), i, column)

        return types.void(target, _INDEX, source, _INDEX, types.float32, _INDEX), generate

    return operation


set_row = _row_operation(adds=False)
"""target[i] = scale * source[j]"""
add_row = _row_operation(adds=True)
"""target[i] += scale * source[j]"""


@intrinsic
def prefetch_row(typing_context: Any, table: Any, row: Any) -> Any:
    """Start to fetch a row that is about to be written."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        table, row = unpack(context, builder, signature, args)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with _columns(builder, table.shape[1], CACHE_LINE // 4) as column:
            address = builder.bitcast(table.address(row, column), cgutils.voidptr_t)
            builder.call(prefetch, [address, INT32(1), INT32(3), INT32(1)])

    return types.void(table, _INDEX), generate


def _add_neighbours(builder: Any, first: Any, second: Any) -> Any:
    """Within each four lanes: the sums of `first`'s two pairs, then those of `second`'s."""
    even = [four + i for four in range(0, LANES, 4) for i in (0, 2, LANES, LANES + 2)]
    odd = [lane + 1 for lane in even]
    return builder.fadd(shuffle(builder, even, first, second), shuffle(builder, odd, first, second))


def _sum_each(builder: Any, vectors: list[Any]) -> Any:
    """A vector of SLOTS lanes, each the sum of one of the vectors."""
    vectors = vectors + vectors[-2:] * ((SLOTS - GROUP) // 2)
    while len(vectors) > 2:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [_add_neighbours(builder, *pair) for pair in pairs]
    total, *parts = (
        shuffle(builder, [four + half + i for half in (0, LANES) for i in range(4)], *vectors)
        for four in range(0, LANES, 4)
    )
    for part in parts:
        total = builder.fadd(total, part)
    return total


@intrinsic(prefer_literal=True)
def score_group(
    typing_context: Any,
    height: Any,
    inputs: Any,
    sources: Any,
    first: Any,
    outputs: Any,
    groups: Any,
    group: Any,
    scores: Any,
    width: Any,
) -> Any:
    """scores[group, i, k] = inputs[sources[i]] . outputs[groups[group, k]]

    i takes `height` values from `first` on. `height` is a compile-time constant.
    """
    if not isinstance(height, types.IntegerLiteral):
        return None
    count = height.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _, inputs, sources, first, outputs, groups, group, scores, width = unpack(
            context, builder, signature, args
        )
        places = [builder.add(first, cgutils.intp_t(i)) for i in range(count)]
        lefts = [sources.item(place) for place in places]
        rights = [groups.item(group, k) for k in range(GROUP)]
        totals = [[cgutils.alloca_once_value(builder, FLOATS(None)) for _ in rights] for _ in lefts]
        with _columns(builder, width) as column:
            values = [inputs.load(row, column) for row in lefts]
            for k, row in enumerate(rights):
                weights = outputs.load(row, column)
                for value, sums in zip(values, totals, strict=True):
                    total = multiply_add(builder, builder.load(sums[k]), value, weights)
                    builder.store(total, sums[k])
        for place, sums in zip(places, totals, strict=True):
            scores.store(_sum_each(builder, list(map(builder.load, sums))), group, place, 0)

    arguments = height, inputs, sources, _INDEX, outputs, groups, _INDEX, scores, _INDEX
    return types.void(*arguments), generate


@intrinsic(prefer_literal=True)
def update_group(
    typing_context: Any,
    learns_outputs: Any,
    inputs: Any,
    sources: Any,
    count: Any,
    outputs: Any,
    groups: Any,
    group: Any,
    steps: Any,
    width: Any,
) -> Any:
    """Add steps[group, i, k] times each of the two rows behind that score to the other one.

    i runs up to `count`. `learns_outputs` is a compile-time constant.
    """
    if not isinstance(learns_outputs, types.BooleanLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _, inputs, sources, count, outputs, groups, group, steps, width = unpack(
            context, builder, signature, args
        )
        rows = [groups.item(group, k) for k in range(GROUP)]
        with _columns(builder, width) as column:
            weights = [outputs.load(row, column) for row in rows]
            changes = [cgutils.alloca_once_value(builder, FLOATS(None)) for _ in rows]
            with cgutils.for_range(builder, count) as loop:
                source = sources.item(loop.index)
                moved = value = inputs.load(source, column)
                for k, change in enumerate(changes):
                    step = spread(builder, steps.item(group, loop.index, k))
                    moved = multiply_add(builder, moved, step, weights[k])
                    builder.store(multiply_add(builder, builder.load(change), step, value), change)
                inputs.store(moved, source, column)
            # Each is read again, since a row may be in the group twice.
            for row, change in zip(rows * learns_outputs.literal_value, changes, strict=False):
                total = builder.fadd(outputs.load(row, column), builder.load(change))
                outputs.store(total, row, column)

    arguments = learns_outputs, inputs, sources, _INDEX, outputs, groups, _INDEX, steps, _INDEX
    return types.void(*arguments), generate


@intrinsic
def update_group_once(
    typing_context: Any,
    inputs: Any,
    source: Any,
    outputs: Any,
    groups: Any,
    group: Any,
    steps: Any,
    width: Any,
) -> Any:
    """`update_group` for one input, whose steps then stay in registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        inputs, source, outputs, groups, group, steps, width = unpack(
            context, builder, signature, args
        )
        rows = [groups.item(group, k) for k in range(GROUP)]
        sizes = [spread(builder, steps.item(group, 0, k)) for k in range(GROUP)]
        with _columns(builder, width) as column:
            moved = value = inputs.load(source, column)
            for row, step in zip(rows, sizes, strict=True):
                weights = outputs.load(row, column)
                moved = multiply_add(builder, moved, step, weights)
                outputs.store(multiply_add(builder, weights, step, value), row, column)
            inputs.store(moved, source, column)

    return types.void(inputs, _INDEX, outputs, groups, _INDEX, steps, _INDEX), generate
