"""The codecs of NumPy's values, which do without importing it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from outplay.model.codecs import views
from outplay.model.codecs.base import READERS, Codec, Memo, loose, read, registered, written
from outplay.model.codecs.objects import Number


def _is_numpys(kind: type, *names: str) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(kind, tuple(getattr(numpy, name) for name in names))


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_scalar(value: object) -> bool:
    """Whether this is one of its integers or bools."""
    numpy = sys.modules.get("numpy")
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
        owner = value if value.base is None else views.owner(value)
        first = seen.setdefault(("memory", id(owner)), value)
        joint = first is not value and views.address(value) - views.address(first)
        return super().exact(value, seen), value.strides, seen[id(first)][0], joint
