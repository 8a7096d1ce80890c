"""Python values as the translator knows them.

A number is an `ir.Int`. Everything else is a tree: its `tag` is known at compile time, and its
leaves are numbers. Two trees of one shape can share the code that follows them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from outplay.compiler.ir import Int, Refusal, Var
from outplay.compiler.schemas import Record, Seq, kind_of
from outplay.states import is_numpy_scalar


class WouldRaise(Exception):
    """Python raises on this path, which the game most likely never takes."""


class Tree:
    __slots__ = ("parts", "tag")

    def __init__(self, tag: Any = None, *parts: Any) -> None:
        self.tag = tag
        self.parts = parts


Value: TypeAlias = Int | Tree


class Const(Tree):
    """A Python object that is known now."""


class Marker(Tree):
    """A value that has no contents."""


class Typed(Tree):
    """A NumPy scalar. Tag: the dtype's name."""


class Tup(Tree):
    """An immutable sequence. Tag: its kind and its field names."""


class View(Tree):
    """A sequence in memory. Tag: its schema. Part: its number among those of that schema."""


class Range(Tree):
    """Parts: start, stop, step."""


class Slice(Tree):
    """Parts: start, stop, step."""


class Closure(Tree):
    """A nested function. Tag: its code and its globals' owner. Parts: defaults, cells."""


class Outer(Tree):
    """A finished function's variable. Tag: the inner function, and the cell's place."""


class Method(Tree):
    """Parts: the function, and the object it is bound to."""


class Super(Tree):
    """Tag: the class to search after."""


class Ref(Tree):
    """Tag: the heap address of one of the mutable objects below."""


class Box(Tree):
    """A variable shared with a nested function."""


class Items(Tree):
    """A list of known length. Tag: the place that made it."""


class Buffered(Tree):
    """A list in memory. Tag: its buffer and its kind. Part: its length."""


class Cursor(Tree):
    """An iterator. Tag: its place and length, if it is unrolled. Parts: sequence, place."""


class Paused(Tree):
    """A frame that is not running. See `machine.Frame`."""


NULL = Marker("null")
GAME = Marker("game")
SPENT = Marker("spent")  # a generator that is running, or has finished
NONE = Const(None)

ARRAY_VIEW = "array view"  # the kind of a copy that NumPy would have made a view


def tup(items: Any, kind: str = "tuple", fields: tuple[str, ...] = ()) -> Tup:
    return Tup((kind, fields), *items)


def wrap(value: object) -> Value:
    if isinstance(value, int):
        return int(value)
    if is_numpy_scalar(value):
        return Typed(value.dtype.name, int(value))  # type: ignore[attr-defined, call-overload]
    if isinstance(value, range):
        return Range(None, value.start, value.stop, value.step)
    if isinstance(value, slice):
        return Slice(None, wrap(value.start), wrap(value.stop), wrap(value.step))
    if type(value) is tuple and len(value) <= 8 and all(isinstance(item, int) for item in value):
        return tup(map(int, value))
    return NONE if value is None else Const(value)


def is_number(value: Value) -> bool:
    return isinstance(value, int | Var | Typed)


def number(value: Value) -> Int:
    if isinstance(value, Typed):
        inner: Int = value.parts[0]
        return inner
    if value is NONE:
        raise WouldRaise
    if isinstance(value, Tree):
        raise Refusal(f"{name_of(value)} stands where only an int can be compiled")
    return value


def name_of(value: Value) -> str:
    if isinstance(value, Const):
        return "None" if value is NONE else f"a {type(value.tag).__name__}"
    return "an int" if is_number(value) else "the game" if value is GAME else "a sequence or object"


def sequence_kind(value: Value, heap: dict[int, Tree]) -> str | None:
    """ "list", "tuple", "array" or "range"; None for anything that is not a sequence."""
    if isinstance(value, Ref):
        held = heap[value.tag]
        return (
            "list"
            if isinstance(held, Items)
            else held.tag[1]
            if isinstance(held, Buffered)
            else None
        )
    if isinstance(value, Tup):
        return "array" if value.tag[0] == ARRAY_VIEW else str(value.tag[0])
    if isinstance(value, View):
        schema: Seq | Record = value.tag
        return schema.kind if isinstance(schema, Seq) else "tuple"
    if isinstance(value, Const):
        return kind_of(value.tag)
    return "range" if isinstance(value, Range) else None


class Outline:
    """The shape and the leaves of some values, and of all that they reach on the heap."""

    def __init__(self, roots: list[Value], heap: dict[int, Tree]) -> None:
        self.heap = heap
        self.leaves: list[Int] = []
        self.trees: list[Tree] = []
        self.addresses: dict[int, int] = {}
        self._shape: list[object] = []
        for root in roots:
            self._visit(root)
        self.shape = tuple(self._shape)

    def _visit(self, value: Value) -> None:
        if not isinstance(value, Tree):
            self.leaves.append(value)
            self._shape.append(0)
            return
        self.trees.append(value)
        if not isinstance(value, Ref):
            tag = id(value.tag) if isinstance(value, Const) else value.tag
            self._shape.append((type(value), tag, len(value.parts)))
            for part in value.parts:
                self._visit(part)
        elif value.tag in self.addresses:
            self._shape.append((Ref, self.addresses[value.tag]))
        else:
            self.addresses[value.tag] = len(self.addresses)
            self._visit(self.heap[value.tag])


def refill(
    value: Value, leaf: Callable[[], Value], old: dict[int, Tree], new: dict[int, Tree]
) -> Any:
    """The same shape with new leaves, in `Outline`'s order. Heap objects go from `old` to `new`."""
    if not isinstance(value, Tree):
        return leaf()
    if isinstance(value, Ref) and value.tag not in new:
        new[value.tag] = SPENT
        new[value.tag] = refill(old[value.tag], leaf, old, new)
    if not value.parts:
        return value
    return type(value)(value.tag, *[refill(part, leaf, old, new) for part in value.parts])
