"""A float as the integer of its bits, and the functions on floats that compiled code has."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable

from outplay.game.scores import bits_of, float_of

__all__ = ["bits_of", "float_of"]

MOST_WHOLE = 1 << 53  # up to which every int is a float

INSTRUCTIONS: dict[str, Callable[..., float]] = {"fadd": operator.add, "fsub": operator.sub}
INSTRUCTIONS |= {"fmul": operator.mul, "fdiv": operator.truediv, "fneg": operator.neg}
# Python calls the same functions of the C library, so the results agree to the last bit.
FROM_C = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "copysign",
    "cos",
    "cosh",
    "exp",
    "fabs",
    "fmod",
    "log",
    "log10",
    "log1p",
    "log2",
    "pow",
]
FROM_C += ["sin", "sinh", "sqrt", "tan", "tanh"]
FUNCTIONS: dict[str, Callable[..., float]] = {
    **INSTRUCTIONS,
    **{name: getattr(math, name) for name in FROM_C},
    "floor": lambda x: math.copysign(math.floor(x), x),
    "ceil": lambda x: math.copysign(math.ceil(x), x),
    "rint": lambda x: math.copysign(round(x), x),
    "single": lambda x: struct.unpack("f", struct.pack("f", x))[0],  # rounded to 32 bits
}
TESTS = {"olt": operator.lt, "ole": operator.le, "ogt": operator.gt, "oge": operator.ge}
TESTS |= {"oeq": operator.eq, "une": operator.ne}


def whole_in(bits: int) -> int | None:
    """The int that has the very same bits as a float, if there is one. None has those of -0.0."""
    if not abs(number := float_of(bits)) <= MOST_WHOLE:
        return None
    return int(number) if bits_of(float(int(number))) == bits else None
