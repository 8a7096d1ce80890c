"""Primitives that need no kind of their own."""

from __future__ import annotations

import re
import string
from typing import TYPE_CHECKING, Any

from outplay.compiler.front import memory
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import boolean
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.pools import Field
from outplay.compiler.front.prelude import primitives, special
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Refusal
from outplay.game.states import MISSING

if TYPE_CHECKING:
    from outplay.compiler.front.machine import Machine

_SPEC = re.compile(r"(?:(.)?([<>^=]))?(\+?)(0?)(\d*)([dsbx]?)")
_PERCENT = re.compile(r"%(?:%|([-0+]?)(\d*)([dirs]))")


@native(primitives.refuse)
def _refuse(m: Machine, reason: Value) -> Value:
    raise Refusal(reason.known(m))


@native(primitives.is_known)
def _is_known(m: Machine, value: Value) -> Value:
    return boolean(int(value.known(m) is not MISSING))


@native(primitives.parts_of_spec)
def _parts_of_spec(m: Machine, spec: Value) -> Value:
    if not (found := _SPEC.fullmatch(spec.known(m))):
        return NONE
    fill, side, plus, zero, width, style = found.groups("")
    return m.wrap((fill or zero or " ", side or "=" * len(zero), plus, int(width or 0), style))


def _braced(form: str) -> list[Any] | None:
    pieces, count = [], 0
    for text, name, spec, conversion in string.Formatter().parse(form):
        if "{" in (spec or "") or not re.fullmatch(r"\w*", name or ""):
            return None
        key = name if name is None or name.isidentifier() else int(name or count)
        pieces.append((text, key, conversion or "", spec or ""))
        count += name == ""
    return pieces


def _percents(form: str) -> list[Any] | None:
    pieces: list[Any] = []
    text, start = "", 0
    for found in _PERCENT.finditer(form):
        text, start = text + form[start : found.start()], found.end()
        flag, width, style = found.groups("")
        if not style:
            text += "\0"
            continue
        conversion = "d" if style == "i" else style
        spec = {"-": "<", "": ">"}.get(flag, flag if conversion == "d" else ">") + width
        pieces.append((text, len(pieces), conversion, spec if width or flag == "+" else ""))
        text = ""
    pieces.append((text + form[start:], None, "", ""))
    if any("%" in piece[0] for piece in pieces):
        return None
    return [(text.replace("\0", "%"), *rest) for text, *rest in pieces]


@native(primitives.pieces_of)
def _pieces_of(m: Machine, form: Value, style: Value) -> Value:
    """Each piece is some text, then the key of a value, its conversion and its specification."""
    known = form.known(m)
    try:
        pieces = (
            None if known is MISSING else (_percents if style.known(m) == "%" else _braced)(known)
        )
    except ValueError:
        m.throw(ValueError)
    return NONE if pieces is None else Tuple(tuple([m.wrap(piece) for piece in pieces]))


@native(primitives.memo_of)
def _memo_of(m: Machine, function: Any, empty: Value) -> Value:
    """The outermost call of a recursive function makes the dict, and leaves it for the others."""
    context, code = m.context, getattr(getattr(function, "constant", None), "__code__", None)
    if code is None or not {code.co_name} & {*code.co_names, *code.co_freevars}:
        return NONE

    def make() -> Field:
        context.scratch.append(Field(f"memo{len(context.scratch)}"))
        return context.scratch[-1]

    field = context.once("memo", make, function.constant)  # closures share their code
    is_inner = any(f.routine.code is code and f.owner is function.constant for f in m.frames)
    if not is_inner and m.frames[0].owner is not special.cached:
        memory.write_free(m, field, 0, empty)
    return memory.load(m, field, [0])
