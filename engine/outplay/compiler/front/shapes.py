"""Taking values apart into their shape and their leaves, and putting them together again."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.values import NULL, Ref, V, Value

Heap: TypeAlias = dict[int, Value]


class Outline:
    """The shape and the leaves of some values, and of all that they reach on the heap.

    Without a heap, a reference is part of the shape, and is not followed.
    """

    def __init__(self, roots: Iterable[Value], heap: Heap | None = None) -> None:
        self._heap = heap
        self.leaves: list[Number] = []
        self.branches: list[Value] = []  # all the values that are not leaves
        self.addresses: dict[int, int] = {}
        self._shape: list[object] = []
        self._visit(roots)
        self.shape = tuple(self._shape)

    def _visit(self, values: Iterable[Value]) -> None:
        shape = self._shape
        for value in values:
            if value is NULL:
                shape.append(None)
            elif type(value) is Number:
                self.leaves.append(value)
                shape.append(0)
            else:
                self.branches.append(value)
                if isinstance(value, Ref):
                    self._visit_reference(value)
                else:
                    shape.append(value.key())
                    self._visit(value.parts())

    def _visit_reference(self, value: Ref) -> None:
        is_new = value.address not in self.addresses
        number = self.addresses.setdefault(value.address, len(self.addresses))
        if self._heap is None:
            self._shape.append(value.key())
        else:
            self._shape.append((type(value), value.__dict__.get("types"), number))
            if is_new:
                self._visit([self._heap[value.address]])


def refill(
    value: V, leaf: Callable[[], Number], old: Heap | None = None, new: Heap | None = None
) -> V:
    """The same shape with new leaves, in `Outline`'s order. Heap objects go from `old` to `new`."""
    if value is NULL:
        return value
    if type(value) is Number:
        return leaf()  # type: ignore[return-value]
    if isinstance(value, Ref) and old and new is not None and value.address not in new:
        new[value.address] = NULL
        new[value.address] = refill(old[value.address], leaf, old, new)
    parts = value.parts()
    return value.with_parts(iter([refill(p, leaf, old, new) for p in parts])) if parts else value
