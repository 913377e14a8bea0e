"""The innermost block of a matrix product, written as portable LLVM vector code.

Numba's own vectoriser does not keep a block of sums in registers, and a BLAS call for each
time step repacks the weights every time. LLVM lowers this code to whatever the CPU has: fused
multiply-adds for float32, and `pmaddwd` or VNNI's `vpdpwssd` for int16.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

PANEL = 32
"""Output columns in a tile."""

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
HAS_FAST_INT16 = "+avx2" in _FEATURES
_HAS_32_WIDE_REGISTERS = "+avx512bw" in _FEATURES
TALL = 8 if _HAS_32_WIDE_REGISTERS else 2
"""Rows in the tallest tile whose sums fit in the registers."""

_LANES = 16 if _HAS_32_WIDE_REGISTERS else 8
_INT32 = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), _LANES)
_INTS = ir.VectorType(_INT32, _LANES)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


def _multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    if total.type == _FLOATS:
        product = builder.fmul(left, right, flags=["contract"])
        return builder.fadd(total, product, flags=["contract"])
    # Each 32-bit lane holds two int16 values, whose products are added together.
    halves = ir.VectorType(ir.IntType(16), 2 * _LANES)
    widened = ir.VectorType(_INT32, 2 * _LANES)
    products = builder.mul(
        *(builder.sext(builder.bitcast(side, halves), widened) for side in (left, right))
    )
    even, odd = (_shuffle(builder, products, list(range(i, 2 * _LANES, 2))) for i in (0, 1))
    return builder.add(total, builder.add(even, odd))


@intrinsic(prefer_literal=True)
def multiply_tile(
    typing_context: Any, rows: Any, inputs: Any, row: Any, panels: Any, panel: Any, out: Any
) -> Any:
    """Set `rows` rows of `out`, from `row` on and in one panel's columns, to inputs @ panel.

    rows: a compile-time constant. inputs: [any, depth]. panels: [any, depth, PANEL].
    Both are float32, or both int32 that hold pairs of int16. All arrays are C-contiguous.
    """
    arrays = (inputs, panels, out)
    if not isinstance(rows, types.IntegerLiteral) or any(a.layout != "C" for a in arrays):
        return None
    vector = _FLOATS if panels.dtype == types.float32 else _INTS

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        index = context.get_value_type(types.intp)
        left, right, result = (
            context.make_array(signature.args[i])(context, builder, args[i]) for i in (1, 3, 5)
        )

        def address(array: Any, *position: Any) -> Any:
            shape = cgutils.unpack_tuple(builder, array.shape)
            return cgutils.get_item_pointer2(context, builder, array.data, shape, (), "C", position)

        tile_rows = [builder.add(args[2], index(r)) for r in range(rows.literal_value)]
        columns = [index(c) for c in range(0, PANEL, _LANES)]
        totals = [
            [cgutils.alloca_once_value(builder, vector(None)) for _ in columns] for _ in tile_rows
        ]
        with cgutils.for_range(builder, builder.extract_value(right.shape, 1)) as loop:
            pointers = [address(right, args[4], loop.index, column) for column in columns]
            weights = [
                builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)
                for pointer in pointers
            ]
            for tile_row, row_totals in zip(tile_rows, totals, strict=True):
                value = builder.load(address(left, tile_row, loop.index))
                first_lane = builder.insert_element(vector(None), value, _INT32(0))
                spread = _shuffle(builder, first_lane, [0] * _LANES)
                for total, weight in zip(row_totals, weights, strict=True):
                    builder.store(
                        _multiply_add(builder, builder.load(total), spread, weight), total
                    )

        first_column = builder.mul(args[4], index(PANEL))
        for tile_row, row_totals in zip(tile_rows, totals, strict=True):
            for total, column in zip(row_totals, columns, strict=True):
                sums = builder.load(total)
                target = address(result, tile_row, builder.add(first_column, column))
                builder.store(
                    sums if vector == _FLOATS else builder.sitofp(sums, _FLOATS),
                    builder.bitcast(target, _FLOATS.as_pointer()),
                    align=4,
                )

    return types.void(rows, inputs, types.intp, panels, types.intp, out), generate
