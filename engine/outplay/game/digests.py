"""Digests of the code and the data that rules read, the same in every process."""

from __future__ import annotations

import array
import ast
import dataclasses
import dis
import enum
import functools
import hashlib
import linecache
import numbers
import re
import sys
import types
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

from outplay.game.bytecode import ANNOTATIONS, usage
from outplay.game.codecs.arrays import is_array
from outplay.game.codecs.base import CACHED, MISSING, attributes, digest, held, is_fixed, variables
from outplay.game.dependencies import WRAPPED, Dependencies, is_ours

# Three digests of a function, none of which heeds its comments, its docstring or its layout.
#
#     compiled    of its bytecode, which is exact, but holds for one version of Python
#     written     of its syntax, which holds for any version, but needs the source
#     outlined    of the names, constants and operators in it, for where neither of those serves
#
# Books, tablebases and models record them, so the last two cannot change.


_IDLE = "NOP", "EXTENDED_ARG", "NOT_TAKEN"
_JUMPS = frozenset(dis.hasjrel)
_UNHEEDED = (
    "annotation",
    "returns",
    "type_comment",
    "type_params",
    "kind",
    "ctx",
    "simple",
    "is_lazy",
)
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_STARS = 0x04 | 0x08  # the flags of *args and **kwargs


@functools.lru_cache(maxsize=4096)
def compiled(code: types.CodeType) -> str:
    places, steps = dict[int, int](), list[dis.Instruction]()
    for step in dis.get_instructions(code):
        places[step.offset] = len(steps)
        if step.opname not in _IDLE:
            steps.append(step)
    operations = [
        (one.opname, places[one.argval] if one.opcode in _JUMPS else _constant(one.argval))
        for one in steps
    ]
    entries = getattr(dis.Bytecode(code), "exception_entries", ())
    handlers = [(places[e.start], places.get(e.end), places[e.target]) for e in entries]
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return digest(operations, handlers, arguments, code.co_flags & _STARS, _keywords(code, steps))


@functools.lru_cache(maxsize=4096)
def quickly(code: types.CodeType) -> str:
    """For the cache, where it does no harm that a docstring counts."""
    constants = [quickly(c) if type(c) is types.CodeType else _constant(c) for c in code.co_consts]
    return digest(code.co_code, code.co_names, code.co_varnames, constants, code.co_exceptiontable)


def _keywords(code: types.CodeType, steps: list[dis.Instruction]) -> list[Any]:
    """Python 3.11 does not show the names of a call's keywords."""
    return [code.co_consts[one.arg or 0] for one in steps if one.opname == "KW_NAMES"]


def _constant(value: Any) -> object:
    if isinstance(value, types.CodeType):
        return compiled(value)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return hex(value) if type(value) is int else None if value is dis.UNKNOWN else repr(value)  # type: ignore[attr-defined]


def written(code: types.CodeType) -> str | None:
    """None if the source is gone, or is no longer what this was compiled from."""
    linecache.checkcache(code.co_filename)
    if not (parsed := _parsed("".join(linecache.getlines(code.co_filename)))):
        return None
    tree, codes = parsed
    place = code.co_name, code.co_firstlineno
    is_rewritten = "@pytest_ar" in code.co_names and len(tree.get(place, ())) == 1  # its asserts
    if not is_rewritten and compiled(code) not in map(compiled, codes.get(place, ())):
        return None
    nodes = [_syntax(node, True) for node in tree.get(place, ())]
    if len(nodes) > 1:  # lambdas on one line
        nodes.append([*map(compiled, codes[place])].index(compiled(code)))
    return digest(nodes) if nodes else None


Place = tuple[str, int]  # a function's name, and its first line


