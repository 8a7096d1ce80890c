"""CPython's bytecode, with the differences between its versions smoothed away."""

from __future__ import annotations

import builtins
import dis
import functools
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
    "LOAD_FAST_BORROW": "LOAD_FAST",
    "LOAD_FAST_CHECK": "LOAD_FAST",
    "LOAD_SMALL_INT": "LOAD_CONST",
    "POP_ITER": "POP_TOP",
}
_BY_SLOT = {"LOAD_FAST", "STORE_FAST", "DELETE_FAST", "LOAD_FAST_AND_CLEAR", "MAKE_CELL"}
_BY_SLOT |= {"LOAD_DEREF", "STORE_DEREF"}
_BY_VALUE = {"LOAD_CONST", "STORE_ATTR", "STORE_GLOBAL", "IMPORT_NAME"}
_LEAVES = {"RETURN_VALUE", "RAISE_VARARGS", "RERAISE"}


class Op(NamedTuple):
    name: str
    arg: Any = None
    target: int | None = None
    line: int = 0


class Routine:
    """A code object's operations, and what is known about the flow between them."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        names = [*code.co_varnames, *(n for n in code.co_cellvars if n not in code.co_varnames)]
        self.first_free = len(names)
        self.names = names + list(code.co_freevars)

        ops: list[Op] = []
        places, line = {}, code.co_firstlineno
        for instruction in dis.get_instructions(code):
            places[instruction.offset] = len(ops)
            line = (instruction.positions and instruction.positions.lineno) or line
            ops += [op._replace(line=line) for op in _normalise(instruction, code)]
        self.ops = [
            op if op.target is None else op._replace(target=places[op.target]) for op in ops
        ]
        self.joins = {op.target for op in self.ops}
        self.handler_line = next((op.line for op in ops if op.name == "PUSH_EXC_INFO"), None)
        self.live, self.doomed = self._analyse()

    def _successors(self, pc: int) -> list[int]:
        op = self.ops[pc]
        falls = op.name not in _LEAVES and op.name != "JUMP" and pc + 1 < len(self.ops)
        return [pc + 1] * falls + ([] if op.target is None else [op.target])

    def _analyse(self) -> tuple[list[int], list[bool]]:
        """Before each operation: the variables still to be read, and whether a raise is certain.

        Code that can only raise is never translated, so it may build any message it likes.
        """
        always = 1 | 1 << self.names.index("__class__") if "__class__" in self.names else 0
        live, doomed = [always] * len(self.ops), [False] * len(self.ops)
        changed = True
        while changed:
            changed = False
            for pc in reversed(range(len(self.ops))):
                op, following = self.ops[pc], self._successors(pc)
                needed = functools.reduce(int.__or__, (live[n] for n in following), 0)
                if op.name in ("STORE_FAST", "DELETE_FAST"):
                    needed &= ~(1 << op.arg)
                elif op.name in _BY_SLOT:
                    needed |= 1 << op.arg
                if self.ops[pc - 1].name == "FOR_ITER":  # the frame waits here for a generator
                    needed |= live[self.ops[pc - 1].target or 0]
                raises = op.name == "RAISE_VARARGS" or (
                    op.name != "YIELD_VALUE"
                    and bool(following)
                    and all(doomed[n] for n in following)
                )
                if (needed | always, raises) != (live[pc], doomed[pc]):
                    live[pc], doomed[pc], changed = needed | always, raises, True
        return live, doomed


def _normalise(instruction: dis.Instruction, code: CodeType) -> Iterator[Op]:
    name = instruction.opname.replace("_BORROW", "")
    name = _RENAMED.get(name, name).replace("_FORWARD_", "_").replace("_BACKWARD_", "_")
    arg, value = instruction.arg or 0, instruction.argval
    if name in _IGNORED:
        return
    if name.count("_FAST") == 2:
        first, second = name.split("_FAST_")
        yield from (Op(f"{first}_FAST", arg >> 4), Op(second, arg & 15))
    elif name == "LOAD_GLOBAL" and VERSION < (3, 13):
        yield from [Op("PUSH_NULL")] * (arg & 1) + [Op(name, value)]
    elif name in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
        # A call's two slots hold the callable and a NULL, in an order that does not matter here.
        yield Op(name.replace("METHOD", "ATTR"), value)
        if name == "LOAD_METHOD" or (arg & 1 and VERSION > (3, 11)):
            yield Op("PUSH_NULL")
    elif name == "RETURN_CONST":
        yield from (Op("LOAD_CONST", value), Op("RETURN_VALUE"))
    elif name == "LOAD_COMMON_CONSTANT":
        yield Op("LOAD_CONST", getattr(builtins, instruction.argrepr.split()[-1].strip(">")))
    elif name == "RETURN_GENERATOR":
        yield Op("LOAD_CONST", None)
    elif name == "KW_NAMES":
        yield Op(name, code.co_consts[arg])
    elif name == "CALL_KW":
        yield from (Op("POP_KW_NAMES"), Op("CALL", arg))
    elif name == "BINARY_OP":
        yield Op("BINARY_SUBSCR") if instruction.argrepr == "[]" else Op(name, instruction.argrepr)
    elif name == "COMPARE_OP":
        yield Op("BINARY_OP", value)
    elif name in ("BINARY_SLICE", "STORE_SLICE"):
        yield from (Op("BUILD_SLICE", 2), Op(name.replace("SLICE", "SUBSCR")))
    elif name == "CALL_INTRINSIC_1":
        yield Op(instruction.argrepr.removeprefix("INTRINSIC_"))
    elif name == "END_FOR":
        yield from [Op("POP_TOP")] * (2 if VERSION == (3, 12) else 1)
    elif name == "SEND":
        yield from (
            Op("POP_TOP"),
            Op("FOR_ITER", "result" if VERSION == (3, 11) else "keep", value),
        )
    elif name == "END_SEND":
        yield from (Op("SWAP", 2), Op("POP_TOP"))
    elif name == "FOR_ITER":
        yield Op(name, "drop" if VERSION == (3, 11) else "keep", value)
    elif name.endswith("_OR_POP"):
        jump = Op("POP_" + name.removesuffix("_OR_POP"), None, value)
        yield from (Op("COPY", 1), jump, Op("POP_TOP"))
    elif name.startswith("POP_JUMP") and name.endswith("NONE"):
        test = Op("IS_OP", int("NOT" in name))
        yield from (Op("LOAD_CONST", None), test, Op("POP_JUMP_IF_TRUE", None, value))
    elif "JUMP" in name:
        yield Op(name, None, value)
    else:
        yield Op(name, value if name in _BY_VALUE else arg)


@functools.lru_cache(maxsize=512)
def _routine(code: CodeType, identity: int) -> Routine:
    return Routine(code)


def routine(code: CodeType) -> Routine:
    return _routine(code, id(code))  # code objects from different files can be equal
