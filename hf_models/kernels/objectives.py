"""From a step's scores to its loss and its gradient, in place.

Scores are [groups, inputs, SLOTS]. `signs` is [groups, SLOTS]: 1 where the right answer is yes,
-1 where it is no, and 0 in a slot that is not in use. Each score becomes `rate` times the
negative gradient.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import float32

from .activations import EXP2_COEFFICIENTS, exp
from .compilation import step
from .lanes import INT32, multiply_add, spread, unpack
from .rows import GROUP, SLOTS

_FLOATS, _INTS = ir.VectorType(ir.FloatType(), SLOTS), ir.VectorType(INT32, SLOTS)
# Beyond this a gradient is lost in rounding, and its products would be slow subnormal numbers.
_LOWEST_POWER = -40.0


def _all(value: float) -> Any:
    return _FLOATS([float(value)] * SLOTS)


def _exp_of_negative(builder: Any, size: Any) -> Any:
    """e**-size, for sizes from 0 up, as `activations.exp` finds it."""
    power = builder.fmul(size, _all(-math.log2(math.e)))
    lowest = _all(_LOWEST_POWER)
    power = builder.select(builder.fcmp_ordered("<", power, lowest), lowest, power)
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    rint = cgutils.get_or_insert_function(builder.module, kind, f"llvm.rint.v{SLOTS}f32")
    whole = builder.call(rint, [power])
    rest = builder.fsub(power, whole)
    mantissa = _all(EXP2_COEFFICIENTS[-1])
    for coefficient in EXP2_COEFFICIENTS[-2::-1]:
        mantissa = multiply_add(builder, _all(coefficient), mantissa, rest)
    exponent = builder.shl(builder.fptosi(whole, _INTS), _INTS([23] * SLOTS))
    return builder.bitcast(builder.add(builder.bitcast(mantissa, _INTS), exponent), _FLOATS)


@intrinsic
def logistic(
    typing_context: Any,
    scores: Any,
    group: Any,
    count: Any,
    signs: Any,
    offsets: Any,
    rate: Any,
    losses: Any,
) -> Any:
    """Each score, plus its offset, is the logit of a yes.

    The loss of a margin m is max(-m, 0) + log(1 + e**-|m|). To save logarithms, the first terms
    are added to losses[0], and the second terms' arguments, each under 2, multiply losses[1].
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        scores, group, count, signs, offsets, rate, losses = unpack(
            context, builder, signature, args
        )
        sign, offset = (array.load(group, 0, lanes=SLOTS) for array in (signs, offsets))
        signed_rate = builder.fmul(sign, spread(builder, rate, SLOTS))
        in_use, zero, one = builder.fmul(sign, sign), _all(0), _all(1)
        with cgutils.for_range(builder, count) as loop:
            score = scores.load(group, loop.index, 0, lanes=SLOTS)
            margin = builder.fmul(builder.fadd(score, offset), sign)
            is_wrong = builder.fcmp_ordered("<", margin, zero)
            size = builder.select(is_wrong, builder.fneg(margin), margin)
            tail = _exp_of_negative(builder, size)
            error = builder.fdiv(builder.select(is_wrong, one, tail), builder.fadd(one, tail))
            scores.store(builder.fmul(error, signed_rate), group, loop.index, 0)
            sums, products = (losses.load(i, 0, lanes=SLOTS) for i in (0, 1))
            losses.store(builder.fadd(sums, builder.select(is_wrong, size, zero)), 0, 0)
            losses.store(builder.fmul(products, multiply_add(builder, one, tail, in_use)), 1, 0)

    arguments = scores, types.intp, types.intp, signs, offsets, types.float32, losses
    return types.void(*arguments), generate


@step
def collect_loss(losses: np.ndarray) -> float:
    """The loss that `logistic` has gathered, which then starts afresh."""
    total, product = 0.0, 1.0
    for slot in range(SLOTS):
        total += losses[0, slot]
        product *= losses[1, slot]
        losses[0, slot], losses[1, slot] = 0, 1
    return total + math.log(product)


@step
def softmax(scores: np.ndarray, count: int, words: int, target: int, rate: float32) -> float:
    """The scores are the logits of all the words, in order. Returns the loss."""
    loss = 0.0
    for i in range(count):
        highest, total = float32(-np.inf), float32(0)
        for word in range(words):
            highest = max(highest, scores[word // GROUP, i, word % GROUP])
        loss += highest - scores[target // GROUP, i, target % GROUP]
        groups = -(-words // GROUP)
        for group in range(groups):
            for slot in range(GROUP):
                power = max(scores[group, i, slot] - highest, float32(_LOWEST_POWER))
                scores[group, i, slot] = exp(power) * (group * GROUP + slot < words)
                total += scores[group, i, slot]
        loss += math.log(total)
        for group in range(groups):
            for slot in range(GROUP):
                scores[group, i, slot] *= -rate / total
        scores[target // GROUP, i, target % GROUP] += rate
    return loss
