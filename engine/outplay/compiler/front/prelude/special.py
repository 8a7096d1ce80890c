"""What Python does around special methods, classes, copies and calls."""

import copy
import dataclasses
import enum
import functools
import operator
import random
import sys
import typing
from collections.abc import Iterator
from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    PAUSE,
    attributes_of,
    cache_key,
    cache_result,
    deep_copy,
    is_exactly_bool,
    is_iterator,
    is_sequence,
    memo_of,
    new,
    plainly,
    put_back,
    refuse,
    set_plainly,
    shallow_copy,
    shuffle,
    special_method,
    take_out,
    unwritten,
)

VALUES_ARE_MEMBERS = sys.version_info >= (3, 12)  # for `in` and an Enum


def operate(methods: Any, symbol: str, left: Any, right: Any) -> Any:
    if not methods:
        return plainly(symbol, left, right)
    method, own, other = methods[0]
    result = method(own, other)
    return operate(methods[1:], symbol, left, right) if result is NotImplemented else result


def negated(method: Any, own: Any, other: Any) -> Any:
    result = method(own, other)
    return result if result is NotImplemented else not result


def same(left: Any, right: Any) -> bool:
    """An object is taken to equal itself, so that this need not ask `is`."""
    return bool(left == right)


def length(method: Any, value: Any) -> int:
    count = index(method(value))
    if count < 0:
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
    return iterator if is_iterator(iterator) else _stepping(iterator)


def _stepping(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            item = PAUSE
        yield item


def until(function: Any, sentinel: Any) -> Iterator[Any]:
    while True:
        try:
            item = function()
        except StopIteration:
            return
        if item == sentinel:
            return
        yield item


def by_index(method: Any, value: Any) -> Iterator[Any]:
    place = 0
    while True:
        try:
            item = method(value, place)
        except IndexError:
            return
        yield item
        place += 1


def contains(method: Any, container: Any, wanted: Any) -> bool:
    return bool(method(container, wanted))


def divide(left: int, right: int) -> tuple[int, int]:
    return left // right, left % right


# Calls


def call_with(function: Any, args: Any, /, **named: Any) -> Any:
    return function(*tuple(args), **named)


def call_with_many(function: Any, args: Any, /, **named: Any) -> Any:
    """For arguments whose number is not known when the game is compiled."""
    if function is zip and not named:
        return _columns([row if is_sequence(row) else iter(row) for row in args])
    if function is print:
        for value in args:
            print(value, **named)
        return None
    if function is min or function is max:
        return function(args[0] if len(args) == 1 else args, **named)
    if len(args) == 2:
        return function(args[0], args[1], **named)
    if len(args) == 3:
        return function(args[0], args[1], args[2], **named)
    if len(args) == 4:
        return function(args[0], args[1], args[2], args[3], **named)
    if len(args) == 1:
        return function(args[0], **named)
    return (
        refuse("`*` gives none or over four arguments, and their number varies")
        if args
        else function(**named)
    )


def _columns(rows: Any) -> Iterator[Any]:
    """Each item is read only when its column is asked for. Several rows may be one iterator."""
    place = 0
    while rows:
        column = []
        for row in rows:
            if is_sequence(row):
                item = row[place] if place < len(row) else PAUSE
            else:
                item = next(row, PAUSE)
            if item is PAUSE:
                return
            column.append(item)
        yield tuple(column)
        place += 1


def call_partial(function: Any, first: Any, given: Any, /, *args: Any, **named: Any) -> Any:
    return function(*first, *args, **(dict(**given) | named))


@stands_for(functools.partial)
def partial(function: Any, /, *first: Any, **given: Any) -> Any:
    return lambda *args, **named: function(*first, *args, **(given | named))


def cached(function: Any, /, *args: Any, **named: Any) -> Any:
    """A cache that saves a recursion lasts for a call of a game's method. See `kinds.keys`."""
    cache_key((args, tuple(named.values())) if named else args)
    memo = memo_of(function, {})
    if memo is None or named:
        result = function(*args, **named)
    elif (result := memo.get(args, ABSENT)) is ABSENT:
        result = memo[args] = function(*args)
    return cache_result(function, result)


def cached_property(function: Any, holder: Any, name: str) -> Any:
    set_plainly(holder, name, result := function(holder))
    return result


def relay(stored: Any) -> Iterator[Any]:
    while True:
        yield step(stored)


def step(stored: Any) -> Any:
    iterator = take_out(stored)
    for item in iterator:
        put_back(stored, iterator)
        return item
    put_back(stored, iterator)
    return PAUSE


@stands_for(typing.cast)
def cast(kind: Any, value: Any) -> Any:
    return value


@stands_for(random.shuffle)
def shuffle_(items: Any) -> None:
    shuffle(items)


def leave(method: Any, error: Any) -> Any:
    """Calls `__exit__` for an error. It gets no traceback that it could read."""
    return method(type(error), error, unwritten())


@stands_for(operator.itemgetter)
def itemgetter(first: Any, /, *more: Any) -> Any:
    return lambda held: tuple([held[key] for key in (first, *more)]) if more else held[first]


def _dotted(holder: Any, name: str) -> Any:
    first, _, rest = name.partition(".")
    return _dotted(getattr(holder, first), rest) if rest else getattr(holder, first)


def _each_attribute(holder: Any, names: Any) -> Any:
    return (_dotted(holder, names[0]), *_each_attribute(holder, names[1:])) if names else ()


@stands_for(operator.attrgetter)
def attrgetter(first: str, /, *more: str) -> Any:
    return lambda held: _each_attribute(held, (first, *more)) if more else _dotted(held, first)


@stands_for(operator.methodcaller)
def methodcaller(name: str, /, *args: Any, **named: Any) -> Any:
    return lambda holder: getattr(holder, name)(*args, **named)


class _Ranked:
    def __init__(self, item: Any, compare: Any) -> None:
        self.item, self.compare = item, compare

    def __lt__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) < 0

    def __gt__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) > 0

    def __eq__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) == 0


