"""Strings, and the members of Enums. `compiler.texts` says how a string is one integer."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import Any

from outplay.compiler import contents, ir, texts
from outplay.compiler.domains import members_of
from outplay.compiler.forms import Types
from outplay.compiler.front.kinds.literals import NONE, UNWRITTEN
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.sequences import Range, Sequence, Slice
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import bulk, formats, primitives
from outplay.compiler.front.prelude import texts as prelude
from outplay.compiler.front.templates import chosen, from_table, selected
from outplay.compiler.front.values import NULL, Answer, Call, Composite, Operator, Part, Value, kind
from outplay.compiler.front.windows import difference
from outplay.compiler.ir import Fault, Int, Op, Refusal, Var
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
        if isinstance(raw, int):
            return texts.length_of(raw)
        is_cut = raw.op in (Op.TEXT_PART, Op.TEXT_SLICE)
        return raw.args[2] if is_cut else m.emit(Op.TEXT_LENGTH, raw)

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
        step = _end(m, index.step)
        m.expect(step is None or m.emit(Op.NE, step, 0), ValueError)
        start, stop = _end(m, index.start), _end(m, index.stop)
        known = self.known(m)
        if known is not MISSING and not any(isinstance(end, Var) for end in (start, stop, step)):
            return m.wrap(known[start:stop:step])
        if step is None or step == 1:
            return _part(m, self, start, stop)
        return _stepped(m, self, start, stop, step)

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


def _end(m: Machine, given: Value) -> Int | None:
    return None if (end := given.settled(m)) is NONE else end.as_index(m)


def _from_start(m: Machine, place: Int, size: Int, lowest: Int) -> Int:
    """A negative place counts from the end."""
    if isinstance(place, int) and place >= 0:
        return place
    wrapped = m.emit(Op.SELECT, m.emit(Op.LT, place, 0), m.emit(Op.ADD, place, size), place)
    return m.emit(Op.MAX, wrapped, lowest)


def _part(m: Machine, whole: Text, start: Int | None, stop: Int | None) -> Text:
    size = whole.size(m)
    first = m.emit(Op.MIN, _from_start(m, start, size, 0), size) if start else 0
    last = size if stop is None else m.emit(Op.MIN, _from_start(m, stop, size, 0), size)
    count = m.emit(Op.MAX, m.emit(Op.SUB, last, first), 0)
    if stop is not None and (most := difference(stop, start or 0)) is not None and most >= 0:
        count = m.emit(Op.MIN, count, most)  # which changes only its range
    return text(m.emit(Op.TEXT_PART, whole.code.raw, first, count))


def _stepped(m: Machine, whole: Text, start: Int | None, stop: Int | None, step: Int) -> Text:
    """It has no branch on the direction, so that a search can still tell where it was cut from."""
    size, is_forward = whole.size(m), m.emit(Op.GT, step, 0)
    low = m.emit(Op.SUB, is_forward, 1)
    high = m.emit(Op.ADD, size, low)

    def clamped(end: Int | None, forwards: Int, backwards: Int, most: Int) -> Int:
        if end is None:
            return m.emit(Op.SELECT, is_forward, forwards, backwards)
        return m.emit(Op.MIN, _from_start(m, end, size, low), most)

    # A start beyond the stop does no harm, and left alone it may stay a constant.
    first = clamped(start, low, high, m.emit(Op.SELECT, is_forward, texts.LONGEST, high))
    last = clamped(stop, high, low, high)
    step = m.emit(Op.MAX, m.emit(Op.MIN, step, texts.LONGEST), -texts.LONGEST)
    count = Range(Number(first), Number(last), Number(step)).size(m)
    return text(m.emit(Op.TEXT_SLICE, whole.code.raw, first, count, step, last))


def _source(m: Machine, part: Text) -> tuple[Int, Int, Int, Int]:
    """A string, and the start, stop and step that cut this one from it.

    A search looks there, so a slice that is only searched is never made.
    """
    code = part.code.raw
    if isinstance(code, Var) and code.op is Op.TEXT_SLICE:
        whole, start, _, step, stop = code.args
        return whole, start, stop, step
    return code, 0, part.size(m), 1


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
    code, first, stop, step = _source(m, whole)
    if start.raw == 0:
        table = None
        if known is not MISSING:
            spelling = m.context.texts.spelt(known)
            table = m.context.table((1, *(spelling.find(byte) + 1 for byte in range(1, 256))))
        found = m.emit(Op.TEXT_FIND, code, part.code.raw, first, stop, step, cell=table)
        return Number(m.emit(Op.SUB, found, 1))
    skipped = m.emit(Op.MIN, m.emit(Op.MAX, start.raw, 0), size := whole.size(m))
    first = m.emit(Op.ADD, first, m.emit(Op.MUL, skipped, step))
    found = m.emit(Op.TEXT_FIND, code, part.code.raw, first, stop, step)
    is_found = m.emit(Op.AND, m.emit(Op.GT, found, 0), m.emit(Op.LE, start.raw, size))
    return Number(
        m.emit(Op.SELECT, is_found, m.emit(Op.SUB, m.emit(Op.ADD, skipped, found), 1), -1)
    )


@native(bulk.begin_text)
def _begin_text(m: Machine, length: Number) -> Value:
    return Number(m.emit(Op.TEXT_BEGIN, length.raw))


@native(bulk.add_text)
def _add_text(m: Machine, end: Number, piece: Text) -> Value:
    return end if piece.code.raw == 0 else Number(m.emit(Op.TEXT_ADD, end.raw, piece.code.raw))


@native(bulk.end_text)
def _end_text(m: Machine, end: Number, length: Number) -> Value:
    return text(m.emit(Op.TEXT_END, end.raw, length.raw))


@native(bulk.count_character)
def _count_character(m: Machine, whole: Text, character: Text) -> Number:
    known, wanted = whole.known(m), character.known(m)
    if known is not MISSING and wanted is not MISSING:
        return Number(known.count(wanted))
    code, *ends = _source(m, whole)
    return Number(m.emit(Op.TEXT_COUNT, code, character.code.raw, *ends))


@native(bulk.replace_character)
def _replace_character(m: Machine, whole: Text, old: Text, new: Text) -> Value:
    known = [one.known(m) for one in (whole, old, new)]
    if MISSING not in known:
        return m.wrap(str.replace(*known))
    code, flip = old.code.raw, m.emit(Op.XOR, old.code.raw, new.code.raw)
    return text(m.emit(Op.TEXT_FLIP, whole.code.raw, code, code, 0, flip))


_CASE_BIT = 32
_LETTERS = {"lower": (*b"AZ", 0), "upper": (*b"az", 0), "swapcase": (*b"az", _CASE_BIT)}


@native(bulk.recased)
def _recased(m: Machine, whole: Text, name: Value) -> Value:
    method, alphabet = name.known(m), m.context.texts
    if (known := whole.known(m)) is not MISSING:
        return m.wrap(getattr(known, method)())
    m.context.use(alphabet)
    if any(getattr(one, method)() != one for one in alphabet.alphabet[len(texts.ASCII) :]):
        return NONE
    return text(m.emit(Op.TEXT_FLIP, whole.code.raw, *_LETTERS[method], _CASE_BIT))


@native(primitives.digits)
def digits(m: Machine, number: Number) -> Value:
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
