"""CPython's bytecode, with the differences between its versions smoothed away."""

from __future__ import annotations

import dis
import functools
import opcode
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

VERSION = sys.version_info[:2]

_IGNORED = {"CACHE", "COPY_FREE_VARS", "EXTENDED_ARG", "NOP", "NOT_TAKEN", "PRECALL", "RESUME"}
_RENAMED = {
    "GET_YIELD_FROM_ITER": "GET_ITER",
    "JUMP_BACKWARD": "JUMP",
    "JUMP_BACKWARD_NO_INTERRUPT": "JUMP",
    "JUMP_FORWARD": "JUMP",
    "LOAD_CLOSURE": "LOAD_FAST",
    "LOAD_FAST_CHECK": "LOAD_FAST",
    "LOAD_SMALL_INT": "LOAD_CONST",
}
_BY_SLOT = {"LOAD_FAST", "STORE_FAST", "DELETE_FAST", "LOAD_FAST_AND_CLEAR", "MAKE_CELL"}
_BY_SLOT |= {"LOAD_DEREF", "STORE_DEREF", "DELETE_DEREF"}
_BY_VALUE = {
    "LOAD_CONST",
    "STORE_ATTR",
    "STORE_GLOBAL",
    "IMPORT_NAME",
    "IMPORT_FROM",
    "DELETE_ATTR",
}
_DECIDING = ("CHECK_EXC_MATCH", "RERAISE", "RETURN_VALUE", "POP_EXCEPT")
_LEAVES = {"RETURN_VALUE", "RAISE_VARARGS", "RERAISE"}


class Instr(NamedTuple):
    """An instruction, in the one form that the interpreter knows."""

    name: str
    arg: Any = None
    target: int | None = None
    line: int = 0


class Handler(NamedTuple):
    target: int
    depth: int  # of the stack
    wants_place: bool


class Routine:
    """A code object's operations, and what is known about the flow between them."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        names = [*code.co_varnames, *(n for n in code.co_cellvars if n not in code.co_varnames)]
        self.first_free = len(names)
        self.names = [*names, *code.co_freevars, "the exception being handled"]

        ops: list[Instr] = []
        places, line = {}, code.co_firstlineno
        names_are_given = False
        for instruction in dis.get_instructions(code):
            places[instruction.offset] = len(ops)
            if instruction.positions and instruction.positions.lineno:
                line = instruction.positions.lineno
            for op in _normalise(instruction, code):
                name = "CALL_KW" if op.name == "CALL" and names_are_given else op.name
                names_are_given = instruction.opname == "KW_NAMES"
                ops.append(op._replace(name=name, line=line))
        self.ops = [
            op if op.target is None else op._replace(target=places[op.target]) for op in ops
        ]
        self.handlers: list[Handler | None] = [None] * len(ops)
        for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
            start, end = places[entry.start], places.get(entry.end, len(ops))
            handler = Handler(places[entry.target], entry.depth, entry.lasti)
            self.handlers[start:end] = [handler] * (end - start)
        self.catches = [self._catches(handler) for handler in self.handlers]
        self.joins = {op.target for op in self.ops} | {h.target for h in self.handlers if h}
        # By the first operation of each loop, its last.
        self.loops = {
            op.target: pc for pc, op in enumerate(self.ops) if (op.target or pc + 1) <= pc
        }
        if to_start := [pc for pc, op in enumerate(self.ops) if op.target == 0]:
            self.loops[0] = to_start[-1]
        for pc, op in enumerate(self.ops):
            if op.name == "FOR_ITER" and op.target:
                self.loops[pc] = op.target - 1
                self.joins.add(pc)
        self.live, self.doomed = self._analyse()

    def _catches(self, handler: Handler | None) -> bool:
        """Whether it leads to the user's own `except` or `finally`, and does not just tidy up."""
        while handler and self.ops[handler.target].name != "PUSH_EXC_INFO":
            handler = self.handlers[handler.target]
        return handler is not None

    def cleans_up(self, pc: int) -> bool:
        """Whether any exception at all would run some of the user's code."""
        handler = self.handlers[pc]
        while handler and self.catches[pc]:
            first, second = self.ops[handler.target : handler.target + 2]
            later = (op.name for op in self.ops[handler.target :] if op.name in _DECIDING)
            if first.name == "PUSH_EXC_INFO" and (
                second.name == "POP_TOP" or next(later) != _DECIDING[0]
            ):
                return True
            handler = self.handlers[handler.target]
        return False

    def _successors(self, pc: int) -> list[int]:
        op = self.ops[pc]
        falls = op.name not in _LEAVES and op.name != "JUMP" and pc + 1 < len(self.ops)
        following = [pc + 1] if falls else []
        return following if op.target is None else [*following, op.target]

    def _analyse(self) -> tuple[list[int], list[bool]]:
        """Before each operation: the variables still to be read, and whether a raise is certain.

        Code that can only raise is never translated, so it may build any message it likes.
        """
        always = 1 | 1 << self.names.index("__class__") if "__class__" in self.names else 0
        if any(self.catches):  # the last variable is the exception being handled
            always |= 1 << len(self.names) - 1
        live, doomed = [always] * len(self.ops), [False] * len(self.ops)
        changed = True
        while changed:
            changed = False
            for pc in reversed(range(len(self.ops))):
                op, following = self.ops[pc], self._successors(pc)
                needed = functools.reduce(int.__or__, (live[n] for n in following), 0)
                if op.name == "STORE_FAST":
                    needed &= ~(1 << op.arg)
                elif op.name in _BY_SLOT:
                    needed |= 1 << op.arg
                if self.ops[pc - 1].name == "FOR_ITER":  # the frame waits here for a generator
                    needed |= live[self.ops[pc - 1].target or 0]
                for handler in self.handlers[max(pc - 1, 0) : pc + 1]:  # or for a call
                    needed |= live[handler.target] if handler else 0
                raises = op.name == "RAISE_VARARGS" or (
                    op.name != "YIELD_VALUE"
                    and bool(following)
                    and all(doomed[n] for n in following)
                )
                raises &= not self.catches[pc]
                if (needed | always, raises) != (live[pc], doomed[pc]):
                    live[pc], doomed[pc] = needed | always, raises
                    changed = True
        return live, doomed


