"""Which kind of value a Python object is: as a constant, and as a resident of memory."""

from __future__ import annotations

import enum
import itertools
import types
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from outplay.compiler import contents
from outplay.compiler.descriptions import (
    axes_of,
    is_data,
    is_plain_array,
    is_real,
    is_tuple,
    is_whole,
)
from outplay.compiler.domains import VACANT
from outplay.compiler.floats import bits_of
from outplay.compiler.front import memory
from outplay.compiler.front.facts import Unplanned
from outplay.compiler.front.kinds.arrays import Array, laid_out
from outplay.compiler.front.kinds.floats import real
from outplay.compiler.front.kinds.functions import Function, Method
from outplay.compiler.front.kinds.literals import NONE, Opaque, opaque
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import (
    Class,
    Game,
    Inline,
    Instance,
    Known,
    Module,
    Record,
)
from outplay.compiler.front.kinds.sequences import Constant, Range, Slice, Tuple, Vector
from outplay.compiler.front.kinds.texts import text, wrap_member
from outplay.compiler.front.library import stand_in
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Anchor, Field, Pool
from outplay.compiler.front.prelude import bystanders, primitives
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import filled, options_of, unite, widen
from outplay.compiler.front.unread import Unread
from outplay.compiler.front.values import NULL, Marker, Value
from outplay.compiler.ir import Op, Refusal
from outplay.compiler.lookups import How, Ignored, Loose
from outplay.game.codecs.base import CODECS, is_built_in, name_of
from outplay.game.states import MISSING, attributes

SHORT_TUPLE, MOST_LEAVES = 8, 16  # of one that is kept item by item
ABSENT, PAUSE = Marker("absent"), Marker("pause")
_MARKERS = {id(primitives.ABSENT): ABSENT, id(primitives.PAUSE): PAUSE, id(MISSING): NULL}


def wrap(m: Machine, constant: Any) -> Value:
    if type(constant) is int:
        return Number(constant)
    if type(constant) is types.FunctionType:
        return Function(constant)
    return next(make(m, constant) for applies, make in _KINDS if applies(constant))


def _admitted(m: Machine, value: Any) -> frozenset[type]:
    m.context.admit(type(value))
    return frozenset({type(value)})


def _leaves(value: Any) -> int:
    return sum(map(_leaves, value[: MOST_LEAVES + 1])) if isinstance(value, tuple) else 1


def is_short(value: Any) -> bool:
    named = hasattr(value, "_fields") and len(value) <= 2 * MOST_LEAVES
    return named or (len(value) <= SHORT_TUPLE and _leaves(value) <= MOST_LEAVES)


def _tuple(m: Machine, items: Any) -> Value:
    kinds = _admitted(m, items)
    return (
        Tuple(tuple([wrap(m, item) for item in items]), kinds)
        if is_short(items)
        else Constant(items)
    )


def _loose(m: Machine, found: Loose) -> Value:
    m.context.given[found.name] = found.step
    m.context.manage(found.name)
    return memory.read(m, Record(m.context.root, Number(0)), found.name)


def _method(m: Machine, method: Any) -> Value:
    if (
        stand_in(method)
        or not m.context.lookups.knows(method)
        or "Random" in type(method.__self__).__name__
    ):
        return Known(method)
    return Method(
        *(
            wrap(m, m.context.lookups.take(How.ATTRIBUTE, method, n))
            for n in ("__func__", "__self__")
        )
    )


def _built_in(m: Machine, function: Any) -> Value:
    """It may be a method of some data, such as `TABLE.get`."""
    lookups, holder = m.context.lookups, function.__self__
    if holder is None or not is_data(holder) or not lookups.knows(function):
        return Known(function)
    found = getattr(type(holder), function.__name__)
    return Method(Known(found), wrap(m, lookups.take(How.ATTRIBUTE, function, "__self__")))


def _object(m: Machine, constant: Any) -> Value:
    if constant is m.context.game:
        raise Refusal("the game is reached through a global here; use self")
    kind = type(constant)
    if not is_built_in(kind) and m.context.lookups.knows(constant):
        m.context.lookups.take(How.TYPE, constant, "__class__")
    if issubclass(kind, type):
        return Class(constant)
    hides_contents = contents.built_in_base(kind) not in (object, types.SimpleNamespace)
    return (
        Instance(constant)
        if contents.is_record(kind) and hides_contents <= is_data(constant)
        else Known(constant)
    )


def _exactly(*kinds: type) -> Callable[[object], bool]:
    return lambda constant: type(constant) in kinds


