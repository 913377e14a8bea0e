"""float32 functions that vectorise, which calls into the C library do not."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy import float32

from .compilation import inline

_LOG2_E = float32(np.log2(np.e))
_ONE = float32(1)
# Interpolating at Chebyshev points gives 2**x on [-0.5, 0.5] to float32's precision.
EXP2_COEFFICIENTS = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, domain=[-0.5, 0.5])
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(float32)
)
_C0, _C1, _C2, _C3, _C4, _C5 = EXP2_COEFFICIENTS


@intrinsic
def maximum(typing_context: Any, left: Any, right: Any) -> Any:
    """In a loop, `best[i] = max(best[i], x)` compiles to a masked store, which AMD runs slowly."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        function = builder.module.declare_intrinsic(
            "llvm.maxnum", [kind], ir.FunctionType(kind, [kind, kind])
        )
        return builder.call(function, args)

    return types.float32(types.float32, types.float32), generate


@inline
def exp(x: float32) -> float32:
    """e**x, with x held to [-80, 80] so that the result is a normal number."""
    power = min(max(x, float32(-80)), float32(80)) * _LOG2_E
    whole = np.rint(power)
    rest = power - whole
    mantissa = _C0 + rest * (_C1 + rest * (_C2 + rest * (_C3 + rest * (_C4 + rest * _C5))))
    return mantissa * np.int32((np.int32(whole) + 127) << 23).view(float32)


@inline
def sigmoid(x: float32) -> float32:
    return _ONE / (_ONE + exp(-x))


@inline
def tanh(x: float32) -> float32:
    return _ONE - float32(2) / (_ONE + exp(x + x))
