"""Products with a matrix that is packed once and used many times, in float32 or int16.

A row's result never depends on the other rows, so a sentence gets the same bits in any batch.
"""

from typing import Any, NamedTuple, cast

import numpy as np
from numba import types
from numba.extending import overload

from .compilation import inline, kernel
from .lanes import aligned_zeros
from .tile import PANEL, TALL, multiply_tile

_ROWS_IN_CACHE = 64


class PackedMatrix(NamedTuple):
    panels: np.ndarray
    """[outputs / PANEL, inputs, PANEL] float32, or half as deep with int16 pairs in int32."""
    scales: np.ndarray
    """What one integer step is worth in each output column. Empty for float32."""


def padded(width: int) -> int:
    """The number of columns in the result of a product with `width` outputs."""
    return -(-width // PANEL) * PANEL


def pack(matrix: np.ndarray, int16: bool = False) -> PackedMatrix:
    """Lay out an [inputs, outputs] matrix for `multiply`."""
    depth, width = matrix.shape
    shape = (depth + depth % 2 if int16 else depth, padded(width))
    if shape != matrix.shape:
        matrix = np.pad(matrix, ((0, shape[0] - depth), (0, shape[1] - width)))
    scales = np.empty(0, np.float32)
    if int16:
        levels = cast(Any, _levels).py_func(len(matrix))  # A call would compile it in each process.
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-20) / np.float32(levels)
        pairs = np.rint(matrix / scales).astype(np.int16).reshape(-1, 2, shape[1])
        matrix = np.ascontiguousarray(pairs.transpose(0, 2, 1)).view(np.int32)[..., 0]
    panels = aligned_zeros((shape[1] // PANEL, len(matrix), PANEL), matrix.dtype)
    panels[:] = matrix.reshape(len(matrix), -1, PANEL).transpose(1, 0, 2)
    return PackedMatrix(panels, scales)


@inline
def _levels(depth: int) -> int:
    """The largest magnitude at which `depth` products cannot overflow an int32."""
    return int(np.sqrt((2**31 - 1) / depth))


@kernel
def _multiply_panels(inputs: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    tall_rows = len(inputs) - len(inputs) % TALL
    for panel in range(len(panels)):
        for row in range(0, tall_rows, TALL):
            multiply_tile(TALL, inputs, row, panels, panel, out)
        for row in range(tall_rows, len(inputs)):
            multiply_tile(1, inputs, row, panels, panel, out)


def _multiply_float32(inputs: np.ndarray, matrix: PackedMatrix, out: np.ndarray) -> None:
    _multiply_panels(inputs, matrix.panels, out)


def _multiply_int16(inputs: np.ndarray, matrix: PackedMatrix, out: np.ndarray) -> None:
    rows, depth = len(inputs), 2 * matrix.panels.shape[1]
    whole = np.zeros((rows, depth), np.int16)
    steps = np.empty(rows, np.float32)
    bits = inputs.view(np.int32)
    for row in range(rows):
        # Magnitudes order as their bit patterns do, and an integer maximum vectorises.
        largest = np.int32(0x10000000)
        for i in range(inputs.shape[1]):
            largest = max(largest, np.int32(bits[row, i] & 0x7FFFFFFF))
        steps[row] = np.int32(largest).view(np.float32) / np.float32(_levels(depth))
        inverse = np.float32(1) / steps[row]
        for i in range(inputs.shape[1]):
            whole[row, i] = np.int32(np.rint(inputs[row, i] * inverse))
    _multiply_panels(whole.view(np.int32), matrix.panels, out)
    scales = matrix.scales
    for row in range(rows):
        step = steps[row]
        for column in range(len(scales)):
            out[row, column] *= step * scales[column]


def multiply(inputs: np.ndarray, matrix: PackedMatrix, out: np.ndarray) -> None:
    """Inside a kernel, set the first rows of `out` to inputs @ matrix."""
    raise TypeError("multiply() exists only inside kernels; call affine() from Python")


@overload(multiply, strict=False)
def _choose_multiply(inputs: Any, matrix: Any, out: Any) -> Any:
    return _multiply_float32 if matrix[0].dtype == types.float32 else _multiply_int16


@kernel
def affine(inputs: np.ndarray, matrix: PackedMatrix, bias: np.ndarray, out: np.ndarray) -> None:
    """Set `out`, [rows, padded(outputs)], to inputs @ matrix + bias."""
    for start in range(0, len(inputs), _ROWS_IN_CACHE):
        block = out[start : start + _ROWS_IN_CACHE]
        multiply(inputs[start : start + _ROWS_IN_CACHE], matrix, block)
        for row in range(len(block)):
            for column in range(len(bias)):
                block[row, column] += bias[column]
