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
    text = text.strip()
    is_negative, number = text[:1] == "-", 0
    if is_negative or text[:1] == "+":
        text = text[1:]
    if base == 0:
        refuse("int() with a base of 0 is not compiled; give the base")
    mark = "x" if base == 16 else "o" if base == 8 else "b" if base == 2 else ""
    if mark and text[:2].lower() == "0" + mark:
        text = text[2 + (text[2:3] == "_") :]
    if not text or not 2 <= base <= 36:
        raise ValueError
    last = "_"
    for character in text:
        if character != "_" or last == "_":
            digit = find("0123456789abcdefghijklmnopqrstuvwxyz", character.lower(), 0)
            if not character.isascii():
                refuse("int() of this text is not compiled; give it only ASCII")
            if not 0 <= digit < base:
                raise ValueError
            number = number * base + digit
        last = character
    if last == "_":
        raise ValueError
    return -number if is_negative else number


@stands_for(int)
def int_(value: Any = 0, /, base: Any = None) -> Any:
    if isinstance(value, str):
        return _parsed(as_text(value), 10 if base is None else index(base))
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
    if index(ndigits) < 0 and isinstance(number, int):
        whole, rest = divmod(number, unit := 10 ** max(-index(ndigits), 0))
        return (whole + (2 * rest + whole % 2 > unit)) * unit
    if not 0 <= index(ndigits) <= 15:
        refuse("round() to this many digits is not compiled")
    if not is_float(number):
        return number + 0
    scale = 10 ** index(ndigits)
    whole = nearest(scaled := number * scale)
    # The product may have been rounded to a half, unless it has few enough bits to be exact.
    if abs(scaled - whole) == 0.5 and (number * 4096 % 1 or abs(whole) >= 1 << 40):
        refuse("round() is given a float too near to a half")
    return math.copysign(whole / scale, number) + 0 * number


stands_for(math.isinf)(lambda x, /: abs(as_float(x)) == math.inf)
stands_for(math.isnan)(lambda x, /: as_float(x) != as_float(x))
stands_for(math.isfinite)(lambda x, /: abs(as_float(x)) < math.inf)
stands_for(float.is_integer)(lambda x, /: abs(x) < math.inf and x % 1 == 0)


def _square(x: float) -> tuple[float, float]:
    """The rounded square, and exactly what the rounding lost (Dekker's product)."""
    spread = x * (2**27 + 1)
    high = spread - (spread - x)
    low, square = x - high, x * x
    return square, high * high - square + 2 * high * low + low * low


def _norm(sides: Any) -> float:
    """Python works in twice a float's precision, so the plain root may differ in its last bit."""
    total = lost = 0.0
    for side in sides:
        if side and not 1e-100 < abs(side) < 1e100:
            refuse("hypot() of a float this large or small is not compiled")
        square, error = _square(side)
        lost += error + (min(total, square) - (total + square - max(total, square)))
        total += square
    if not total:
        return 0.0
    square, error = _square(root := math.sqrt(total))
    return root + (total - square + (lost - error)) / (2 * root)


stands_for(math.hypot)(lambda *sides: _norm([as_float(side) for side in sides]))
stands_for(math.dist)(
    lambda p, q, /: _norm([as_float(a) - as_float(b) for a, b in zip(p, q, strict=True)])
)


@stands_for(math.isclose)
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    a, b = as_float(a), as_float(b)
    is_near = abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return bool(a == b or (is_near and math.isfinite(a) and math.isfinite(b)))


@stands_for(math.gcd)
def gcd(*numbers: int) -> int:
    a = 0
    for number in numbers:
        b = abs(index(number))
        while b:
            a, b = b, a % b
    return a


@stands_for(math.lcm)
def lcm(*numbers: int) -> int:
    found = 1
    for number in numbers:
        found = abs(found * index(number)) // max(gcd(found, number), 1)
    return found


@stands_for(math.perm)
def perm(n: int, k: Any = None, /) -> Any:
    return factorial(n) if k is None else comb(n, k) and prod(range(n - k + 1, n + 1))


stands_for(math.degrees)(lambda x, /: as_float(x) * (180 / math.pi))
stands_for(math.radians)(lambda x, /: as_float(x) * (math.pi / 180))
stands_for(int.conjugate)(lambda n, /: index(n))
stands_for(int.as_integer_ratio)(lambda n, /: (index(n), 1))


def modular_power(base: int, exponent: int, modulus: int) -> int:
    if index(exponent) < 0:
        refuse("pow() of a negative power is not compiled with a modulus")
    if not index(modulus):
        raise ValueError
    result, base = 1 % modulus, index(base) % modulus
    while exponent:
        result = result * base % modulus if exponent & 1 else result
        base, exponent = base * base % modulus, exponent >> 1
    return result


@stands_for(math.isqrt)
def isqrt(number: int, /) -> int:
    if (number := index(number)) < 0:
        raise ValueError
    root = int(math.sqrt(number))
    root -= root * root > number
    return root + ((root + 1) * (root + 1) <= number)


@stands_for(math.comb)
def comb(n: int, k: int, /) -> int:
    n, k = index(n), index(k)
    if n < 0 or k < 0:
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
    return prod(range(1, index(n) + 1))


_OPERATORS: dict[object, Any] = {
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
    operator.pos: lambda a, /: +a,
    operator.invert: lambda a, /: ~a,
    operator.inv: lambda a, /: ~a,
    operator.abs: lambda a, /: abs(a),
    operator.pow: lambda a, b, /: a**b,
    operator.matmul: lambda a, b, /: a @ b,
    operator.truth: lambda a, /: bool(a),
    operator.is_: lambda a, b, /: a is b,
    operator.is_not: lambda a, b, /: a is not b,
    operator.contains: lambda a, b, /: b in a,
    operator.countOf: lambda a, b, /: list(a).count(b),
}


@stands_for(operator.setitem)
def set_item(holder: Any, key: Any, value: Any, /) -> None:
    holder[key] = value


@stands_for(operator.delitem)
def delete_item(holder: Any, key: Any, /) -> None:
    del holder[key]


@stands_for(operator.iadd)
def add_in_place(a: Any, b: Any, /) -> Any:
    a += b
    return a


@stands_for(operator.imul)
def multiply_in_place(a: Any, b: Any, /) -> Any:
    a *= b
    return a


for _original, _stand_in in _OPERATORS.items():
    stands_for(_original)(_stand_in)
