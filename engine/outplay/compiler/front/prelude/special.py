"""What Python does around a call of a special method."""

from operator import index
from typing import Any

from outplay.compiler.front.prelude.primitives import is_exactly_bool, is_iterator


def operate(method: Any, own: Any, other: Any) -> Any:
    result = method(own, other)
    if result is NotImplemented:
        raise TypeError
    return result


def length(method: Any, value: Any) -> int:
    count = index(method(value))
    if not 0 <= count < 1 << 31:
        raise ValueError
    return count


def truth(method: Any, value: Any) -> Any:
    result = method(value)
    if not is_exactly_bool(result):
        raise TypeError
    return result


def is_filled(method: Any, value: Any) -> bool:
    return length(method, value) > 0


def iterate(method: Any, value: Any) -> Any:
    iterator = method(value)
    if not is_iterator(iterator):
        raise TypeError
    return iterator


def contains(method: Any, container: Any, wanted: Any) -> bool:
    return bool(method(container, wanted))


def divide(left: int, right: int) -> tuple[int, int]:
    return left // right, left % right


def call_with(function: Any, args: Any, named: Any) -> Any:
    return function(*tuple(args), **named)
