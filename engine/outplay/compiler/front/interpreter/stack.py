"""The operand stack, and the opcodes that move values between it and variables."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from types import CellType
from typing import Any

from outplay.compiler.front import attributes, guesses, protocol
from outplay.compiler.front.bytecode import Instr
from outplay.compiler.front.facts import Context
from outplay.compiler.front.joins import Joins
from outplay.compiler.front.kinds.functions import Outer, callable_for
from outplay.compiler.front.kinds.objects import new_object, present
from outplay.compiler.front.kinds.sequences import Sequence
from outplay.compiler.front.library import is_trusted
from outplay.compiler.front.machine import Machine, Paused, Start
from outplay.compiler.front.order import notes
from outplay.compiler.front.values import NULL, Answer, Call, Value
from outplay.compiler.ir import Refusal, Where
from outplay.compiler.lookups import How
from outplay.game.states import MISSING

MOST_ARGUMENTS = 4096


class StackMachine(Machine):
    def __init__(self, context: Context, where: Where) -> None:
        super().__init__(context, where)
        self._joins = Joins(self)
        self._finish: Callable[[Machine, Value], None]
        self._meeting = False  # the next operation can be reached in several ways
        self._began: dict[int, Start] = {}  # each running call, by its depth

    @property
    def _stack(self) -> list[Any]:
        return self.frames[-1].stack

    def _pop(self, count: int) -> list[Any]:
        stack = self._stack
        popped = stack[len(stack) - count :]
        del stack[len(stack) - count :]
        return popped

    def _answer(self, answer: Answer | None, discard: bool = False) -> None:
        """Pushes a value, or enters the function that will give it."""
        while isinstance(answer, Call):
            function, args, named, instead = answer
            if instead is not None:
                if not discard:
                    self._stack.append(instead)
                discard = True
            if not isinstance(function, Value):
                function = callable_for(self, function, args)
            answer = protocol.call(self, function, [*args], {**named})
        if isinstance(answer, Paused):
            self._began[len(self.frames)] = self.here()
            self.frames.append(replace(answer, discards=discard).resume())
            notes.note_call(self)
        elif not discard:
            self._stack.append(answer)

    def _items(self, sequence: Value) -> list[Value]:
        if isinstance(sequence, Sequence):
            items = sequence.known_items(self, MOST_ARGUMENTS)
            if items is not None:
                return items
        raise Refusal("the length of this sequence must be known when the game is compiled")

    # The stack and the variables

    def POP_TOP(self, instr: Instr) -> None:
        self._stack.pop()

    def PUSH_NULL(self, instr: Instr) -> None:
        self._stack.append(NULL)

    def COPY(self, instr: Instr) -> None:
        self._stack.append(self._stack[-instr.arg])

    def SWAP(self, instr: Instr) -> None:
        stack = self._stack
        stack[-1], stack[-instr.arg] = stack[-instr.arg], stack[-1]

    def LOAD_CONST(self, instr: Instr) -> None:
        self._stack.append(self.wrap(instr.arg))

    def LOAD_FAST(self, instr: Instr) -> None:
        if (value := self.frames[-1].variables[instr.arg]) in self.moves:
            value = guesses.of_move(self, value, instr.line)
        self._push_bound(value)

    def _push_bound(self, value: Any) -> None:
        self._stack.append(present(self, value or NULL) or self.throw(NameError))

    def LOAD_FAST_AND_CLEAR(self, instr: Instr) -> None:
        variables = self.frames[-1].variables
        self._stack.append(variables[instr.arg])
        variables[instr.arg] = NULL

    def STORE_FAST(self, instr: Instr) -> None:
        self.frames[-1].variables[instr.arg] = self._stack.pop()

    def DELETE_FAST(self, instr: Instr) -> None:
        self.LOAD_FAST_AND_CLEAR(instr)
        self._push_bound(self._stack.pop())
        self._stack.pop()

    def MAKE_CELL(self, instr: Instr) -> None:
        variables = self.frames[-1].variables
        variables[instr.arg] = new_object(self, CellType, held=variables[instr.arg])

    def LOAD_DEREF(self, instr: Instr) -> None:
        cell: Any = self.frames[-1].variables[instr.arg]
        if isinstance(cell, Outer):
            function: Any = cell.function
            if is_trusted(function):
                return self._push_found(function.__closure__[cell.place].cell_contents)
            self._push_found(self.context.lookups.take(How.CELL, function, str(cell.place)))
        else:
            self._push_bound(cell.attribute(self, "held"))

    def STORE_DEREF(self, instr: Instr) -> None:
        cell = self.frames[-1].variables[instr.arg]
        if isinstance(cell, Outer):
            self._stack.pop()
            if not self.ignores(id(cell.function.__closure__[cell.place])):  # type: ignore[index]
                reason = "this changes a variable outside the game"
                raise Refusal(f"{reason}; keep all the state on self")
        else:
            cell.set_attribute(self, "held", self._stack.pop())

    def DELETE_DEREF(self, instr: Instr) -> None:
        self._stack.append(NULL)
        self.STORE_DEREF(instr)

    def LOAD_GLOBAL(self, instr: Instr) -> None:
        owner: Any = self.frames[-1].owner
        if is_trusted(owner):
            self._push_found(owner.__globals__.get(instr.arg, owner.__builtins__.get(instr.arg)))
        else:
            self._push_found(self.context.lookups.take(How.GLOBAL, owner, instr.arg))

    def STORE_GLOBAL(self, instr: Instr) -> None:
        self._stack.pop()
        if not self.ignores((How.GLOBAL, instr.arg)):
            raise Refusal(f"this changes the global {instr.arg}; keep all the state on the game")

    def _push_found(self, found: object) -> None:
        self._push_bound(NULL if found is MISSING else self.wrap(found))

    def IMPORT_NAME(self, instr: Instr) -> None:
        level, names = (value.known(self) for value in self._pop(2))
        name = f"{'.' * level}{instr.arg} {','.join(names or ())}"
        self._push_found(self.context.lookups.take(How.IMPORT, self.frames[-1].owner, name))

    def IMPORT_FROM(self, instr: Instr) -> None:
        self._answer(attributes.get(self, self._stack[-1], instr.arg))
