"""What a function reads and writes, as far as its bytecode shows."""

from __future__ import annotations

import dis
import functools
import types
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

# A variable and the attributes or quoted keys that follow it: ("global", "STATS", "nodes") or
# ("local", "self", "memo"). ITEMS at its end stands for the contents of a container.
Path = tuple[str, ...]
ITEMS = "[]"
ANNOTATIONS = "__annotate__"  # the code that evaluates them, from Python 3.14

_SLICE = ("slice",)
_MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "move_to_end", "pop"}
    | {"popitem", "popleft", "remove", "reverse", "rotate", "setdefault", "sort", "update"}
)
_ADDERS = frozenset({"add", "append", "appendleft", "extend"})
_PLAIN_STEPS = "LOAD_", "BUILD_", "BINARY_", "CALL", "PRECALL", "PUSH_NULL"
_ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"
_GLOBALS = "LOAD_GLOBAL", "LOAD_NAME"
_LOCALS = "LOAD_FAST", "LOAD_DEREF"
_NO_RESULT = "POP_", "STORE_", "DELETE_", "JUMP", "NOP", "EXTENDED_ARG", "NOT_TAKEN"
_TYPE_TESTS = frozenset({"isinstance", "type", "__class__"})
_FORMATS = "FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC"


class Usage(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    imports: frozenset[str]
    assigned: frozenset[str]  # attributes, of any object
    consulted: frozenset[str]  # attributes that are read, and not just to add to them
    writes: frozenset[Path]
    compares_identity: bool  # of something other than None, True or False
    formats: bool  # it makes text from values, and not just for an exception
    tested: frozenset[str]  # the names of the types that it may tell from others of equal value


@functools.lru_cache(maxsize=4096)
def usage(code: types.CodeType) -> Usage:
    """That of a function, and of those written inside it."""
    steps = list(dis.get_instructions(code))
    codes = (part for part in code.co_consts if isinstance(part, types.CodeType))
    inner = [usage(part) for part in codes if part.co_name != ANNOTATIONS]
    named: dict[str, set[str]] = {}
    for step in steps:
        named.setdefault(step.opname, set()).add(step.argval if type(step.argval) is str else "")

    def names(*operations: str) -> frozenset[str]:
        return frozenset().union(*(named.get(operation, ()) for operation in operations))

    own = [names(*_GLOBALS), names(*_ATTRIBUTES), names("IMPORT_NAME"), names("STORE_ATTR")]
    own[1] |= (quoted := _literal_names(code, own[0], "MATCH_CLASS" in named))
    reads = (at for at, step in enumerate(steps) if step.opname in _ATTRIBUTES)
    consulted = frozenset(steps[at].argval for at in reads if not _only_adds(steps, at)) | quoted
    identity = "id" in own[0] or any(
        step.opname == "IS_OP" and not before.opname.endswith(("CONST", "CONSTANT"))
        for before, step in pairwise(steps)
    )
    by_is = (before.argval for before, step in pairwise(steps) if step.opname == "IS_OP")
    tested = {"bool" for one in by_is if type(one) is bool}
    mentioned = own[0] | own[1]
    if identity or "MATCH_CLASS" in named or not _TYPE_TESTS.isdisjoint(mentioned):
        tested |= mentioned
    return Usage(
        own[0].union(*(one.globals for one in inner)),
        own[1].union(*(one.attributes for one in inner)),
        own[2].union(*(one.imports for one in inner)),
        own[3].union(*(one.assigned for one in inner)),
        consulted.union(*(one.consulted for one in inner)),
        frozenset(_writes(steps)).union(*(one.writes for one in inner)),
        identity or any(one.compares_identity for one in inner),
        bool(names(*_FORMATS) and "RAISE_VARARGS" not in named) or any(i.formats for i in inner),
        frozenset(tested).union(*(one.tested for one in inner)),
    )


def _only_adds(steps: list[dis.Instruction], at: int) -> bool:
    """Whether an attribute is loaded for `.append(x)`, `+= x`, `[k] = x` or `it = it + x`."""
    before, load, following = steps[at - 1 : at + 2]
    if before.opname == "COPY" and before.arg == 1:
        return True
    if following.opname in _ATTRIBUTES:
        return following.argval in _ADDERS
    depth = 1  # of the stack, from the attribute's value up
    for place, step in enumerate(steps[at + 1 :], at + 1):
        if depth == 2 and step.opname == "STORE_SUBSCR":
            return True
        if depth == 2 and step.opname == "BINARY_OP" and step.argrepr == "+":
            holder, store, *_ = *steps[place + 1 : place + 3], step
            is_stored = store.opname == "STORE_ATTR" and store.argval == load.argval
            return is_stored and holder.opname.startswith(_LOCALS)
        depth += dis.stack_effect(step.opcode, step.arg, jump=False)
        if depth < 2 or not step.opname.startswith(_PLAIN_STEPS):
            break
    return False


def _literal_names(code: types.CodeType, used: frozenset[str], matches: bool) -> set[str]:
    """Attributes that are named in quotes, or in the pattern of a class."""
    found = {one for one in code.co_consts if type(one) is str and "hasattr" in used}
    tuples = (one for one in code.co_consts if type(one) is tuple and matches)
    return found | {name for one in tuples for name in one if type(name) is str}


def _writes(steps: list[dis.Instruction]) -> Iterator[Path]:
    """Follows paths across the stack, straight through any jumps. It may miss a write."""
    stack: list[Path | None] = []
    aliases: dict[str, Path | None] = {}
    for step in steps:
        name, value = step.opname, step.argval
        effect = dis.stack_effect(step.opcode, step.arg, jump=False)
        stack[:0] = [None] * (4 + max(-effect, 0) - len(stack))
        top, under = stack[-1], stack[-2]
        key = top[1] if top and top[0] == "text" else None
        if name in ("STORE_GLOBAL", "STORE_DEREF"):
            yield "global" if name == "STORE_GLOBAL" else "local", value
        elif name == "STORE_ATTR" and top:
            yield *top, value
        elif name in ("STORE_SUBSCR", "DELETE_SUBSCR") and under:
            yield *under, key or ITEMS
        elif name == "STORE_SLICE" and (sliced := stack[-3]):
            yield *sliced, ITEMS
        elif name.startswith("STORE_FAST"):
            aliases[value[0] if type(value) is tuple else value] = top
        elif name in _ATTRIBUTES and value in _MUTATORS and top:
            yield *top, ITEMS
        stack = stack[: len(stack) + effect] + [None] * effect
        if name.startswith(_LOCALS):
            loaded = value if type(value) is tuple else (value,)
            stack[-len(loaded) :] = [aliases.get(one) or ("local", one) for one in loaded]
        elif name == "STORE_FAST_LOAD_FAST":
            stack[-1] = aliases.get(value[1]) or ("local", value[1])
        elif name == "LOAD_CONST" and type(value) is str:
            stack[-1] = "text", value
        elif name == "COPY" and value < len(stack):
            stack[-1] = stack[-1 - value]
        elif name == "SWAP" and value <= len(stack):
            stack[-1], stack[-value] = stack[-value], top
        elif name in _GLOBALS:
            stack[-1] = "global", value
        elif name in _ATTRIBUTES:
            stack[-1] = top and (*top, value)
        elif name == "BUILD_SLICE" or type(value) is slice:
            stack[-1] = _SLICE
        elif top is _SLICE and name.startswith("BINARY_"):
            stack[-1] = None  # a slice is a copy
        elif name == "BINARY_SUBSCR" or (name == "BINARY_OP" and step.argrepr == "[]"):
            stack[-1] = (*under, key) if under and key else under  # a row stands for its table
        elif not name.startswith(_NO_RESULT):
            stack[-1] = None
