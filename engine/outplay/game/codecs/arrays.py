"""The codecs of NumPy's values, which do without importing it."""

from __future__ import annotations

import array
import ctypes
import functools
import sys
from collections.abc import Collection, Iterable
from typing import Any

from outplay.errors import GameError
from outplay.game.codecs.base import READERS, Codec, Memo, loose, read, registered, written
from outplay.game.codecs.objects import Number


def loaded_numpy() -> Any:
    """None if nothing has imported it. If another thread is doing so, this waits."""
    return sys.modules.get("numpy") and _numpy()


@functools.cache
def _numpy() -> Any:
    import numpy

    return numpy


def _is_numpys(kind: type, *names: str) -> bool:
    numpy = loaded_numpy()
    return numpy is not None and issubclass(kind, tuple(getattr(numpy, name) for name in names))


def is_array(value: object) -> bool:
    numpy = loaded_numpy()
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_scalar(value: object) -> bool:
    """Whether this is one of its integers or bools."""
    numpy = loaded_numpy()
    return numpy is not None and isinstance(value, numpy.integer | numpy.bool_)


@registered
class Scalar(Number):
    @staticmethod
    def suits(kind: type) -> bool:
        return _is_numpys(kind, "integer", "bool_")

    def copy(self, value: Any, memo: Memo) -> Any:
        return value

    def parts(self, value: Any) -> Iterable[Any]:
        return [int(value)]

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return int(value)

    def written(self, value: Any) -> Any:
        return int(value)


@registered
class AnyArray(Codec):
    @staticmethod
    def suits(kind: type) -> bool:
        return _is_numpys(kind, "ndarray")

    def loose(self, value: Any, parents: tuple[int, ...]) -> Any:
        return loose(value.tolist(), parents)

    def written(self, value: Any) -> Any:
        return ["array", written(value.tolist())]


READERS["array"] = lambda data, like: sys.modules["numpy"].array(read(data, None), like.dtype)


@registered
class Array(AnyArray):
    name = "array"

    @staticmethod
    def suits(kind: type) -> bool:
        return AnyArray.suits(kind) and not kind.__dictoffset__

    def copy(self, value: Any, memo: Memo) -> Any:
        if value.dtype.hasobject:
            return super().copy(value, memo)
        memo.setdefault(id(memo), []).append(value)  # as `deepcopy` lists what it has met
        twin = memo[id(value)] = value.copy("K")
        return twin

    def parts(self, value: Any) -> Iterable[Any]:
        content = [*value.flat] if value.dtype.hasobject else [value.tobytes()]
        return value.dtype.str, *value.shape, *content

    def exact(self, value: Any, seen: Memo) -> Any:
        first = seen.setdefault(("memory", id(owner(value))), value)
        joint = first is not value and address(value) - address(first)
        return super().exact(value, seen), value.strides, seen[id(first)][0], joint


# NumPy arrays that share memory, which `copy` and `pickle` would cut apart.


_BUFFERS = (bytearray, array.array)


def address(view: Any) -> int:
    return int(view.__array_interface__["data"][0])


def owner(view: Any) -> object:
    """The object whose memory an array lies in."""
    while (base := getattr(view, "obj" if type(view) is memoryview else "base", None)) is not None:
        view = base
    return view


def joined_copies(values: Collection[Any]) -> dict[Any, Any]:
    """Copies of those values that overlap another, which overlap in the same way. By their ids."""
    if len(values) < 2 or not (numpy := loaded_numpy()):
        return {}
    kinds = numpy.ndarray, *_BUFFERS
    held = [value for value in values if isinstance(value, kinds)]
    if len(held) < 2 or all(getattr(one, "base", None) is None for one in held):
        return {}
    groups: list[tuple[int, int, list[Any]]] = []
    for start, end, value in sorted(map(_extent, held), key=lambda extent: extent[0]):
        if groups and start < groups[-1][1] and start < end:
            first, last, members = groups.pop()
            groups.append((first, max(last, end), [*members, value]))
        elif start < end:
            groups.append((start, end, [value]))
    copies: dict[int, Any] = {}
    for start, end, members in groups:
        if len(members) > 1:
            copies |= _rebuilt(start, end, members)
    return copies


def _extent(value: Any) -> tuple[int, int, Any]:
    view = sys.modules["numpy"].frombuffer(value, "B") if isinstance(value, _BUFFERS) else value
    start = address(view)
    if not view.size:
        return start, start, value
    spans = [(length - 1) * stride for length, stride in zip(view.shape, view.strides, strict=True)]
    back, forth = sum(span for span in spans if span < 0), sum(span for span in spans if span > 0)
    return start + back, start + forth + view.itemsize, value


def _rebuilt(start: int, end: int, members: list[Any]) -> dict[int, Any]:
    ndarray = sys.modules["numpy"].ndarray
    copies: dict[int, Any] = {id(one): one[:] for one in members if isinstance(one, _BUFFERS)}
    memory = next(iter(copies.values()), None) or bytearray(ctypes.string_at(start, end - start))
    for view in members:
        if id(view) in copies:
            continue
        if type(view) is not ndarray or view.dtype.hasobject:
            kind = "an array of objects" if type(view) is ndarray else f"a {type(view).__name__}"
            raise GameError(
                f"the state holds {kind} that shares memory with another array, and a copy would "
                "cut them apart; keep only one of them on self, and take views where you use them"
            )
        twin = ndarray(view.shape, view.dtype, memory, address(view) - start, view.strides)
        twin.flags.writeable = view.flags.writeable
        copies[id(view)] = twin
    return copies