def _normalise(instruction: dis.Instruction, code: CodeType) -> Iterator[Instr]:
    name = instruction.opname.replace("_BORROW", "")
    name = _RENAMED.get(name, name).replace("_FORWARD_", "_").replace("_BACKWARD_", "_")
    arg, value = instruction.arg or 0, instruction.argval
    if name in _IGNORED:
        return
    if name.count("_FAST") == 2:
        first, second = name.split("_FAST_")
        yield from (Instr(f"{first}_FAST", arg >> 4), Instr(second, arg & 15))
    elif name == "LOAD_GLOBAL" and VERSION < (3, 13):
        if arg & 1:
            yield Instr("PUSH_NULL")
        yield Instr(name, value)
    elif name == "LOAD_SUPER_ATTR":  # the stack has `super`, the class and the instance
        yield from (Instr("CALL_SUPER", bool(arg & 2)), Instr("LOAD_ATTR", value))
        if arg & 1:
            yield Instr("PUSH_NULL")
    elif name in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD"):
        # A call's two slots hold the callable and a NULL, in an order that does not matter here.
        yield Instr(name.replace("METHOD", "ATTR"), value)
        if name == "LOAD_METHOD" or (arg & 1 and VERSION > (3, 11)):
            yield Instr("PUSH_NULL")
    elif name == "LOAD_SPECIAL":
        yield from (Instr("LOAD_ATTR", instruction.argrepr), Instr("PUSH_NULL"))
    elif name == "BEFORE_WITH":
        yield from (Instr("COPY", 1), Instr("LOAD_ATTR", "__exit__"), Instr("SWAP", 2))
        yield from (Instr("LOAD_ATTR", "__enter__"), Instr("PUSH_NULL"), Instr("CALL", 0))
    elif name == "LOAD_ASSERTION_ERROR":
        yield Instr("LOAD_CONST", AssertionError)
    elif name == "FORMAT_VALUE":
        if not arg & 4:  # it has no specification
            yield Instr("LOAD_CONST", "")
        if arg & 3:
            yield from (Instr("SWAP", 2), Instr("CONVERT_VALUE", arg & 3), Instr("SWAP", 2))
        yield Instr("FORMAT_WITH_SPEC")
    elif name == "FORMAT_SIMPLE":
        yield from (Instr("LOAD_CONST", ""), Instr("FORMAT_WITH_SPEC"))
    elif name == "RETURN_CONST":
        yield from (Instr("LOAD_CONST", value), Instr("RETURN_VALUE"))
    elif name == "LOAD_COMMON_CONSTANT":
        yield Instr("LOAD_CONST", vars(opcode)["_common_constants"][arg])
    elif name == "KW_NAMES":
        yield Instr("LOAD_CONST", code.co_consts[arg])
    elif name == "CALL_FUNCTION_EX":
        yield Instr(name, 4 if VERSION >= (3, 14) else 3 + (arg & 1))
    elif name == "GET_ITER" and VERSION >= (3, 15):  # an index lies above it, which stays NULL
        yield from (Instr(name), Instr("PUSH_NULL"))
    elif name == "GET_ITER":
        yield Instr(name)
    elif name == "POP_ITER":
        yield from [Instr("POP_TOP")] * (2 if VERSION >= (3, 15) else 1)
    elif name == "UNPACK_EX":
        before, after = arg & 255, arg >> 8
        yield Instr("SPLIT", (before, after))
        yield Instr("UNPACK_SEQUENCE", before + 1 + after)
    elif name == "UNARY_NOT":
        yield from (Instr("TO_BOOL"), Instr(name))
    elif name in ("IS_OP", "CONTAINS_OP"):
        yield Instr(name)
        if arg:
            yield Instr("UNARY_NOT")
    elif name == "BINARY_OP" and instruction.argrepr == "[]":
        yield Instr("BINARY_SUBSCR")
    elif name == "BINARY_OP":
        yield Instr(name, instruction.argrepr)
    elif name == "COMPARE_OP":
        yield Instr("BINARY_OP", value)
        if VERSION >= (3, 13) and arg & 16:
            yield Instr("TO_BOOL")
    elif name in ("BINARY_SLICE", "STORE_SLICE"):
        yield from (Instr("BUILD_SLICE", 2), Instr(name.replace("SLICE", "SUBSCR")))
    elif name == "CALL_INTRINSIC_1":
        yield Instr(instruction.argrepr.removeprefix("INTRINSIC_"))
    elif name == "END_FOR":
        yield from [Instr("POP_TOP")] * (2 if VERSION == (3, 12) else 1)
    elif name == "SEND":
        yield Instr("DELEGATE")
        yield Instr("FOR_ITER", "result" if VERSION == (3, 11) else "keep", value)
    elif name == "END_SEND":
        below = 2 if VERSION >= (3, 15) else 1
        yield from [Instr("SWAP", below + 1)] + [Instr("POP_TOP")] * below
    elif name == "FOR_ITER":
        yield Instr(name, "drop" if VERSION == (3, 11) else "keep", value)
    elif name.endswith("_OR_POP"):
        jump = Instr("POP_" + name.removesuffix("_OR_POP"), None, value)
        yield from (Instr("COPY", 1), Instr("TO_BOOL"), jump, Instr("POP_TOP"))
    elif name.startswith("POP_JUMP") and name.endswith("NONE"):
        jump = Instr(f"POP_JUMP_IF_{'FALSE' if 'NOT' in name else 'TRUE'}", None, value)
        yield from (Instr("LOAD_CONST", None), Instr("IS_OP"), jump)
    elif name.startswith("POP_JUMP"):
        yield from (Instr("TO_BOOL"), Instr(name, None, value))
    elif "JUMP" in name:
        yield Instr(name, None, value)
    else:
        yield Instr(name, value if name in _BY_VALUE else arg)


@functools.lru_cache(maxsize=512)
def _routine(code: CodeType, identity: int) -> Routine:
    return Routine(code)


def routine(code: CodeType) -> Routine:
    return _routine(code, id(code))  # code objects from different files can be equal
