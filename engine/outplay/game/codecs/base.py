"""What a codec must answer, and the walks that copy and picture a value."""

from __future__ import annotations

import copy
import copyreg
import enum
import functools
import gc
import hashlib
import types
import weakref
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, ClassVar, TypeVar

C = TypeVar("C", bound="type[Codec]")

MISSING: Any = object()
ATOMS = frozenset({int, bool, str, bytes, float, type(None)})
_IMMUTABLE_TYPE = 1 << 8
_KEPT = 512
CACHED: Any = type(functools.cache(len))
_METHODS = types.BuiltinMethodType, types.MethodWrapperType
REFERENCES = frozenset(
    {types.FunctionType, CACHED, weakref.ReferenceType, *weakref.ProxyTypes, *_METHODS}
)
_ENDS = type, types.ModuleType, enum.Enum, types.CodeType
MOST_FOLLOWED = 100_000
RECORD = "_outplay_record"  # a game keeps its moves under this name, beside its position

Memo = dict[Any, Any]
# Keys of a copy's memo: the classes and functions met, by their ids; the callables that may lead
# back into the state; and in a second pass, the ids of the state's parts.
MET, CALLABLES, STATE = "met", "callables", "state"


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def is_built_in(kind: type) -> bool:
    """Whether a class is written in C, so that nobody can change it."""
    return bool(kind.__flags__ & _IMMUTABLE_TYPE)


def name_of(named: Any) -> str:
    module = getattr(named, "__module__", None)
    return f"{module}.{getattr(named, '__qualname__', getattr(named, '__name__', None))}"


@functools.lru_cache(maxsize=256)
def slot_names(kind: type) -> tuple[str, ...]:
    return tuple(
        name
        for base in kind.__mro__
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    )


def attributes(game: object) -> dict[str, Any]:
    """The instance's own attributes, slots included. The result must not be changed."""
    own: dict[str, Any] = getattr(game, "__dict__", {})
    if RECORD in own:
        own = {name: value for name, value in own.items() if name != RECORD}
    kind: type = type(game)
    if slots := slot_names(kind):
        return own | {name: getattr(game, name) for name in slots if hasattr(game, name)}
    return own


class Codec:
    """This one serves a value of no known kind, by what `copy` sees of it."""

    name: ClassVar[str] = "other"  # by which the compiler and a book's sketch know the kind
    has_identity: ClassVar[bool] = True  # whether a second name for a value differs from a copy

    def __init__(self, kind: type) -> None:
        self.kind, self.label = kind, name_of(kind)

    @staticmethod
    def suits(kind: type) -> bool:
        return True

    def copy(self, value: Any, memo: Memo) -> Any:
        """`memo` is that of `copy.deepcopy`, and does not hold the value yet."""
        for part in within([value], memo):
            kind = type(part)
            if kind in REFERENCES:  # which `deepcopy` leaves as they are, unless the memo has them
                copied(part, memo)
            elif kind is object or not is_built_in(kind):
                memo.setdefault(MET, {})[id(kind)] = kind
        return copy.deepcopy(value, memo)

    def parts(self, value: Any) -> Iterable[Any]:
        """All that the rules could tell it from another of its class by, in order."""
        return _reduced(value)

    def exact(self, value: Any, seen: Memo) -> Any:
        return self.label, [p if type(p) in ATOMS else exact(p, seen) for p in self.parts(value)]

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        """A picture without types or orders. Books of format 1 rest on it, so it cannot change."""
        return self.kind.__qualname__, loose(_reduced(value)[1:], parents)

    def written(self, value: Any) -> Any:
        """As JSON, for a book's sketch. Raises TypeError if that cannot be."""
        if not (own := attributes(value)) or callable(value):
            raise TypeError
        return ["object", {name: written(item) for name, item in own.items()}]


def _reduced(value: Any) -> list[Any]:
    reduce = copyreg.dispatch_table.get(type(value))  # as for a compiled pattern
    parts = reduce(value) if reduce else value.__reduce_ex__(4)  # a name, if it makes no copy
    return [[*part] if isinstance(part, Iterator) else part for part in parts]


_REGISTERED: list[type[Codec]] = [Codec]
# By a tag of `written`: makes a value from its content, with the classes of the one it replaces.
READERS: dict[str, Callable[[Any, Any], Any]] = {}


def registered(codec: C) -> C:
    _REGISTERED.append(codec)
    _REGISTERED.sort(key=lambda one: -len(one.__mro__))
    CODECS.clear()
    return codec