_SCALARS: list[tuple[Callable[[Any], bool], Callable[[Machine, Any], Value]]] = [
    (_exactly(types.NoneType), lambda m, none: NONE),
    (lambda x: id(x) in _MARKERS, lambda m, marker: _MARKERS[id(marker)]),
    (is_whole, lambda m, number: Number(int(number), _admitted(m, number))),
    (_exactly(str), lambda m, string: text(m.context.texts.code(string))),
    (is_real, lambda m, number: real(bits_of(number), frozenset({type(number)}))),
    (lambda x: isinstance(x, enum.Enum), wrap_member),
    (_exactly(range), lambda m, r: Range(Number(r.start), Number(r.stop), Number(r.step))),
    (lambda x: name_of(type(x)) in bystanders.METHODS, lambda m, x: opaque(name_of(type(x)))),
]
_KINDS = [
    *_SCALARS,
    (_exactly(Ignored), lambda m, ignored: Unread(frozenset({ignored.key}))),
    (is_tuple, _tuple),
    (_exactly(list), lambda m, items: Constant(items)),
    (_exactly(slice), lambda m, s: Slice(wrap(m, s.start), wrap(m, s.stop), wrap(m, s.step))),
    (is_plain_array, lambda m, a: laid_out(m, a.dtype, Constant(a), a.shape, axes_of(a))),
    (_exactly(types.ModuleType), lambda m, module: Module(module)),
    (_exactly(types.MethodType), _method),
    (_exactly(types.BuiltinMethodType, types.MethodWrapperType), _built_in),
    (_exactly(Loose), _loose),
    (lambda anything: True, _object),
]


# Residents


def stored_class(pool: Pool) -> type[Stored]:
    return Vector if pool.is_vector else Record


def _settle_in(m: Machine, value: Any, site: Hashable, name: str) -> Pool:
    """Makes an object a resident. One that can change is in one pool only."""
    context, kind = m.context, contents.kind_of(value)
    if isinstance(kind, type):
        context.admit(kind)
    pool = context.pool_at(site, kind, name)
    if not isinstance(value, tuple):
        unite(m, context.homes.setdefault(id(value), pool), pool)
    (pool := pool.find()).add_resident(value)
    return pool


def _sketch(m: Machine, value: Any, site: Hashable, name: str, long: set[type]) -> Value:
    """A template for a value that a resident holds. Tuples of the `long` classes are in memory."""
    kind = type(value)
    if kind is str:
        m.context.texts.spelt(value)
        return text(0)
    if any(applies(value) for applies, _ in _SCALARS):
        return wrap(m, value)
    if value is m.context.game:
        return Game(value)
    if is_tuple(value) and is_short(value) and kind not in long:
        parts = (_sketch(m, item, (site, n), f"{name}[{n}]", set()) for n, item in enumerate(value))
        return Tuple(tuple(parts), _admitted(m, value))
    if kind is types.MethodType:
        pairs = enumerate(_parts_of(value))
        return Method(*(_sketch(m, part, (site, n), name, set()) for n, part in pairs))
    if is_plain_array(value):
        storage = Vector(_settle_in(m, value, site, name), Number(0))
        shape = [m.hidden(0) for _ in value.shape] if m.context.is_loose(name) else value.shape
        return laid_out(m, value.dtype, storage, shape, axes_of(value))
    if kind in m.context.layouts.inline:
        if kind is frozenset and id(value) not in m.context.layouts.residents:
            raise Unplanned(kind)
        own = sorted(m.context.fields_of(value).items())
        held = (_sketch(m, item, (site, n), f"{name}.{n}", set()) for n, item in own)
        return Inline((*dict(own),), (*held,), _admitted(m, value))
    is_list = contents.built_in_base(kind) is list and not getattr(value, "__dict__", None)
    if is_tuple(value) or is_list or contents.is_record(kind):
        is_unwatched = m.context.lookups.knows(value) and type(_object(m, value)) is Known
        if not is_unwatched:
            return stored_class(pool := _settle_in(m, value, site, name))(pool, Number(0))
    if CODECS[kind].name == "shared" and (
        m.context.lookups.knows(value) or m.context.lookups.find_held(value)
    ):
        return wrap(m, value)
    return Opaque(name_of(kind), f"self.{name}, a {kind.__name__},")


def _adopt(m: Machine, field: Field, values: Sequence[Any]) -> None:
    long = {
        kind
        for one in options_of(field.template or NULL)
        if isinstance(one, Stored)
        for kind in one.types
    }
    if len({len(value) for value in values if type(value) is tuple}) > 1:
        long.add(tuple)
    seen = set[object]()
    for value in (one for one in values if one is not VACANT):
        pattern = (*map(type, value), type(value)) if isinstance(value, tuple) else (type(value),)
        if (
            not (
                _PLAIN.issuperset(pattern) and type(value) not in long and tuple not in pattern[:-1]
            )
            or pattern not in seen
        ):
            seen.add(pattern)
            sketch = _sketch(m, value, field, field.name, long)
            widen(m, field, sketch)
            _rehouse(m, field.template or NULL, value, sketch)
    if isinstance(field.template, Stored):
        field.template.pool.find().put_in_order(values)


