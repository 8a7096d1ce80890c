"""Strings, and the members of Enums. `compiler.texts` says how a string is one integer."""

from __future__ import annotations

import enum
import re
import string
from collections.abc import Callable
from typing import Any

from outplay.compiler import contents, ir, texts
from outplay.compiler.domains import members_of
from outplay.compiler.forms import Types
from outplay.compiler.front.kinds.literals import NONE, UNWRITTEN
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.sequences import Selection, Sequence, Slice, Tuple
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import formats, primitives
from outplay.compiler.front.prelude import texts as prelude
from outplay.compiler.front.templates import chosen, from_table, selected
from outplay.compiler.front.values import NULL, Answer, Call, Composite, Operator, Part, Value, kind
from outplay.compiler.ir import Fault, Int, Op, Refusal
from outplay.compiler.lookups import How
from outplay.game.states import MISSING


@kind
class Text(Composite, Sequence):
    code: Part[Number]
    types = frozenset({str})
    family = "text"

    def known(self, m: Machine) -> Any:
        raw = self.code.raw
        return m.context.texts.text_of(raw) if isinstance(raw, int) else MISSING

    def size(self, m: Machine) -> Int:
        raw = self.code.raw
        return texts.length_of(raw) if isinstance(raw, int) else m.emit(Op.TEXT_LENGTH, raw)

    def at(self, m: Machine, place: Int) -> Value:
        if (known := self.known(m)) is MISSING:
            return text(m.emit(Op.TEXT_AT, self.code.raw, place))
        m.require(len(known))
        return text(from_table(m, tuple(m.context.texts.spelt(known)), place))

    def is_fixed(self, m: Machine) -> bool:
        return True

    def truth(self, m: Machine) -> Int:
        return m.emit(Op.NE, self.code.raw, 0)

    def item(self, m: Machine, index: Value) -> Answer:
        if not isinstance(index, Slice):
            return super().item(m, index)
        places = index.places(m, self.size(m))
        known, ends = self.known(m), [part.known(m) for part in places.parts()]
        if known is not MISSING and MISSING not in ends:
            return m.wrap("".join([known[place] for place in range(*ends)]))
        if places.step.raw != 1:
            return Call(str.join, (text(0), Selection(self, places)))
        return text(m.emit(Op.TEXT_PART, self.code.raw, places.start.raw, places.size(m)))

    def contains(self, m: Machine, wanted: Value) -> Answer:
        return boolean(m.emit(Op.GE, _find(m, self, as_text(m, wanted), Number(0)).raw, 0))

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op is Op.MOD:
            return Call(formats.percent, (self, right))
        if operator.op is Op.MUL and isinstance(right, Number):
            return Call(prelude.repeat, (self, right))
        if right is UNWRITTEN and operator.op is Op.ADD:
            return right
        if right.family != "text":
            return None
        other = as_text(m, right)
        if operator.op is Op.ADD:
            return joined(m, self, other)
        if operator.op in (Op.EQ, Op.NE):
            return boolean(m.emit(Op.EQ, equal(m, self, other), int(operator.op is Op.EQ)))
        if operator.op in ir.COMPARISONS:
            return Call(prelude.compare, (self, other, m.wrap(operator.name)))
        m.throw(TypeError)

    def reflect(self, m: Machine, operator: Operator, left: Value) -> Answer | None:
        if left is UNWRITTEN and operator.op is Op.ADD:
            return left
        return self.operate(m, operator, left) if operator.op is Op.MUL else None

    def is_identical(self, m: Machine, other: Value) -> Int:
        """Python keeps one of each string of one Latin character. Others it may share or not."""
        same = equal(m, self, as_text(m, other))
        code = self.code.raw
        is_single = m.emit(Op.AND, m.emit(Op.GE, code, 0), m.emit(Op.LT, code, 128))
        is_sure = m.emit(Op.LE, same, is_single)
        m.require(is_sure, Fault.NEEDS_PYTHON, "`is` is applied to a str; use `==`")
        return same


def text(code: Int) -> Text:
    return Text(Number(code))


def equal(m: Machine, left: Text, right: Text) -> Int:
    codes = left.code.raw, right.code.raw
    is_plain = all(isinstance(c, int) for c in codes) or any(
        isinstance(c, int) and c >= 0 for c in codes
    )
    return m.emit(Op.EQ if is_plain else Op.TEXT_EQUAL, *codes)


def joined(m: Machine, left: Text, right: Text) -> Value:
    first, second = left.known(m), right.known(m)
    if first == "" or second == "":
        return right if first == "" else left
    if first is not MISSING and second is not MISSING:
        return m.wrap(first + second)
    return text(m.emit(Op.TEXT_JOIN, left.code.raw, right.code.raw))


def as_text(m: Machine, value: Value) -> Text:
    if isinstance(value, Member) and value.family == "text":
        value = value.choose(m, lambda member: m.wrap(str.__str__(member)))
    if isinstance(value, Text):
        return value
    if value.family in (None, "object"):
        raise value.refusal("is used as a str")
    m.throw(TypeError)


