"""The opcodes that choose what runs next: jumps, loops, generators, returns and exceptions."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from outplay.compiler.front import calls, constants, protocol
from outplay.compiler.front.bytecode import VERSION, Instr
from outplay.compiler.front.interpreter.stack import StackMachine
from outplay.compiler.front.joins import State, is_at_loop
from outplay.compiler.front.kinds.functions import is_large
from outplay.compiler.front.kinds.iterators import RUNNING, SPENT, Cursor, Iterator
from outplay.compiler.front.kinds.literals import NONE, UNWRITTEN
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import Class, new_object
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.library import is_trusted
from outplay.compiler.front.machine import EndOfPath, Frame, Paused
from outplay.compiler.front.prelude import special
from outplay.compiler.front.templates import options_of
from outplay.compiler.front.values import NULL, Call, Ref, Value
from outplay.compiler.ir import Fault, Op, Refusal, Var

DEEPEST_GENERATORS = 8  # of the prelude's, one inside another


class ControlFlow(StackMachine):
    # Jumps and loops

    def JUMP(self, instr: Instr) -> None:
        assert instr.target is not None
        frame = self.frames[-1]
        came_back = instr.target < frame.pc and not self.is_folding
        frame.pc = instr.target
        if came_back and (self._joins.waiting or is_at_loop(frame, self.heap)):
            # A `for` loop ends by itself. A `while` loop gets a limit.
            is_for = frame.routine.ops[frame.pc].name in ("FOR_ITER", "DELEGATE")
            loop = self.site(Fault.ENDLESS) if frame.is_users and not is_for else None
            self.set_aside(self.path()._replace(loop=loop, came_back=True))
            raise EndOfPath

    def POP_JUMP_IF_TRUE(self, instr: Instr) -> None:
        if self._test(self._stack.pop()):
            self.JUMP(instr)

    def POP_JUMP_IF_FALSE(self, instr: Instr) -> None:
        if not self._test(self._stack.pop()):
            self.JUMP(instr)

    def _test(self, condition: Number) -> bool:
        """`while board:` also shows that `board - 1` is not negative."""
        truth = condition.raw
        if not self.decide(truth):
            return False
        if isinstance(truth, Var) and truth.op is Op.NE and truth.args[1] == 0:
            for held in self.frames[-1].variables:
                if isinstance(held, Number) and held.raw is truth.args[0]:
                    self.refine(held, Number(self.emit(Op.NONZERO, held.raw), held.types))
        return True

    def GET_ITER(self, instr: Instr) -> None:
        self._answer(protocol.iterate(self, self._stack.pop().settled(self)))

    def DELEGATE(self, instr: Instr) -> None:
        """Dropping a generator closes the one that it yields from, which is not imitated."""
        self._stack.pop()
        iterator = self._stack[-2 if self._stack[-1] is NULL else -1]
        held = self.heap[iterator.address] if isinstance(iterator, Ref) else None
        if isinstance(held, Paused) and not is_trusted(held.owner):
            uses = State(self.path()).references
            if sum(use.address == iterator.address for use in uses) > 1:
                raise Refusal("this yields from a generator that is also used elsewhere; use `for`")

    def FOR_ITER(self, instr: Instr) -> None:
        place = -2 if self._stack[-1] is NULL else -1
        iterator = self._stack[place].settled(self)
        held = self.heap[iterator.address] if isinstance(iterator, Ref) else None
        if isinstance(held, Paused):
            depth = sum(frame.routine is held.routine for frame in self.frames)
            deepest = DEEPEST_GENERATORS if is_trusted(held.owner) else 0
            if depth > deepest and held.owner is not special.relay:
                held, iterator = None, self.spill(iterator)
        if held is None:
            if self._uses_result(instr):
                raise Refusal("what this generator returns is not compiled; yield it instead")
            self.frames[-1].pc -= 1
            self._stack[place] = Iterator(self.allocate(calls.relay_of(self, iterator)))
        elif isinstance(held, Cursor) and held.should_roll(self, iterator.address):
            self.frames[-1].pc -= 1
            self.put(iterator.address, held.rolled(self))
        elif isinstance(held, Paused):
            self.put(iterator.address, RUNNING)
            self.frames.append(replace(held, generator=iterator).resume())
        elif isinstance(held, Cursor) and (item := held.advance(self, iterator.address)):
            self._stack.append(item)
        else:
            self.expect(held is not RUNNING, ValueError)
            self._leave_loop(NONE)

    def _uses_result(self, loop: Instr) -> bool:
        """Whether this is a `yield from` whose value is wanted. A relay does not pass that on."""
        frame = self.frames[-1]
        if frame.routine.ops[frame.pc - 2].name != "DELEGATE":
            return False
        after = [op.name for op in frame.routine.ops[loop.target :] if op.name != "NOP"]
        if after[0] == "SWAP":  # an END_SEND, which first drops what lies below the value
            after = after[3:] if VERSION >= (3, 15) else after[2:]
        return after[0] != "POP_TOP"

    def _leave_loop(self, result: Value) -> None:
        frame = self.frames[-1]
        instr = frame.routine.ops[frame.pc - 1]
        if instr.arg != "keep":
            frame.stack.pop()
        if instr.arg != "drop":
            frame.stack.append(result)
        assert instr.target is not None
        frame.pc = instr.target

    # Generators and returns

    def _suspend(self) -> tuple[Frame, Paused]:
        """Pauses the running generator, which will be sent None."""
        frame = self.frames.pop()
        sent = Frame(frame.routine, frame.owner, frame.pc, frame.variables, [*frame.stack, NONE])
        return frame, sent.pause()

    def RETURN_GENERATOR(self, instr: Instr) -> None:
        frame, paused = self._suspend()
        self._answer(Iterator(self.allocate(paused)), frame.discards)

    def YIELD_VALUE(self, instr: Instr) -> None:
        item, running = self._stack.pop(), self.frames[-1]
        if any(option is constants.PAUSE for option in options_of(item)):
            item = item.settled(self)
        if running.routine.cleans_up(running.pc - 1):  # which Python does if it is dropped here
            reason = "this yields inside `try` with `finally` or a bare `except`"
            raise Refusal(f"{reason}; name the error")
        frame, paused = self._suspend()
        assert isinstance(frame.generator, Ref)
        self.put(frame.generator.address, paused)
        if item is constants.PAUSE:
            self._leave_loop(NONE)
        else:
            self._stack.append(item)
        self._meeting = True

    def RETURN_VALUE(self, instr: Instr) -> None:
        result = self._stack.pop()
        if len(self.frames) == 1:
            self._finish(self, result)
            raise EndOfPath
        frame = self.frames.pop()
        if isinstance(frame.generator, Ref):
            self.put(frame.generator.address, SPENT)
            self._leave_loop(result)
        else:
            if not frame.discards:
                self._stack.append(result)
            if not self.is_folding:
                self._note_cost(frame)
            if self.unit.lists_moves and frame.is_users and len(self.frames) == 1:
                # Each `return` has its own loop over the moves, whose lists need not be alike.
                self.frames[0].tail = frame.pc * (not self.frames[0].is_users)
        self._meeting = True

    def _note_cost(self, frame: Frame) -> None:
        """A large function will be called from now on, so it does not make its callers large, nor
        the loops around it too costly to unroll."""
        began = self._began.get(depth := len(self.frames)) or self.here()
        self.context.costs[frame.routine] = self.cost_since(began)
        if is_large(self, frame):
            work, before = self.work - began.work, began.work
            callers = [start for at, start in self._began.items() if at < depth]
            for start in *callers, *(start for _, start in self.loops.values()):
                if start.work <= before:
                    start.work += work

    # Exceptions

    def _unwind(self, error: Any) -> None:
        """Goes on at the nearest handler. The message of an error of Python's own is unknown."""
        if not isinstance(error, Value):
            error = new_object(self, error, args=Tuple((UNWRITTEN,)))
        while (handler := self.frames[-1].routine.handlers[self.frames[-1].pc - 1]) is None:
            if len(self.frames) == 1:
                self._finish(self, calls.Raised(error))
                raise EndOfPath
            if isinstance(generator := self.frames.pop().generator, Ref):
                self.require(StopIteration not in error.types)
                self.put(generator.address, SPENT)
        frame = self.frames[-1]
        frame.stack[handler.depth :] = [NONE, error] if handler.wants_place else [error]
        frame.pc = handler.target

    def RAISE_VARARGS(self, instr: Instr) -> None:
        # A bare `raise` takes the exception being handled, which is the last variable.
        error = self._pop(instr.arg)[0] if instr.arg else self.frames[-1].variables[-1]
        error = error.settled(self)
        if isinstance(error, Class) and self.frames[-1].is_users:
            if instr.arg != 1:
                self.fail()
            self.frames[-1].pc -= 1  # it comes back to this operation, as an instance
            return self._answer(Call(error, ()))
        if not error.types:
            self.fail()
        if isinstance(error, Class):
            self.throw(error.constant)
        self.require(issubclass(error.sole_type, BaseException))
        self.throw(error)

    def RERAISE(self, instr: Instr) -> None:
        self.throw(self._stack.pop())

    def STOPITERATION_ERROR(self, instr: Instr) -> None:
        self.require(StopIteration not in self._stack[-1].settled(self).types)

    def PUSH_EXC_INFO(self, instr: Instr) -> None:
        variables = self.frames[-1].variables
        self._stack.insert(-1, NONE if variables[-1] is NULL else variables[-1])
        variables[-1] = self._stack[-1]

    def POP_EXCEPT(self, instr: Instr) -> None:
        self.frames[-1].variables[-1] = NULL if (outer := self._stack.pop()) is NONE else outer

    def WITH_EXCEPT_START(self, instr: Instr) -> None:
        method = self._stack[-5 if self._stack[-4] is NULL else -4]
        self._answer(Call(special.leave, (method, self._stack[-1])))

    def CHECK_EXC_MATCH(self, instr: Instr) -> None:
        classes = self._stack.pop()
        self._answer(Call(isinstance, (self._stack[-1], classes)))
