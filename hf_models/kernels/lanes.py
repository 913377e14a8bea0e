"""Writing portable LLVM vector code, for loops whose sums must stay in registers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
HAS_32_WIDE_REGISTERS = "+avx512bw" in FEATURES
LANES = 16 if HAS_32_WIDE_REGISTERS else 8
INT32 = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
CACHE_LINE = 64


def aligned_zeros(shape: Sequence[int], dtype: Any = np.float32) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def shuffle(builder: Any, lanes: Sequence[int], first: Any, second: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(INT32, len(lanes)), list(lanes))
    return builder.shuffle_vector(first, first if second is None else second, mask)


def spread(builder: Any, value: Any, lanes: int = LANES) -> Any:
    """The value in every lane."""
    empty = ir.VectorType(value.type, lanes)(None)
    return shuffle(builder, [0] * lanes, builder.insert_element(empty, value, INT32(0)))


def multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


class ArrayCode:
    """An intrinsic's C-contiguous array argument. A position is a Python or an LLVM integer."""

    def __init__(self, context: Any, builder: Any, array_type: Any, value: Any) -> None:
        if array_type.layout != "C":
            raise TypeError("Vector code needs C-contiguous arrays.")
        self._context, self._builder = context, builder
        array = context.make_array(array_type)(context, builder, value)
        self._data, self.shape = array.data, cgutils.unpack_tuple(builder, array.shape)

    def address(self, *position: Any) -> Any:
        indices = [cgutils.intp_t(i) if isinstance(i, int) else i for i in position]
        return cgutils.get_item_pointer2(
            self._context, self._builder, self._data, self.shape, (), "C", indices
        )

    def item(self, *position: Any) -> Any:
        return self._builder.load(self.address(*position))

    def load(self, *position: Any, lanes: int = LANES) -> Any:
        vector = ir.VectorType(self._data.type.pointee, lanes)
        pointer = self._builder.bitcast(self.address(*position), vector.as_pointer())
        return self._builder.load(pointer, align=4)

    def store(self, vector: Any, *position: Any) -> None:
        pointer = self._builder.bitcast(self.address(*position), vector.type.as_pointer())
        self._builder.store(vector, pointer, align=4)


def unpack(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> list[Any]:
    """An intrinsic's arguments, with each array as an `ArrayCode`."""
    return [
        ArrayCode(context, builder, kind, value) if hasattr(kind, "layout") else value
        for kind, value in zip(signature.args, args, strict=True)
    ]