@kind
class Member(Composite):
    """Of an Enum that is not an int. It is known by its place among the others."""

    place: Part[Number]
    types: Types

    @property
    def family(self) -> str | None:  # type: ignore[override]
        only = self.sole_type
        bases = {contents.built_in_base(only)} - {object}
        if not bases:
            return "object"
        return "text" if bases == {str} else None

    def choose(self, m: Machine, make: Callable[[Any], Value]) -> Value:
        members = members_of(*self.types)
        place = self.place.raw
        return (
            make(members[place])
            if isinstance(place, int)
            else chosen(m, place, [*map(make, members)])
        )

    def attribute(self, m: Machine, name: str) -> Value | None:
        found = self.choose(m, lambda member: _attribute_of(m, member, name))
        return None if found is NULL else found

    def truth(self, m: Machine) -> Int:
        truths = [int(bool(one)) for one in members_of(*self.types)]
        return selected(m, self.place.raw, truths)

    def is_identical(self, m: Machine, other: Value) -> Int:
        assert isinstance(other, Member)
        return m.emit(Op.EQ, self.place.raw, other.place.raw)

    def operate(self, m: Machine, operator: Operator, right: Value) -> Answer | None:
        if operator.op in (Op.EQ, Op.NE) and right.types == self.types:
            return boolean(m.emit(Op.EQ, self.is_identical(m, right), int(operator.op is Op.EQ)))
        return as_text(m, self).operate(m, operator, right) if self.family == "text" else None

    def length(self, m: Machine) -> Answer:
        return as_text(m, self).length(m)


def _attribute_of(m: Machine, member: Any, name: str) -> Value:
    lookups = m.context.lookups
    m.context.know(type(member))
    lookups.take(How.ATTRIBUTE, type(member), member._name_)
    found = lookups.take(How.FIELD, member, f"_{name}_" if name in ("name", "value") else name)
    return NULL if found is MISSING else m.wrap(found)


def wrap_member(m: Machine, member: enum.Enum) -> Value:
    members = members_of(type(member))
    if not any(member is one for one in members):
        raise Refusal(f"{member!r} is not compiled; use an IntFlag")
    if m.context.lookups.knows(member):
        m.context.lookups.take(How.TYPE, member, "__class__")
    m.context.know(type(member))
    return Member(Number([*map(id, members)].index(id(member))), frozenset({type(member)}))


@native(primitives.of_member)
def _of_member(m: Machine, number: Number, name: Value) -> Value:
    """An attribute of an IntEnum's member."""
    only = number.sole_type
    members = members_of(only)
    matches = [m.emit(Op.EQ, number.raw, int(member)) for member in members]
    m.require(m.fold(Op.OR, matches, 0), Fault.NEEDS_PYTHON, "this flag has several members")
    place = m.fold(Op.ADD, [m.emit(Op.MUL, match, n) for n, match in enumerate(matches)], 0)
    values = [_attribute_of(m, member, name.known(m)) for member in members]
    return chosen(m, m.emit(Op.BELOW, place, len(members)), values)


# What the prelude needs


@native(primitives.as_text)
def _as_text(m: Machine, value: Value) -> Value:
    return value if value is UNWRITTEN else as_text(m, value)


@native(primitives.find)
def _find(m: Machine, whole: Text, part: Text, start: Number) -> Number:
    known, wanted = whole.known(m), part.known(m)
    if known is not MISSING and wanted is not MISSING and isinstance(start.raw, int):
        return Number(known.find(wanted, start.raw))
    table = None
    if known is not MISSING and start.raw == 0:
        spelling = m.context.texts.spelt(known)
        table = m.context.table((0, *(spelling.find(byte) for byte in range(1, 256))))
    return Number(m.emit(Op.TEXT_FIND, whole.code.raw, part.code.raw, start.raw, cell=table))


@native(primitives.digits)
def _digits(m: Machine, number: Number) -> Value:
    if isinstance(number.raw, int):
        return m.wrap(str(number.raw))
    site = m.site(Fault.NEEDS_PYTHON, "an int of more than 64 bits is written as text")
    word = m.emit(Op.FIT, number.raw, -1 << 63, (1 << 63) - 1, site=site)
    return text(m.emit(Op.TEXT_OF_INT, word))


@native(primitives.of_character)
def _of_character(m: Machine, character: Text, name: Value) -> Value:
    """What `ord`, or a method of str, gives for one character."""
    method = ord if name.known(m) == "ord" else getattr(str, name.known(m))
    alphabet, code = m.context.texts, character.code.raw
    if isinstance(code, int):
        return m.wrap(method(character.known(m)))
    answers = [
        m.wrap(method(one or " ") if one != "\0" else method(" ")) for one in alphabet.alphabet
    ]
    m.context.use(alphabet)
    if len(answers) < len(alphabet.alphabet):  # the other case of a letter has been added
        m.unit.is_outdated = True
    return chosen(m, m.emit(Op.BELOW, code, len(answers)), answers)


@native(chr)
def _chr(m: Machine, number: Value, /) -> Value:
    raw = number.as_index(m)
    if isinstance(raw, int):
        m.expect(0 <= raw < 0x110000, ValueError)
        return m.wrap(chr(raw))
    site = m.site(Fault.NEEDS_PYTHON, "chr() makes a character beyond ASCII")
    return text(m.emit(Op.FIT, raw, 1, 127, site=site))


@native(primitives.unwritten)
def _unwritten(m: Machine) -> Value:
    return UNWRITTEN


@native(primitives.is_unwritten)
def _is_unwritten(m: Machine, value: Value) -> Value:
    return boolean(int(value is UNWRITTEN))


# Format strings, which are parsed when the game is compiled

_SPEC = re.compile(r"(?:(.)?([<>^=]))?(\+?)(0?)(\d*)([dsbx]?)")
_PERCENT = re.compile(r"%(?:%|([-0+]?)(\d*)([dirs]))")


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
        if name == "":
            count += 1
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
    if known is MISSING:
        return NONE
    try:
        pieces = _percents(known) if style.known(m) == "%" else _braced(known)
    except ValueError:
        m.throw(ValueError)
    return NONE if pieces is None else Tuple(tuple([m.wrap(piece) for piece in pieces]))
