"""The innermost block of a matrix product, written as portable LLVM vector code.

Numba's own vectoriser does not keep a block of sums in registers, and a BLAS call for each
time step repacks the weights every time. LLVM lowers this code to whatever the CPU has: fused
multiply-adds for float32, and `pmaddwd` or VNNI's `vpdpwssd` for int16.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from . import lanes
from .lanes import FLOATS, INT32, LANES

PANEL = 32
"""Output columns in a tile."""

HAS_FAST_INT16 = "+avx2" in lanes.FEATURES
TALL = 8 if lanes.HAS_32_WIDE_REGISTERS else 2
"""Rows in the tallest tile whose sums fit in the registers."""

_INTS = ir.VectorType(INT32, LANES)


def _multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    if total.type == FLOATS:
        return lanes.multiply_add(builder, total, left, right)
    # Each 32-bit lane holds two int16 values, whose products are added together.
    halves = ir.VectorType(ir.IntType(16), 2 * LANES)
    widened = ir.VectorType(INT32, 2 * LANES)
    products = builder.mul(
        *(builder.sext(builder.bitcast(side, halves), widened) for side in (left, right))
    )
    even, odd = (lanes.shuffle(builder, range(i, 2 * LANES, 2), products) for i in (0, 1))
    return builder.add(total, builder.add(even, odd))


@intrinsic(prefer_literal=True)
def multiply_tile(
    typing_context: Any, rows: Any, inputs: Any, row: Any, panels: Any, panel: Any, out: Any
) -> Any:
    """Set `rows` rows of `out`, from `row` on and in one panel's columns, to inputs @ panel.

    rows: a compile-time constant. inputs: [any, depth]. panels: [any, depth, PANEL].
    Both are float32, or both int32 that hold pairs of int16. All arrays are C-contiguous.
    """
    if not isinstance(rows, types.IntegerLiteral):
        return None
    vector = FLOATS if panels.dtype == types.float32 else _INTS

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _, left, first_row, right, number, result = lanes.unpack(context, builder, signature, args)
        index = cgutils.intp_t
        tile_rows = [builder.add(first_row, index(r)) for r in range(rows.literal_value)]
        columns = [index(c) for c in range(0, PANEL, LANES)]
        totals = [
            [cgutils.alloca_once_value(builder, vector(None)) for _ in columns] for _ in tile_rows
        ]
        with cgutils.for_range(builder, right.shape[1]) as loop:
            weights = [right.load(number, loop.index, column) for column in columns]
            for tile_row, row_totals in zip(tile_rows, totals, strict=True):
                value = lanes.spread(builder, left.item(tile_row, loop.index))
                for total, weight in zip(row_totals, weights, strict=True):
                    builder.store(_multiply_add(builder, builder.load(total), value, weight), total)

        first_column = builder.mul(number, index(PANEL))
        for tile_row, row_totals in zip(tile_rows, totals, strict=True):
            for total, column in zip(row_totals, columns, strict=True):
                sums = builder.load(total)
                floats = sums if vector == FLOATS else builder.sitofp(sums, FLOATS)
                result.store(floats, tile_row, builder.add(first_column, column))

    return types.void(rows, inputs, types.intp, panels, types.intp, out), generate
