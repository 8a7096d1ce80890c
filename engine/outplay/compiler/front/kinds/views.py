"""Hashing a view or a move, as `game.views` does."""

from __future__ import annotations

from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import AnyObject, Game, Inline, Instance, Object, Record
from outplay.compiler.front.kinds.sequences import Sequence, Tuple
from outplay.compiler.front.kinds.texts import Member, Text
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude.views import AT_ONCE, fold_run, fold_tagged
from outplay.compiler.front.spilling import fields_of
from outplay.compiler.front.values import NULL, Answer, Call, Value, kind
from outplay.game import views
from outplay.game.codecs.containers import is_subclassed
from outplay.game.states import MISSING


@kind
class Run(Tuple):
    """Some of the items of a tuple."""


@kind
class Bare(Tuple):
    """A value that is to be folded in without the tag of its kind."""


@native(views.folded)
def _folded(m: Machine, code: Value, value: Value) -> Answer:
    if isinstance(value, Bare):
        return _bare(m, code, value.items[0])
    if isinstance(value, Run):
        first, rest = value.items[: AT_ONCE - 1], Run(value.items[AT_ONCE - 1 :])
        parts = *first, rest, *[Run(())] * (AT_ONCE - 1 - len(first))
        return Call(fold_run, (code, *parts)) if first else code
    if isinstance(value, Number | Float | Member | Tuple):
        if len(tags := {*map(views.kind_tag, value.types)}) > 1:
            m.context.need_exact_types()
        if len(tags) > 1 or (isinstance(value, Tuple) and value.sole_type.__dictoffset__):
            raise value.refusal("is in a view or a move")
        if kind_tag := max(tags):
            return Call(fold_tagged, (code, Bare((value,)), Number(kind_tag)))
    elif any(map(is_subclassed, value.types)):
        raise value.refusal("is in a view or a move")
    return _bare(m, code, value)


def _bare(m: Machine, code: Value, value: Value) -> Answer:
    if isinstance(value, Tuple):
        tag = Number(views.SEQUENCE ^ len(value.items))
        return Call(fold_tagged, (code, Run(value.items), tag))
    if isinstance(value, Number):
        return Call(views.fold_int, (code, Number(value.raw)))
    if isinstance(value, Member):
        name = value.choose(m, lambda member: Number(views.text_hash(member._name_)))
        return Call(views.mixed, (code, name))
    if isinstance(value, Text):
        if (known := value.known(m)) is not MISSING:
            return Call(views.mixed, (code, Number(views.text_hash(known))))
        return Call(views.fold_text, (code, value))
    if isinstance(value, Float):
        return Call(views.fold_float, (code, value))
    if isinstance(value, Sequence):
        return Call(views.fold_items, (code, value))
    if value is NONE or (isinstance(value, AnyObject) and not isinstance(value, Game)):
        if folder := views.folder_for(value.sole_type):
            return Call(folder, (code, value))
        if not hasattr(value.sole_type, "as_integer_ratio"):
            return _object(m, code, value)
    raise value.refusal("is in a view or a move")


def _object(m: Machine, code: Value, value: Value) -> Answer:
    is_data = isinstance(value, Object | Record | Instance | Inline)
    fields = fields_of(m, value) if is_data else {}
    pairs = {name: held for name, held in fields.items() if held is not NULL}
    if not pairs:
        raise value.refusal("is in a view or a move")
    tag = Number(views.tag_for(value.sole_type))
    return Call(fold_tagged, (code, Tuple((*(pairs[name] for name in sorted(pairs)),)), tag))