class _Codecs(dict[type, Codec]):
    def __missing__(self, kind: type) -> Codec:
        if len(self) > _KEPT:
            self.clear()
        found = self[kind] = next(codec for codec in _REGISTERED if codec.suits(kind))(kind)
        return found


CODECS = _Codecs()

# Tables of masks are long tuples. Remembering them makes a copy cost no more than the position.
# Each is kept alive here, so that its id stays its own.
TABLES: dict[int, tuple[Any, ...]] = {}
_digests: dict[object, tuple[object, bytes]] = {}
LONG_TUPLE = 6


def is_immutable(value: object) -> bool:
    if type(value) in ATOMS or id(value) in TABLES or type(value) is range:
        return True
    if not isinstance(value, tuple | frozenset) or hasattr(value, "__dict__"):
        return False
    if ATOMS.issuperset(map(type, value)):
        if len(value) <= 64:  # such as a board, which is soon dropped
            return True
    elif not all(map(is_immutable, value)):
        return False
    if isinstance(value, tuple) and len(value) > LONG_TUPLE:
        if len(TABLES) > _KEPT:
            TABLES.clear()
        TABLES[id(value)] = value
    return True


def boiled_down(table: object, picture: Callable[[Any], Any], least: int) -> Any:
    """A table's picture or, if its text is long, a digest that is worked out only once."""
    if known := _digests.get(key := (id(table), least)):
        return known[1]
    if len(text := repr(found := picture(table))) < least:
        return found
    if len(_digests) > _KEPT:
        _digests.clear()
    _digests[key] = table, (short := hashlib.blake2b(text.encode(), digest_size=16).digest())
    return short


def copied(value: Any, memo: Memo) -> Any:
    if type(value) in ATOMS:
        return value
    return memo[id(value)] if id(value) in memo else CODECS[type(value)].copy(value, memo)


# By their ids, the constants that only identity tells apart, such as `X, O = Piece(), Piece()`.
# Each is kept alive here, with the name that stands for it in every picture.
NAMED: dict[int, tuple[object, str]] = {}


def exact(value: Any, seen: Memo) -> Any:
    """A picture made of atoms, tuples and lists, which shows every type, every order, and every
    second name for one object."""
    if (kind := type(value)) in ATOMS:
        return value
    if id(value) in NAMED:
        return "constant", id(value)
    codec = CODECS[kind]
    if codec.has_identity:
        if (identity := id(value)) in seen:
            return "again", seen[identity][0]
        seen[identity] = len(seen), value
    return codec.exact(value, seen)


def loose(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """A hashable picture. Equal states give equal pictures, with equal reprs."""
    if type(value) is int:
        return value
    if id(value) in NAMED:
        return "constant", NAMED[id(value)][1]
    if id(value) in parents:
        return "cycle", parents.index(id(value))
    return CODECS[type(value)].loose(value, (*parents, id(value)))


def written(value: Any) -> Any:
    return CODECS[type(value)].written(value)


def read(data: Any, like: Any) -> Any:
    """Classes come from `like`, the value that this one replaces, and never from the file."""
    return READERS[data[0]](data[1], like) if isinstance(data, list) else data


def held(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return MISSING


def variables(value: Any) -> list[Any]:
    """What one of these REFERENCES holds on to."""
    kind = type(value)
    if kind is types.FunctionType:
        defaults = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
        return [*map(held, value.__closure__ or ()), *defaults]
    if kind is weakref.ReferenceType:
        return [value()]
    if kind in weakref.ProxyTypes:
        return [value.__sizeof__.__self__]
    return [value.__wrapped__ if kind is CACHED else value.__self__]


def is_fixed(value: Any) -> bool:
    return type(value) not in REFERENCES and (is_immutable(value) or isinstance(value, _ENDS))


def within(
    values: Iterable[Any], known: Container[int] = (), through: bool = False
) -> Iterator[Any]:
    """These values and the data that they lead to, short of what is `known`. It may go `through`
    closures."""
    waiting, seen = [*values], set[int]()
    while waiting and len(seen) < MOST_FOLLOWED:
        value = waiting.pop()
        if id(value) not in seen and id(value) not in known and not is_fixed(value):
            seen.add(id(value))
            yield value
            if type(value) not in REFERENCES:
                waiting += gc.get_referents(value)
            elif through:
                waiting += variables(value)
