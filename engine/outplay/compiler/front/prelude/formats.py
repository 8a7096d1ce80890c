"""Writing values as text. What is not worked out, such as a float's digits, is `unwritten`."""

import enum
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    as_text,
    digits,
    is_float,
    is_known,
    is_unwritten,
    parts_of_spec,
    pieces_of,
    refuse,
    special_method,
    unwritten,
)


def concatenated(pieces: Any) -> str:
    return pieces[0] + concatenated(pieces[1:]) if 0 < len(pieces) < 5 else "".join(pieces)


def _is_whole(value: Any) -> bool:
    return hasattr(value, "bit_count") and not is_float(value)


@stands_for(str)
def str_(value: Any = "", /) -> Any:
    if is_unwritten(value):
        return value
    if (own := special_method(value, "str")) is not None:
        return own(value)
    if isinstance(value, str):
        return as_text(value)
    return digits(int(value)) if _is_whole(value) and not isinstance(value, bool) else repr(value)


@stands_for(enum.Enum.__str__)
def member_text(member: Any, /) -> Any:
    return type(member).__name__ + "." + member.name


@stands_for(enum.Enum.__format__)
def member_format(member: Any, spec: str, /) -> Any:
    return unwritten() if spec else str(member)


@stands_for(repr)
def repr_(value: Any, /) -> Any:
    if is_unwritten(value):
        return value
    if (own := special_method(value, "repr")) is not None:
        return unwritten() if isinstance(value, enum.Enum) else own(value)
    if value is None:
        return "None"
    if isinstance(value, bool):
        return "True" if value else "False"
    if isinstance(value, int):
        return digits(int(value))
    if isinstance(value, str):
        return (
            "'" + value + "'"
            if all(one.isalnum() or one in " .,_-" for one in value)
            else unwritten()
        )
    if isinstance(value, (list, tuple)):
        whole, joint = "", ""
        for item in value:
            whole, joint = whole + joint + repr(item), ", "
        return (
            "[" + whole + "]" if isinstance(value, list) else "(" + whole + ",)"[len(value) != 1 :]
        )
    return unwritten()


def in_base(number: int, base: int) -> str:
    text, size = "", abs(number)
    while size or not text:
        text, size = "0123456789abcdef"[size % base] + text, size // base
    return text


stands_for(bin)(lambda n, /: ("-0b" if index(n) < 0 else "0b") + in_base(index(n), 2))
stands_for(hex)(lambda n, /: ("-0x" if index(n) < 0 else "0x") + in_base(index(n), 16))


@stands_for(format)
def format_(value: Any, spec: str = "", /) -> Any:
    if is_unwritten(value) or not is_known(spec):
        return unwritten()
    if (own := special_method(value, "format")) is not None:
        return own(value, spec)
    if not spec:
        return str(value)
    parts = parts_of_spec(spec)
    if (
        parts is None
        or isinstance(value, enum.Enum)
        or not (isinstance(value, str) or _is_whole(value))
    ):
        return unwritten()
    fill, side, plus, width, style = parts
    if isinstance(value, str):
        if plus or side == "=" or style not in "s":
            return unwritten()
        return _padded("", value, fill, side or "<", width)
    if style == "s":
        raise ValueError
    sign = "-" if value < 0 else plus
    body = (
        digits(abs(int(value))) if style in "d" else in_base(int(value), 2 if style == "b" else 16)
    )
    return _padded(sign, body, fill, side or ">", width)


def _padded(sign: str, body: str, fill: str, side: str, width: int) -> str:
    if not width:
        return sign + body
    count = width - len(sign) - len(body)
    before = 0 if side == "<" else count // 2 if side == "^" else count
    if side == "=":
        return sign + fill * before + body
    return fill * before + sign + body + fill * (count - before)


def _filled(pieces: Any, args: Any, named: Any) -> Any:
    if not pieces:
        return ""
    text, key, conversion, spec = pieces[0]
    if key is not None:
        value = named[key] if isinstance(key, str) else args[key]
        if conversion == "d":
            value = int(value) if is_float(value) else int(index(value))
        elif conversion not in "rs":
            return unwritten()
        elif conversion:
            value = str(value) if conversion == "s" else repr(value)
        text = text + format(value, spec)
    return text + _filled(pieces[1:], args, named)


def _fill_all(pieces: Any, args: Any, named: Any) -> Any:
    """In runs, so that no recursion is too deep to be inlined."""
    whole = ""
    for start in range(0, len(pieces), 4):
        whole = whole + _filled(pieces[start : start + 4], args, named)
    return whole


@stands_for(str.format)
def format_method(form: str, /, *args: Any, **named: Any) -> Any:
    pieces = pieces_of(form, "{}")
    return unwritten() if pieces is None else _fill_all(pieces, args, named)


def percent(form: str, given: Any) -> Any:
    args, pieces = given if isinstance(given, tuple) else (given,), pieces_of(form, "%")
    if pieces is None:
        return unwritten()
    if len(args) != len(pieces) - 1:
        refuse("this format is given the wrong number of values")
    return _fill_all(pieces, args, None)