_PLAIN = frozenset({int, bool, float, types.NoneType, tuple})


def _rehouse(m: Machine, template: Value, value: Any, sketch: Value) -> None:
    """A short tuple becomes a resident after all, where the template has its class in memory."""
    if isinstance(sketch, Inline) and (inline := _option_for(template, value)):
        for parts in zip(inline.parts(), _parts_of(value), sketch.values, strict=False):
            _rehouse(m, *parts)
    elif isinstance(sketch, Tuple):
        option = _option_for(template, value)
        if isinstance(option, Stored):
            option.pool.find().add_resident(value)
        elif option is not None:
            for parts in zip(option.parts(), value, sketch.items, strict=True):
                _rehouse(m, *parts)


def _parts_of(value: Any) -> Any:
    """Of a short tuple, a method or an inline object. A frozenset has none that are objects."""
    if type(value) is types.MethodType:
        return value.__func__, value.__self__
    return value if isinstance(value, tuple) else [v for _, v in sorted(attributes(value).items())]


def _option_for(template: Value, value: Any) -> Value | None:
    """The option that stands for a tuple, an array or an object."""
    kinds = {contents.kind_of(value)}
    for option in options_of(template):
        if isinstance(option, Array):
            if {option.dtype} == kinds and len(option.shape) == value.ndim:
                return option
        elif isinstance(option, Method):
            if option.types == kinds:
                return option
        elif isinstance(option, Inline):
            is_alike = kinds == {frozenset} or [*option.names] == sorted(attributes(value))
            if option.types == kinds and is_alike:
                return option
        elif (
            isinstance(option, Stored | Tuple)
            and option.types == kinds
            and (isinstance(option, Stored) or len(option.items) == len(value))
        ):
            return option
    return None


def references(template: Value, value: Any) -> Iterator[tuple[Pool, Any]]:
    """The residents that a field's value refers to."""
    option = _option_for(template, value)
    if isinstance(option := option.storage if isinstance(option, Array) else option, Stored):
        yield option.pool.find(), value
    elif isinstance(option, Tuple | Inline | Method):
        for part, item in zip(option.parts(), _parts_of(value), strict=False):
            yield from references(part, item)


def _resident_value(m: Machine, template: Value, value: Any) -> Value:
    """What a field that never changes holds."""
    if value is m.context.game:
        return Game(value)
    if value is VACANT:
        return filled(template, itertools.repeat(0))
    option = _option_for(template, value)
    if isinstance(option, Inline) and type(value) is frozenset:
        return _sketch(m, value, None, "", set())
    if isinstance(option, Tuple | Inline | Method):
        pairs = zip(option.parts(), _parts_of(value), strict=True)
        return option.with_parts(iter([_resident_value(m, *pair) for pair in pairs]))
    if isinstance(option, Array):
        storage: Any = _resident_value(m, option.storage, value)
        return laid_out(m, option.dtype, storage, value.shape, axes_of(value))
    if isinstance(option, Stored):
        pool = option.pool.find()
        return type(option)(pool, Number(pool.add_resident(value)))
    name = name_of(type(value))
    found = (o for o in options_of(template) if isinstance(o, Opaque) and o.name == name)
    return next(found, None) or wrap(m, value)


memory.Residents.adopt, memory.Residents.value = staticmethod(_adopt), staticmethod(_resident_value)


def as_resident(m: Machine, value: Any, name: str) -> Stored:
    pool = memory.used(m, _settle_in(m, value, id(value), name))
    return stored_class(pool)(pool, Number(pool.places[id(value)]))


def in_memory(m: Machine, constant: Any, like: Value | None) -> Value:
    """A constant list, tuple, array or object, as a resident."""
    context = m.context
    if type(constant) in context.layouts.inline:
        if type(constant) is not frozenset:
            raise Unplanned(type(constant))
        return _sketch(m, constant, None, "", set())
    pool = _settle_in(m, constant, id(constant), "")
    if like:
        for option in options_of(like):
            if isinstance(option, Stored) and option.types == {pool.kind}:
                unite(m, option.pool, pool)
    (pool := pool.find()).learn("has_shared")
    anchor = context.anchors.setdefault(id(constant), Anchor(pool, constant))
    m.unit.anchors.append(anchor)
    place = (
        m.emit(Op.ADDRESS, about=anchor)
        if memory.used(m, pool).is_open
        else pool.places[id(constant)]
    )
    return stored_class(pool)(pool, Number(place))