@functools.lru_cache(maxsize=16)
def _parsed(source: str) -> tuple[dict[Place, list[Any]], dict[Place, list[Any]]] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            waiting = [compile(tree, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return None
    nodes: dict[Place, list[Any]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            nodes.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, _FUNCTIONS):
            first = min(one.lineno for one in (node, *node.decorator_list))
            nodes.setdefault((node.name, first), []).append(node)
    codes: dict[Place, list[Any]] = {}
    for code in waiting:
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
        waiting += [one for one in code.co_consts if isinstance(one, types.CodeType)]
    return nodes, codes


def _syntax(node: Any, is_outermost: bool = False) -> object:
    """Empty fields are left out, as each version of Python has more of them."""
    if isinstance(node, list):
        return [_syntax(one) for one in node if not _is_idle(one)]
    if isinstance(node, ast.JoinedStr):
        return [_syntax(one) for one in node.values if getattr(one, "value", None) != ""]
    if isinstance(node, ast.AnnAssign):
        return node.value and _syntax(ast.Assign([node.target], node.value))
    if not isinstance(node, ast.AST):
        return hex(node) if type(node) is int else ascii(node)
    fields = {
        name: _syntax(part)
        for name, part in ast.iter_fields(node)
        if name not in _UNHEEDED and part is not None and part != []
    }
    if is_outermost:
        for name in ("name", "decorator_list"):
            fields.pop(name, None)
    return type(node).__name__, sorted(fields.items())


def _is_idle(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def outlined(code: types.CodeType) -> str:
    used = usage(code)
    return digest(sorted(used.globals | used.attributes | used.assigned), sorted({*_marks(code)}))


def _marks(code: types.CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "COMPARE_OP":
            yield step.argval
        elif step.opname == "BINARY_OP" and step.argrepr != "[]":
            yield step.argrepr
        elif step.opname.endswith(("_CONST", "_SMALL_INT", "_COMMON_CONSTANT")):
            yield from _literals(step.argval)


def _literals(value: Any) -> Iterator[str]:
    if isinstance(value, types.CodeType):
        yield from _marks(value) if value.co_name != ANNOTATIONS else ()
    elif isinstance(value, tuple | frozenset | slice):
        parts = (value.start, value.stop, value.step) if isinstance(value, slice) else value
        for part in parts:
            yield from _literals(part)
    elif type(value) in (int, float) and value not in (0, -1):
        yield hex(value) if type(value) is int else repr(value)


# The data and the code that rules read, written the same in every process and on every Python.


_WRAPPERS = property, staticmethod, classmethod, functools.cached_property, functools.partial
_STEADY = frozenset({"numpy", *sys.stdlib_module_names})  # their functions are known by name


class Description:
    """A digest of a value but for the functions in it, whose code is listed apart."""

    def __init__(self, value: Any, around: Dependencies, with_ours: bool = False) -> None:
        """Our own games change from one release to the next, and count only `with_ours`."""
        self._around, self._with_ours = around, with_ours
        self._parents: list[int] = []
        self.codes: list[types.CodeType] = []
        self.data = digest(self._of(value))

    def _of(self, value: Any) -> object:
        kind = type(value)
        if kind is int:
            return hex(value)
        if kind in (bool, float, str, bytes, range, type(None)):
            return ascii(value)
        if id(value) in self._parents:
            return "cycle"
        if self._around.writes.is_scratch(value):
            return "scratch"
        self._parents.append(id(value))
        try:
            return self._code(value) or self._data(value)
        finally:
            self._parents.pop()

    def _code(self, value: Any) -> object:
        if isinstance(value, type):
            return "the game" if value in self._around.kind.__mro__[:-1] else value.__name__
        if isinstance(value, types.ModuleType):
            return "module" if self._around.is_followed(value.__name__) else value.__name__
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, (*_WRAPPERS, types.MethodType, CACHED)):
            names = ["__func__"] if isinstance(value, staticmethod | classmethod) else WRAPPED
            return [type(value).__name__, *(self._of(getattr(value, n, None)) for n in names)]
        return None

    def _function(self, function: Any) -> object:
        package = str(function.__globals__.get("__name__")).partition(".")[0]
        if package in _STEADY and not self._around.is_followed(package):
            return function.__name__, self._of(getattr(function, "__wrapped__", None))
        if is_ours(function) and not self._with_ours:
            return "outplay"
        self.codes.append(function.__code__)
        if not self._around.is_followed(function.__globals__.get("__name__")):
            return "function"
        if any(
            one.__code__ is function.__code__ for one in self._around.carried.bound
        ):  # whose other variables are part of the state
            fixed = [] if self._around.carried.rebinds else filter(is_fixed, variables(function))
            return self._of([*fixed])
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        is_scratch = self._around.writes.is_scratch
        free = {n: held(c) for n, c in cells if n != "__class__" and not is_scratch(c)}
        return self._of([function.__defaults__, function.__kwdefaults__, free])

    def _data(self, value: Any) -> object:
        kind = type(value)
        if isinstance(value, enum.Enum):
            return kind.__name__, value._name_ or self._of(value._value_)
        if isinstance(value, self._around.kind):
            return "the game"
        if is_ours(kind) and not self._with_ours:
            return "outplay"
        return kind.__name__, self._contents(value), self._fields(value)

    def _contents(self, value: Any) -> object:
        if isinstance(value, dict | types.MappingProxyType):
            pairs = [p for p in value.items() if not self._is_scratch_key(value, p[0])]
            factory = getattr(value, "default_factory", None)
            # To read a defaultdict adds to it.
            pairs = [p for p in pairs if factory is None or not _is_blank(p[1])]
            return [(self._of(key), self._of(item)) for key, item in pairs], self._of(factory)
        if isinstance(value, set | frozenset):
            return sorted(Description(one, self._around, self._with_ours).data for one in value)
        if isinstance(value, list | tuple | deque | bytearray | array.array):
            return [*map(self._of, value)]
        if is_array(value):
            if value.dtype.hasobject:
                return self._of(value.tolist())
            return (
                value.dtype.kind,
                value.shape,
                hashlib.sha256(repr(value.tolist()).encode()).hexdigest(),
            )
        if isinstance(value, re.Pattern):
            return ascii(value.pattern), value.flags
        if isinstance(value, numbers.Number | str | slice) or hasattr(type(value), "dtype"):
            return str(value)
        if callable(value) and not self._around.is_followed(type(value).__module__):
            is_getter = type(value).__module__ == "operator"
            return repr(value) if is_getter else str(getattr(value, "__name__", ""))
        return None

    def _is_scratch_key(self, holder: object, key: object) -> bool:
        return type(key) is str and self._around.writes.is_scratch(holder, key)

    def _fields(self, value: Any) -> object:
        kind, around = type(value), self._around
        if not (around.is_followed(kind.__module__) or kind.__name__.endswith("Namespace")):
            return None
        own = attributes(value)
        names = around.wanted(own, around.names).intersection(own)
        return [
            (name, self._of(own[name]))
            for name in sorted(names)
            if not around.writes.is_scratch(value, name)
            and not isinstance(getattr(kind, name, MISSING), functools.cached_property)
        ]


def _is_blank(value: Any) -> bool:
    return type(value) in (int, float, bool, str, list, set, dict) and not value


def declaration(kind: type) -> list[Any]:
    """What a class says of itself that its members do not show."""
    found: list[Any] = [[base for base in kind.__bases__ if base is not object]]
    if issubclass(kind, enum.Enum):
        found.append([(name, one._value_) for name, one in kind.__members__.items()])
    if dataclasses.is_dataclass(kind):
        options = getattr(kind, "__dataclass_params__", None)
        found += [getattr(options, name) for name in ("eq", "order", "frozen")]
        for field in dataclasses.fields(kind):
            given = field.default, field.default_factory
            found += [field.name, field.compare, [g for g in given if g is not dataclasses.MISSING]]
    return [*found, getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", {})]
