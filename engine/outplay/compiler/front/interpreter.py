"""Runs bytecode on partly known values. Each method in capitals is one operation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from outplay.compiler import ir
from outplay.compiler.front import (
    attributes,
    builtins,
    calls,
    memory,
    operators,
    prelude,
    sequences,
)
from outplay.compiler.front.bytecode import VERSION, Op
from outplay.compiler.front.facts import STATE_ADVICE, World
from outplay.compiler.front.machine import Call, EndOfPath, Frame, Machine, Path, is_trusted
from outplay.compiler.front.values import (
    GAME,
    NONE,
    NULL,
    SPENT,
    Box,
    Closure,
    Const,
    Cursor,
    Outer,
    Paused,
    Ref,
    Slice,
    Super,
    Value,
    WouldRaise,
    number,
    tup,
    wrap,
)
from outplay.compiler.ir import Refusal, Site, Where
from outplay.states import MISSING

_EXPLANATIONS = {
    "a dict": ("MAP_ADD", "DICT_UPDATE"),
    "a set": ("BUILD_SET",),
    "a string": ("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE"),
}


class Interpreter(Machine):
    def __init__(
        self, world: World, where: Where, unrolling: int, finish: Callable[[Machine, Value], None]
    ) -> None:
        super().__init__(world, where, unrolling)
        self._finish = finish
        self._keywords: tuple[str, ...] = ()
        self._meeting = False  # the next operation can be reached in several ways
        self._loop: Site | None = None

    def translate(self, function: Any, args: list[Value]) -> None:
        self._answer(Call(Const(function), tuple(args)))
        self.pending.append(Path(self.block, [self.frames[0].pause()], self.heap, self.where))
        while self.pending:
            path = self.pending.pop()
            self.enter(path)
            self._meeting, self._loop, self._keywords = False, path.loop, ()
            try:
                while True:
                    self._step()
            except EndOfPath:
                pass
            except WouldRaise:
                self.block.close("fail", [], detail=Site(ir.RAISES, self.where))
            except Refusal as refusal:
                self.refuse(refusal)

    def _step(self) -> None:
        frame = self.frames[-1]
        op = frame.routine.ops[frame.pc]
        if not is_trusted(frame.owner):
            self.where = Where(frame.routine.code.co_filename, op.line)
        if frame.routine.doomed[frame.pc]:
            self.fail()
        if self._meeting or frame.pc in frame.routine.joins:
            loop, self._meeting, self._loop = self._loop, False, None
            self.join(loop)
        self.frames[-1].pc += 1
        getattr(self, op.name, self._unknown)(op)

    def _unknown(self, op: Op) -> None:
        for made, names in _EXPLANATIONS.items():
            if op.name in names:
                raise Refusal(f"this makes {made}; {STATE_ADVICE}")
        if op.name == "STORE_GLOBAL":
            raise Refusal(f"this changes the global {op.arg}; keep all the state on the game")
        if op.name == "IMPORT_NAME":
            raise Refusal(f"{op.arg} is imported inside a method; import it at the top of the file")
        raise Refusal(f"this syntax ({op.name}) is not compiled; write it more plainly")

    @property
    def _stack(self) -> list[Any]:
        return self.frames[-1].stack

    def _pop(self, count: int) -> list[Any]:
        stack = self._stack
        popped, stack[len(stack) - count :] = stack[len(stack) - count :], []
        return popped

    def _answer(self, result: Value | Call | Frame | None, discard: bool = False) -> None:
        if isinstance(result, Call):
            result = calls.call(self, result.function, list(result.args), {})
        if isinstance(result, Frame):
            result.discards = discard
            self.frames.append(result)
        elif not discard:
            self._stack.append(result)

    def _go(self, frame: Frame, op: Op) -> None:
        assert op.target is not None
        frame.pc = op.target

    # The stack and the variables

    def POP_TOP(self, op: Op) -> None:
        self._stack.pop()

    def PUSH_NULL(self, op: Op) -> None:
        self._stack.append(NULL)

    def COPY(self, op: Op) -> None:
        self._stack.append(self._stack[-op.arg])

    def SWAP(self, op: Op) -> None:
        stack = self._stack
        stack[-1], stack[-op.arg] = stack[-op.arg], stack[-1]

    def LOAD_CONST(self, op: Op) -> None:
        self._stack.append(wrap(op.arg))

    def LOAD_FAST(self, op: Op) -> None:
        self._push_bound(self.frames[-1].variables[op.arg])

    def _push_bound(self, value: Value) -> None:
        if value is NULL:
            self.fail()
        self._stack.append(value)

    def LOAD_FAST_AND_CLEAR(self, op: Op) -> None:
        self._stack.append(self.frames[-1].variables[op.arg])
        self.DELETE_FAST(op)

    def STORE_FAST(self, op: Op) -> None:
        self.frames[-1].variables[op.arg] = self._stack.pop()

    def DELETE_FAST(self, op: Op) -> None:
        self.frames[-1].variables[op.arg] = NULL

    def MAKE_CELL(self, op: Op) -> None:
        variables = self.frames[-1].variables
        variables[op.arg] = self.allocate(Box(None, variables[op.arg]))

    def LOAD_DEREF(self, op: Op) -> None:
        cell: Any = self.frames[-1].variables[op.arg]
        if isinstance(cell, Outer):
            self._push_found(attributes.look_up(self, "cell", *cell.tag))
        else:
            self._push_bound(self.heap[cell.tag].parts[0])

    def STORE_DEREF(self, op: Op) -> None:
        cell = self.frames[-1].variables[op.arg]
        if not isinstance(cell, Ref):
            raise Refusal("this changes a variable outside the game; keep all the state on self")
        self.heap[cell.tag] = Box(None, self._stack.pop())

    def LOAD_GLOBAL(self, op: Op) -> None:
        owner: Any = self.frames[-1].owner
        if is_trusted(owner):
            self._push_found(owner.__globals__.get(op.arg, owner.__builtins__.get(op.arg)))
        else:
            self._push_found(attributes.look_up(self, "global", owner, op.arg))

    def _push_found(self, found: object) -> None:
        self._push_bound(NULL if found is MISSING else wrap(found))

    # Attributes and items

    def LOAD_ATTR(self, op: Op) -> None:
        self._answer(attributes.get(self, self._stack.pop(), op.arg))

    def LOAD_SUPER_ATTR(self, op: Op) -> None:
        _, after, instance = self._pop(3)
        if instance is not GAME:
            raise Refusal("super() compiles only in the game's own methods")
        self._answer(attributes.get(self, Super(after.tag), op.arg))

    def STORE_ATTR(self, op: Op) -> None:
        value, holder = self._pop(2)
        self._answer(attributes.put(self, holder, op.arg, value), discard=True)

    def BINARY_SUBSCR(self, op: Op) -> None:
        self._answer(sequences.get_item(self, *self._pop(2)))

    def STORE_SUBSCR(self, op: Op) -> None:
        value, sequence, index = self._pop(3)
        self._answer(sequences.set_item(self, sequence, index, value), discard=True)

    # Operators

    def BINARY_OP(self, op: Op) -> None:
        self._answer(operators.binary(self, op.arg, *self._pop(2)))

    def UNARY_NEGATIVE(self, op: Op) -> None:
        self._answer(operators.unary(self, "negate", self._stack.pop()))

    def UNARY_INVERT(self, op: Op) -> None:
        self._answer(operators.unary(self, "invert", self._stack.pop()))

    def UNARY_POSITIVE(self, op: Op) -> None:
        number(self._stack[-1])

    def UNARY_NOT(self, op: Op) -> None:
        self._answer(self.emit("eq", operators.truth(self, self._stack.pop()), 0))

    def TO_BOOL(self, op: Op) -> None:
        self._answer(operators.truth(self, self._stack.pop()))

    def IS_OP(self, op: Op) -> None:
        self._answer(operators.identical(self, *self._pop(2)) ^ op.arg)

    def CONTAINS_OP(self, op: Op) -> None:
        wanted, container = self._pop(2)
        self._answer(operators.contains(self, container, wanted, op.arg))

    # Building sequences

    def BUILD_TUPLE(self, op: Op) -> None:
        self._answer(tup(self._pop(op.arg)))

    def BUILD_LIST(self, op: Op) -> None:
        self._answer(memory.new_list(self, self._pop(op.arg)))

    def BUILD_SLICE(self, op: Op) -> None:
        self._answer(Slice(None, *[*self._pop(op.arg), NONE][:3]))

    def BUILD_MAP(self, op: Op) -> None:
        items = self._pop(2 * op.arg)
        self._answer(sequences.constant_dict(self, items[::2], items[1::2]))

    def BUILD_CONST_KEY_MAP(self, op: Op) -> None:
        keys = sequences.items_of(self, self._stack.pop())
        self._answer(sequences.constant_dict(self, keys, self._pop(op.arg)))

    def LIST_APPEND(self, op: Op) -> None:
        item = self._stack.pop()
        memory.append(self, self._stack[-op.arg], item)

    def LIST_EXTEND(self, op: Op) -> None:
        more = self._stack.pop()
        target = self._stack[-op.arg]
        if not sequences.is_short(self, more):
            self._answer(Call(Const(prelude.sequence_extend), (target, more)), discard=True)
            return
        for item in sequences.items_of(self, more):
            memory.append(self, target, item)

    def LIST_TO_TUPLE(self, op: Op) -> None:
        self._answer(builtins.as_kind(self, self._stack.pop(), Const("tuple")))

    def UNPACK_SEQUENCE(self, op: Op) -> None:
        source = self._stack.pop()
        items = builtins.unpack(self, source, op.arg)
        if isinstance(items, Call):  # it returns a tuple, which comes back to this operation
            self.frames[-1].pc -= 1
            self._answer(items)
        else:
            self._stack.extend(reversed(sequences.items_of(self, items)))

    def UNPACK_EX(self, op: Op) -> None:
        items, before, after = (
            sequences.items_of(self, self._stack.pop()),
            op.arg & 255,
            op.arg >> 8,
        )
        self.require(len(items) >= before + after)
        rest = memory.new_list(self, items[before : len(items) - after])
        self._stack.extend(reversed([*items[:before], rest, *items[len(items) - after :]]))

    # Jumps and loops

    def JUMP(self, op: Op) -> None:
        self._loop = self._loop_at(op)
        self._go(self.frames[-1], op)

    def _loop_at(self, op: Op) -> Site | None:
        """A `for` loop ends by itself. A `while` loop gets a limit, so that Ctrl-C is answered."""
        frame = self.frames[-1]
        if op.target is None or op.target >= frame.pc or is_trusted(frame.owner):
            return None
        names = [later.name for later in frame.routine.ops[op.target : op.target + 2]]
        return None if "FOR_ITER" in names else Site(ir.ENDLESS, self.where)

    def POP_JUMP_IF_TRUE(self, op: Op) -> None:
        self._jump_if(self._stack.pop(), True, op)

    def POP_JUMP_IF_FALSE(self, op: Op) -> None:
        self._jump_if(self._stack.pop(), False, op)

    def _jump_if(self, value: Value, wanted: bool, op: Op) -> None:
        truth, frame = operators.truth(self, value), self.frames[-1]
        if isinstance(truth, int):
            if truth == wanted:
                self.JUMP(op)
            return
        other = replace(frame, variables=frame.variables[:])
        if not wanted:
            self._go(other, op)
        self.split(truth, other, None if wanted else self._loop_at(op))
        # `while board:` shows that `board - 1` is not negative.
        tested = truth.args[0] if truth.op == "ne" and truth.args[1] == 0 else None
        if isinstance(tested, ir.Var) and tested in frame.variables:
            known = self.emit("nonzero", tested)
            frame.variables = [known if held is tested else held for held in frame.variables]
        if wanted:
            self.JUMP(op)

    def GET_ITER(self, op: Op) -> None:
        self._answer(builtins.iterate(self, self._stack.pop()))

    def FOR_ITER(self, op: Op) -> None:
        frame, reference = self.frames[-1], self._stack[-1]
        held = self.heap[reference.tag]
        if isinstance(held, Paused):
            self.heap[reference.tag] = SPENT
            self.frames.append(replace(Frame.resume(held), generator=reference))
            return
        if held is SPENT:
            self._leave_loop(frame, op)
            return
        source, place = held.parts
        place = place if held.tag is None else held.tag[0]
        size = sequences.length(self, source)
        more = self.emit("lt", place, size)
        if not isinstance(more, int):
            self.split(more, self._leave_loop(replace(frame, stack=frame.stack[:]), op))
        elif not more:
            self._leave_loop(frame, op)
            return
        place = self.emit("below", place, size)
        following = self.emit("add", place, 1)
        unrolled = held.tag and (following, held.tag[1])
        self.heap[reference.tag] = Cursor(unrolled, source, 0 if unrolled else following)
        self._answer(sequences.item_at(self, source, place))

    def _leave_loop(self, frame: Frame, op: Op, result: Value = NONE) -> Frame:
        if op.arg != "keep":
            frame.stack.pop()
        if op.arg != "drop":
            frame.stack.append(result)
        self._go(frame, op)
        return frame

    def YIELD_VALUE(self, op: Op) -> None:
        frame = self.frames.pop()
        item, frame.stack[-1] = frame.stack[-1], NONE
        assert isinstance(frame.generator, Ref)
        self.heap[frame.generator.tag] = replace(frame, generator=NULL).pause()
        self._stack.append(item)
        self._meeting = True

    def RETURN_VALUE(self, op: Op) -> None:
        result = self._stack.pop()
        if len(self.frames) == 1:
            self._finish(self, result)
            raise EndOfPath
        frame = self.frames.pop()
        caller = self.frames[-1]
        if frame.generator is not NULL:
            self._leave_loop(caller, caller.routine.ops[caller.pc - 1], result)
        elif not frame.discards:
            caller.stack.append(result)
        self._meeting = True

    # Calls

    def KW_NAMES(self, op: Op) -> None:
        self._keywords = op.arg

    def POP_KW_NAMES(self, op: Op) -> None:
        self._keywords = self._stack.pop().tag

    def CALL(self, op: Op) -> None:
        names, self._keywords = self._keywords, ()
        named = dict(zip(names, self._pop(len(names)), strict=True))
        function, *args = (v for v in self._pop(op.arg - len(names) + 2) if v is not NULL)
        self._answer(calls.call(self, function, args, named))

    def CALL_FUNCTION_EX(self, op: Op) -> None:
        popped = self._pop(4 if VERSION >= (3, 14) else 3 + (op.arg & 1))
        function, args, *named = (value for value in popped if value is not NULL)
        if named:
            raise Refusal("`**` in a call is not compiled; name the arguments")
        self._answer(calls.call(self, function, sequences.items_of(self, args), {}))

    def MAKE_FUNCTION(self, op: Op) -> None:
        function = Closure((self._stack.pop().tag, self.frames[-1].owner), tup(()), tup(()))
        for flag in (8, 4, 2, 1):
            if op.arg & flag:
                function = self._with_attribute(function, flag, self._stack.pop())
        self._answer(function)

    def SET_FUNCTION_ATTRIBUTE(self, op: Op) -> None:
        value, function = self._pop(2)
        self._answer(self._with_attribute(function, op.arg, value))

    def _with_attribute(self, function: Closure, flag: int, value: Value) -> Closure:
        defaults, cells = function.parts
        if flag == 1:
            defaults = tup(sequences.items_of(self, value))
        return Closure(function.tag, defaults, value if flag == 8 else cells)
