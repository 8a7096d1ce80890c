"""Arithmetic that needs a loop."""

from typing import Any

from outplay.compiler.front.prelude.primitives import like


def power(base: int, exponent: int, model: Any) -> Any:
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return like(result, model)
