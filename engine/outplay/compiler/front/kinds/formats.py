"""Format strings, which are parsed when the game is compiled."""

from __future__ import annotations

import re
import string
from typing import Any

from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.values import Value
from outplay.game.states import MISSING

_SPEC = re.compile(r"(?:(.)?([<>^=]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([dsboxXc]?)")
_PERCENT = re.compile(r"%(?:%|(?:\((\w+)\))?([-0+ ]?)(\d*)([dirsxXoc]))")
_STEP = re.compile(r"\.(\w+)|\[([^]]+)]")
_FIELD = re.compile(rf"(\w*)((?:{_STEP.pattern})*)")


def _tuple(m: Machine, items: Any) -> Value:
    """However long it is, it is kept item by item."""
    if not isinstance(items, tuple | list):
        return m.wrap(items)
    return Tuple((*(_tuple(m, item) for item in items),))


@native(primitives.parts_of_spec)
def _parts_of_spec(m: Machine, spec: Value) -> Value:
    if not (found := _SPEC.fullmatch(spec.known(m))):
        return NONE
    fill, side, plus, mark, zero, width, comma, most, style = found.groups("")
    if comma and (zero or side == "=" or style not in "d"):
        return NONE
    padding = fill or zero or " ", side or "=" * len(zero), int(width or 0)
    return _tuple(m, (padding, plus, mark, comma, int(most) if most else None, style))


def _key(name: str) -> int | str:
    return int(name) if name.isdigit() else name


def _braced(form: str) -> list[Any] | None:
    pieces: list[Any] = []
    count = 0
    for text, name, spec, conversion in string.Formatter().parse(form):
        if "{" in (spec or "") or not (field := _FIELD.fullmatch(name or "")):
            return None
        steps = [(bool(dot), dot or _key(index)) for dot, index in _STEP.findall(field[2])]
        key = None if name is None else _key(field[1] or str(count))
        pieces.append((text, key, steps, conversion or "", spec or ""))
        count += name is not None and not field[1]
    return pieces


def _percents(form: str) -> list[Any] | None:
    pieces: list[Any] = []
    text, start = "", 0
    for found in _PERCENT.finditer(form):
        text, start = text + form[start : found.start()], found.end()
        name, flag, width, style = found.groups("")
        if not style:
            text += "\0"
            continue
        conversion = "d" if style == "i" else style
        is_number = conversion not in "rsc"
        spec = {"-": "<", "": ">"}.get(flag, flag if is_number else ">") + width
        spec = spec if width or (is_number and flag in ("+", " ")) else ""
        spec += conversion * (conversion in "xXo")
        pieces.append((text, name or len(pieces), (), conversion, spec))
        text = ""
    pieces.append((text + form[start:], None, (), "", ""))
    if any("%" in piece[0] for piece in pieces) or len({type(p[1]) for p in pieces}) > 2:
        return None
    return [(text.replace("\0", "%"), *rest) for text, *rest in pieces]


@native(primitives.pieces_of)
def _pieces_of(m: Machine, form: Value, style: Value) -> Value:
    """Each piece is some text, then a value's key, the attributes and items to take of it, its
    conversion and its specification."""
    known = form.known(m)
    if known is MISSING:
        return NONE
    try:
        pieces = _percents(known) if style.known(m) == "%" else _braced(known)
    except ValueError:
        m.throw(ValueError)
    return NONE if pieces is None else _tuple(m, pieces)
