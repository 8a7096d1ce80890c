"""The special methods of built-in types, where the rules call them by name: `n.__int__()`."""

import math
import operator
from collections.abc import Callable
from typing import Any

from outplay.compiler.front.prelude.primitives import is_float, refuse

_BINARY = (
    *("add", "sub", "mul", "floordiv", "truediv", "mod", "pow", "lshift", "rshift"),
    *("and", "or", "xor"),
)


def _is_number(value: Any) -> bool:
    return is_float(value) or isinstance(value, int)


def _is_taken(own: Any, other: Any, name: str) -> bool:
    """Whether the method answers for this operand, and does not leave it to the other's."""
    if _is_number(own):
        return isinstance(other, int) or (is_float(own) and is_float(other))
    if isinstance(own, (list, tuple, str)) and name in ("mul", "imul"):
        return isinstance(other, int)
    return type(own) is type(other) or (isinstance(own, str) and name == "mod")


def _operator(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    function = getattr(operator, f"__{name}__")

    def method(own: Any, other: Any, /) -> Any:
        if _is_taken(own, other, name):
            return function(other, own) if is_reflected else function(own, other)
        if is_float(other) and isinstance(own, int):
            return NotImplemented
        return refuse("this special method is given another type; use its operator")

    return method


def _calling(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*args)


_PLAIN = {
    **{one.__name__: one for one in (int, float, bool, str, repr, format, abs, round, divmod)},
    **{one.__name__: one for one in (len, iter, next, reversed, math.trunc, math.floor, math.ceil)},
    **{
        name: getattr(operator, name)
        for name in ("index", "neg", "pos", "invert", "contains", "getitem", "setitem", "delitem")
    },
}
METHODS: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": _calling(function) for name, function in _PLAIN.items()},
    **{f"__{name}__": _operator(name) for name in (*_BINARY, "iadd", "imul")},
    **{f"__{name}__": _operator(name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{f"__r{name}__": _operator(name, True) for name in _BINARY},
}
