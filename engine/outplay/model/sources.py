"""Three digests of a function, none of which heeds its comments, its docstring or its layout.

    compiled    of its bytecode, which is exact, but holds for one version of Python
    written     of its syntax, which holds for any version, but needs the source
    outlined    of the names, constants and operators in it, for where neither of those serves

Books, tablebases and models record them, so the last two cannot change.
"""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import types
import warnings
from collections.abc import Iterator
from typing import Any

from outplay.model.bytecode import ANNOTATIONS, usage
from outplay.model.codecs.base import digest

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
        steps += [step] if step.opname not in _IDLE else []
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
    for name in ("name", "decorator_list") if is_outermost else ():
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
