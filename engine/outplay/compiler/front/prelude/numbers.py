"""Conversions, and arithmetic that needs a loop."""

import math
import operator
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    as_float,
    as_text,
    find,
    is_array,
    is_float,
    like,
    nearest,
    refuse,
    special_method,
)


def power(base: int, exponent: int, model: Any) -> Any:
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return like(result, model)


def _parsed(text: str, base: int) -> int:
    """Spaces, underscores and prefixes are left to Python."""
    is_negative, number = text[:1] == "-", 0
    if is_negative or text[:1] == "+":
        text = text[1:]
    if not text:
        raise ValueError
    for character in text:
        digit = find("0123456789abcdefghijklmnopqrstuvwxyz", character, 0)
        if not 0 <= digit < base:
            if (
                base == 10
                and ord(character) < 128
                and (character.isalpha() or character in ".,:;*/#")
            ):
                raise ValueError
            refuse("int() of this text is not compiled; give it only digits")
        number = number * base + digit
    return -number if is_negative else number


@stands_for(int)
def int_(value: Any = 0, /, base: Any = None) -> Any:
    if isinstance(value, str):
        return _parsed(as_text(value), 10 if base is None else base)
    if base is not None or value is None:
        raise TypeError
    if (own := special_method(value, "int")) is not None:
        return own(value)
    return refuse("int() of an array is not compiled") if is_array(value) else math.trunc(value)


@stands_for(float)
def float_(value: Any = 0.0, /) -> Any:
    if isinstance(value, str):
        if not value.lstrip("-").isdigit():
            refuse("float() of this text is not compiled")
        return math.copysign(int(value), -1 if value[0] == "-" else 1)
    own = special_method(value, "float")
    return as_float(value) if own is None else own(value)


@stands_for(round)
def round_(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return nearest(number)
    if not 0 <= ndigits <= 15:
        refuse("round() to this many digits is not compiled")
    if not is_float(number):
        return number + 0
    scale = 10 ** index(ndigits)
    whole = nearest(scaled := number * scale)
    if (
        abs(scaled - whole) == 0.5 and number * 4096 % 1
    ):  # the product may have been rounded to that
        refuse("round() is given a float too near to a half")
    return math.copysign(whole / scale, number) + 0 * number


stands_for(math.isinf)(lambda x, /: abs(as_float(x)) == math.inf)
stands_for(math.isnan)(lambda x, /: as_float(x) != as_float(x))
stands_for(math.isfinite)(lambda x, /: abs(as_float(x)) < math.inf)
stands_for(float.is_integer)(lambda x, /: abs(x) < math.inf and x % 1 == 0)
stands_for(math.hypot)(lambda *sides: math.sqrt(sum([as_float(side) * side for side in sides])))
stands_for(math.dist)(lambda p, q, /: math.hypot(*[a - b for a, b in zip(p, q, strict=True)]))


@stands_for(math.isclose)
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    is_near = abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return bool(a == b or (is_near and math.isfinite(a) and math.isfinite(b)))


@stands_for(math.gcd)
def gcd(a: int, b: int, /) -> int:
    a, b = abs(index(a)), abs(index(b))
    while b:
        a, b = b, a % b
    return a


@stands_for(math.isqrt)
def isqrt(number: int, /) -> int:
    if index(number) < 0:
        raise ValueError
    root = int(math.sqrt(number))
    root -= root * root > number
    return root + ((root + 1) * (root + 1) <= number)


@stands_for(math.comb)
def comb(n: int, k: int, /) -> int:
    if index(n) < 0 or index(k) < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


@stands_for(math.prod)
def prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_for(math.factorial)
def factorial(n: int, /) -> Any:
    if index(n) < 0:
        raise ValueError
    return prod(range(1, n + 1))


for _original, _stand_in in {
    operator.add: lambda a, b, /: a + b,
    operator.sub: lambda a, b, /: a - b,
    operator.mul: lambda a, b, /: a * b,
    operator.floordiv: lambda a, b, /: a // b,
    operator.truediv: lambda a, b, /: a / b,
    operator.mod: lambda a, b, /: a % b,
    operator.and_: lambda a, b, /: a & b,
    operator.or_: lambda a, b, /: a | b,
    operator.xor: lambda a, b, /: a ^ b,
    operator.lshift: lambda a, b, /: a << b,
    operator.rshift: lambda a, b, /: a >> b,
    operator.eq: lambda a, b, /: a == b,
    operator.ne: lambda a, b, /: a != b,
    operator.lt: lambda a, b, /: a < b,
    operator.le: lambda a, b, /: a <= b,
    operator.gt: lambda a, b, /: a > b,
    operator.ge: lambda a, b, /: a >= b,
    operator.getitem: lambda a, b, /: a[b],
    operator.neg: lambda a, /: -a,
    operator.not_: lambda a, /: not a,
}.items():
    stands_for(_original)(_stand_in)