stands_for(functools.cmp_to_key)(lambda mycmp: lambda item: _Ranked(item, mycmp))


# Objects


def construct(kind: Any, /, *args: Any, **named: Any) -> Any:
    made = kind.__new__(kind, *args, **named)
    if isinstance(made, kind) and (start := special_method(made, "init")) is not None:
        start(made, *args, **named)
    return made


_PLAIN_ERRORS = Exception, ValueError, TypeError, LookupError, KeyError, IndexError, RuntimeError


@stands_for(object.__init__)
def start_object(made: Any, /, *args: Any, **named: Any) -> None:
    """It has nothing to do."""


@stands_for(*{kind.__init__ for kind in _PLAIN_ERRORS})
def start_error(made: Any, /, *args: Any) -> None:
    made.args = args


@stands_for(hasattr)
def hasattr_(holder: Any, name: str, /) -> bool:
    return getattr(holder, name, ABSENT) is not ABSENT


class Namespace:
    """An object's `__dict__`, as far as it is used for copying."""

    def __init__(self, holder: Any) -> None:
        self.holder = holder

    def items(self) -> Any:
        return attributes_of(self.holder)

    def copy(self) -> Any:
        return Namespace(shallow_copy(self.holder))

    def update(self, other: Any) -> None:
        for name, value in other.items():
            set_plainly(self.holder, name, value)

    def __getattr__(self, _: Any = None, __: Any = None) -> Any:
        return refuse("__dict__ compiles only for copying; use the attribute by its name")

    __eq__ = __len__ = __iter__ = __contains__ = __getattr__
    __getitem__ = __setitem__ = __delitem__ = __getattr__


def namespace_of(holder: Any) -> Namespace:
    return Namespace(holder)


def replace_attributes(holder: Any, other: Any) -> None:
    names = [name for name, _ in other.items()]
    for name, _ in attributes_of(holder):
        if name not in names:
            refuse("this drops attributes by replacing __dict__, which is not compiled")
    Namespace(holder).update(other)


@stands_for(copy.deepcopy)
def deepcopy(value: Any, memo: Any = None) -> Any:
    if memo is not None and value is not None and not isinstance(value, (int, float, str)):
        if memo:  # what the copies share in Python, they would not share here
            refuse("a memo that deepcopy has used is not compiled; leave it out if none is shared")
        memo[0] = None
    own = special_method(value, "deepcopy")
    return deep_copy(value) if own is None else own(value, {})


@stands_for(copy.copy)
def copy_(value: Any) -> Any:
    own = special_method(value, "copy")
    return shallow_copy(value) if own is None else own(value)


def call_copy(value: Any) -> Any:
    return value.copy()


def copy_list(items: Any) -> Any:
    list.extend(made := new(type(items)), items)
    return made


@stands_for(dataclasses.replace)
def replace(record: Any, /, **changes: Any) -> Any:
    for name, field in type(record).__dataclass_fields__.items():
        if field.init and name not in changes:
            changes[name] = getattr(record, name)
    return type(record)(**changes)


def member_named(pairs: Any, wanted: Any) -> Any:
    for name, member in pairs:
        if name == wanted:
            return member
    raise KeyError


def member_worth(is_plain: bool, members: Any, wanted: Any) -> Any:
    for member in members:
        if member is wanted or member.value == wanted:
            return member
    if not is_plain:
        refuse("this Enum has no such member, and its own _missing_ is not compiled")
    raise ValueError


def is_member(kind: Any, wanted: Any) -> Any:
    if isinstance(wanted, enum.Enum):
        return isinstance(wanted, kind) and wanted in tuple(kind)
    if not VALUES_ARE_MEMBERS:
        raise TypeError
    return any(member.value == wanted for member in kind)


def match_keys(subject: Any, keys: Any) -> Any:
    found: Any = ()
    for key in keys:
        if (value := subject.get(key, ABSENT)) is ABSENT:
            return None
        found = (*found, value)
    return found


def match_class(subject: Any, kind: Any, names: Any, count: int) -> Any:
    if not isinstance(subject, kind):
        return None
    if count == 1 and (
        kind is int or kind is str or kind is float or kind is tuple or kind is list
    ):
        return (subject,)
    found: Any = ()
    for name in (*(kind.__match_args__[:count] if count else ()), *names):
        if (value := getattr(subject, name, ABSENT)) is ABSENT:
            return None
        found = (*found, value)
    return found
