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


@stands_for(enum.Enum.__repr__)
def member_repr(member: Any, /) -> Any:
    return "<" + member_text(member) + ": " + repr(member.value) + ">"


@stands_for(enum.Flag.__repr__)
def flag_repr(flag: Any, /) -> Any:
    return unwritten()


@stands_for(enum.Enum.__format__)
def member_format(member: Any, spec: str, /) -> Any:
    return unwritten() if spec else str(member)


@stands_for(repr)
def repr_(value: Any, /) -> Any:
    if is_unwritten(value):
        return value
    if (own := special_method(value, "repr")) is not None:
        return own(value)
    if value is None:
        return "None"
    if isinstance(value, bool):
        return "True" if value else "False"
    if isinstance(value, int):
        return digits(int(value))
    if isinstance(value, str):
        return _quoted(as_text(value))
    if isinstance(value, dict) and type(value) is dict:
        whole, joint = "", ""
        for key, item in value.items():
            whole, joint = whole + joint + repr(key) + ": " + repr(item), ", "
        return "{" + whole + "}"
    if isinstance(value, (list, tuple)):
        whole, joint = "", ""
        for item in value:
            whole, joint = whole + joint + repr(item), ", "
        return (
            "[" + whole + "]" if isinstance(value, list) else "(" + whole + ",)"[len(value) != 1 :]
        )
    return unwritten()


def _quoted(text: str) -> Any:
    is_plain = text.isprintable() and "'" not in text and "\\" not in text
    return "'" + text + "'" if is_plain else unwritten()


def in_base(number: int, base: int) -> str:
    text, size = "", abs(number)
    while size or not text:
        text, size = "0123456789abcdef"[size % base] + text, size // base
    return text


stands_for(bin)(lambda n, /: ("-0b" if index(n) < 0 else "0b") + in_base(index(n), 2))
stands_for(oct)(lambda n, /: ("-0o" if index(n) < 0 else "0o") + in_base(index(n), 8))
stands_for(hex)(lambda n, /: ("-0x" if index(n) < 0 else "0x") + in_base(index(n), 16))


@stands_for(format)
def format_(value: Any, spec: str = "", /) -> Any:
    if is_unwritten(value) or is_unwritten(spec):
        return unwritten()
    if not is_known(spec):
        return _with_width(value, spec)
    if (own := special_method(value, "format")) is not None:
        return own(value, spec)
    if not spec:
        return str(value)
    if value is None or isinstance(value, (list, tuple, dict)):
        raise TypeError
    parts = parts_of_spec(spec)
    if (
        parts is None
        or isinstance(value, enum.Enum)
        or not (isinstance(value, str) or _is_whole(value))
    ):
        return unwritten()
    (fill, side, width), plus, mark, comma, most, style = parts
    if isinstance(value, str):
        if plus or mark or comma or side == "=" or style not in "s":
            return unwritten()
        return _padded("", value if most is None else value[:most], fill, side or "<", width)
    if style == "s" or most is not None or (style == "c" and (plus or mark)):
        raise ValueError
    if style == "c":
        return _padded("", chr(value), fill, side or ">", width)
    sign = "-" if value < 0 else "" if plus == "-" else plus
    if style in "d":
        body = _grouped(digits(abs(int(value))), comma) if comma else digits(abs(int(value)))
    else:
        body = in_base(int(value), 2 if style == "b" else 8 if style == "o" else 16)
        sign, body = sign + "0" + style if mark else sign, body.upper() if style == "X" else body
    return _padded(sign, body, fill, side or ">", width)


def _grouped(body: str, comma: str) -> str:
    for place in range(len(body) - 3, 0, -3):
        body = body[:place] + comma + body[place:]
    return body


def _with_width(value: Any, spec: str) -> Any:
    """For a specification that is made as the rules run, as in `f"{name:>{width}}"`."""
    style = spec[-1:] if spec[-1:] in "ds" else ""
    rest, fill, side = spec[: len(spec) - len(style)], " ", ""
    if rest[1:2] and rest[1] in "<>^":
        fill, rest = rest[0], rest[1:]
    if rest[:1] and rest[0] in "<>^":
        side, rest = rest[0], rest[1:]
    is_text = isinstance(value, str) and type(value) is str
    is_int = isinstance(value, int) and type(value) is int
    if not ((is_text and style != "d") or (is_int and style != "s")) or not rest.isdigit():
        return unwritten()
    if rest[0] == "0" and len(rest) > 1:
        if side or is_text:
            return unwritten()
        return _padded("-" if value < 0 else "", digits(abs(value)), "0", "=", int(rest))
    return _padded("", str(value), fill, side or ("<" if is_text else ">"), int(rest))


def _padded(sign: str, body: str, fill: str, side: str, width: int) -> str:
    if not width:
        return sign + body
    count = width - len(sign) - len(body)
    before = 0 if side == "<" else count // 2 if side == "^" else count
    if side == "=":
        return sign + fill * before + body
    return fill * before + sign + body + fill * (count - before)


def _followed(value: Any, steps: Any) -> Any:
    if not steps:
        return value
    is_attribute, key = steps[0]
    return _followed(getattr(value, key) if is_attribute else value[key], steps[1:])


def _filled(pieces: Any, args: Any, named: Any) -> Any:
    if not pieces:
        return ""
    text, key, steps, conversion, spec = pieces[0]
    if key is not None:
        value = named[key] if isinstance(key, str) else args[key]
        value = _followed(value, steps)
        if conversion == "d":
            value = int(value) if is_float(value) else int(index(value))
        elif conversion == "c":
            value = chr(ord(value) if isinstance(value, str) else value)
        elif conversion and conversion in "xXo":
            value = int(index(value))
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


@stands_for(str.format_map)
def format_map(form: str, named: Any, /) -> Any:
    pieces = pieces_of(form, "{}")
    return unwritten() if pieces is None else _fill_all(pieces, None, named)


def percent(form: str, given: Any) -> Any:
    args, pieces = given if isinstance(given, tuple) else (given,), pieces_of(form, "%")
    if pieces is None:
        return unwritten()
    if isinstance(pieces[0][1], str):
        return _fill_all(pieces, None, given)
    if len(args) != len(pieces) - 1:
        refuse("this format is given the wrong number of values")
    return _fill_all(pieces, args, None)
