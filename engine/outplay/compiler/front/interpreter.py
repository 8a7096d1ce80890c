"""Runs bytecode on partly known values. Each method in capitals is one operation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from outplay.compiler.front import attributes, constants, protocol
from outplay.compiler.front.bytecode import Code
from outplay.compiler.front.facts import Context
from outplay.compiler.front.frames import Frame, Paused, is_trusted
from outplay.compiler.front.kinds.functions import Closure, Outer, callable_for
from outplay.compiler.front.kinds.iterators import RUNNING, SPENT, Cursor, Iterator
from outplay.compiler.front.kinds.lists import frozen, new_list
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.mappings import Dict, new_dict
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Known
from outplay.compiler.front.kinds.sequences import Sequence, Slice, Tuple
from outplay.compiler.front.machine import EndOfPath, Machine, Path
from outplay.compiler.front.prelude import iteration, primitives, sequences, special
from outplay.compiler.front.values import NULL, STATE_ADVICE, Answer, Box, Call, Ref, Value
from outplay.compiler.ir import End, Fault, Op, Refusal, Site, Var, Where
from outplay.compiler.lookups import How
from outplay.model.states import MISSING

assert iteration  # importing it registers its stand-ins

_EXPLANATIONS = {
    "a dict": ("MAP_ADD", "DICT_UPDATE"),
    "a set": ("BUILD_SET",),
    "a string": ("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE"),
}
MOST_ARGUMENTS = 4096
_IS_SEQUENCE = 1 << 5  # a flag of a type


class Interpreter(Machine):
    def __init__(
        self,
        context: Context,
        where: Where,
        unrolling: int,
        finish: Callable[[Machine, Value], None],
    ) -> None:
        super().__init__(context, where, unrolling)
        self._finish = finish
        self._meeting = False  # the next operation can be reached in several ways
        self._loop: Site | None = None

    def wrap(self, constant: object) -> Value:
        return constants.wrap(self, constant)

    def translate(self, function: Any, args: list[Value]) -> None:
        self._answer(Call(function, (*args,)))
        self.pending.append(Path(self.block, [self.frames[0].pause()], self.heap, self.where))
        while self.pending:
            path = self.pending.pop()
            self.enter(path)
            self._meeting, self._loop = False, None
            try:
                self._step(may_join=not path.history)
                while True:
                    self._step(may_join=True)
            except EndOfPath:
                pass
            except Refusal as refusal:  # it is an error only if the path turns out to be reachable
                site = Site(Fault.NEEDS_PYTHON, refusal.where or self.where, refusal.reason)
                self.block.close(End.REFUSE, [], site=site)

    def _step(self, may_join: bool) -> None:
        frame = self.frames[-1]
        code = frame.routine.ops[frame.pc]
        if frame.is_users:
            self.where = Where(frame.routine.code.co_filename, code.line)
        if frame.routine.doomed[frame.pc]:
            self.fail()
        if may_join and (self._meeting or frame.pc in frame.routine.joins):
            loop, self._meeting, self._loop = self._loop, False, None
            self.join(loop)
        self.begin_operation()
        self.frames[-1].pc += 1
        getattr(self, code.name, self._unknown)(code)

    def _unknown(self, code: Code) -> None:
        for made, names in _EXPLANATIONS.items():
            if code.name in names:
                raise Refusal(f"this makes {made}; {STATE_ADVICE}")
        if code.name == "STORE_GLOBAL":
            raise Refusal(f"this changes the global {code.arg}; keep all the state on the game")
        if code.name == "IMPORT_NAME":
            raise Refusal(
                f"{code.arg} is imported inside a method; import it at the top of the file"
            )
        raise Refusal(f"this syntax ({code.name}) is not compiled; write it more plainly")

    @property
    def _stack(self) -> list[Any]:
        return self.frames[-1].stack

    def _pop(self, count: int) -> list[Any]:
        stack = self._stack
        popped, stack[len(stack) - count :] = stack[len(stack) - count :], []
        return popped

    def _answer(self, answer: Answer | None, discard: bool = False) -> None:
        while isinstance(answer, Call):
            function, args, named = answer
            if not isinstance(function, Value):
                function = callable_for(self, function, args)
            answer = protocol.call(self, function, [*args], {**named})
        if isinstance(answer, Paused):
            self.frames.append(replace(answer, discards=discard).resume())
        elif not discard:
            self._stack.append(answer)

    def _items(self, sequence: Value) -> list[Value]:
        items = (
            sequence.known_items(self, MOST_ARGUMENTS) if isinstance(sequence, Sequence) else None
        )
        if items is None:
            raise Refusal("the length of this sequence must be known when the game is compiled")
        return items

    # The stack and the variables

    def POP_TOP(self, code: Code) -> None:
        self._stack.pop()

    def PUSH_NULL(self, code: Code) -> None:
        self._stack.append(NULL)

    def COPY(self, code: Code) -> None:
        self._stack.append(self._stack[-code.arg])

    def SWAP(self, code: Code) -> None:
        stack = self._stack
        stack[-1], stack[-code.arg] = stack[-code.arg], stack[-1]

    def LOAD_CONST(self, code: Code) -> None:
        self._stack.append(self.wrap(code.arg))

    def LOAD_FAST(self, code: Code) -> None:
        self._push_bound(self.frames[-1].variables[code.arg])

    def _push_bound(self, value: Value) -> None:
        self.require(value is not NULL)
        self._stack.append(value)

    def LOAD_FAST_AND_CLEAR(self, code: Code) -> None:
        variables = self.frames[-1].variables
        self._stack.append(variables[code.arg])
        variables[code.arg] = NULL

    def STORE_FAST(self, code: Code) -> None:
        self.frames[-1].variables[code.arg] = self._stack.pop()

    def DELETE_FAST(self, code: Code) -> None:
        self.LOAD_FAST_AND_CLEAR(code)
        self.require(self._stack.pop() is not NULL)

    def MAKE_CELL(self, code: Code) -> None:
        variables = self.frames[-1].variables
        variables[code.arg] = Ref(self.allocate(Box(variables[code.arg])))

    def LOAD_DEREF(self, code: Code) -> None:
        cell: Any = self.frames[-1].variables[code.arg]
        if isinstance(cell, Outer):
            self._push_found(self.context.lookups.take(How.CELL, cell.function, str(cell.place)))
        else:
            self._push_bound(*self.heap[cell.address].parts())

    def STORE_DEREF(self, code: Code) -> None:
        cell = self.frames[-1].variables[code.arg]
        if not isinstance(cell, Ref):
            raise Refusal("this changes a variable outside the game; keep all the state on self")
        self.put(cell.address, Box(self._stack.pop()))

    def LOAD_GLOBAL(self, code: Code) -> None:
        owner: Any = self.frames[-1].owner
        if is_trusted(owner):
            self._push_found(owner.__globals__.get(code.arg, owner.__builtins__.get(code.arg)))
        else:
            self._push_found(self.context.lookups.take(How.GLOBAL, owner, code.arg))

    def _push_found(self, found: object) -> None:
        self._push_bound(NULL if found is MISSING else self.wrap(found))

    # Attributes and items

    def LOAD_ATTR(self, code: Code) -> None:
        self._answer(attributes.get(self, self._stack.pop(), code.arg))

    def STORE_ATTR(self, code: Code) -> None:
        value, holder = self._pop(2)
        self._answer(attributes.put(self, holder, code.arg, value), discard=True)

    def BINARY_SUBSCR(self, code: Code) -> None:
        self._answer(protocol.item(self, *self._pop(2)))

    def STORE_SUBSCR(self, code: Code) -> None:
        value, holder, index = self._pop(3)
        self._answer(protocol.set_item(self, holder, index, value), discard=True)

    def DELETE_SUBSCR(self, code: Code) -> None:
        self._answer(protocol.delete_item(self, *self._pop(2)), discard=True)

    # Operators

    def BINARY_OP(self, code: Code) -> None:
        self._answer(protocol.binary(self, code.arg, *self._pop(2)))

    def UNARY_NEGATIVE(self, code: Code) -> None:
        self._answer(protocol.unary(self, "neg", self._stack.pop()))

    def UNARY_INVERT(self, code: Code) -> None:
        self._answer(protocol.unary(self, "invert", self._stack.pop()))

    def UNARY_POSITIVE(self, code: Code) -> None:
        self._answer(protocol.unary(self, "pos", self._stack.pop()))

    def TO_BOOL(self, code: Code) -> None:
        self._answer(protocol.truth(self, self._stack.pop().settled(self)))

    def UNARY_NOT(self, code: Code) -> None:
        self._answer(boolean(self.emit(Op.EQ, self._stack.pop().raw, 0)))

    def IS_OP(self, code: Code) -> None:
        self._answer(boolean(protocol.identical(self, *self._pop(2))))

    def CONTAINS_OP(self, code: Code) -> None:
        wanted, container = self._pop(2)
        self._answer(protocol.contains(self, container, wanted))

    # Building and unpacking

    def BUILD_TUPLE(self, code: Code) -> None:
        self._answer(Tuple((*self._pop(code.arg),)))

    def BUILD_LIST(self, code: Code) -> None:
        self._answer(new_list(self, self._pop(code.arg)))

    def BUILD_SLICE(self, code: Code) -> None:
        self._answer(Slice(*[*self._pop(code.arg), NONE][:3]))

    def BUILD_MAP(self, code: Code) -> None:
        items = self._pop(2 * code.arg)
        self._answer(new_dict(self, [*zip(items[::2], items[1::2], strict=True)]))

    def BUILD_CONST_KEY_MAP(self, code: Code) -> None:
        keys = self._items(self._stack.pop())
        self._answer(new_dict(self, [*zip(keys, self._pop(code.arg), strict=True)]))

    def DICT_MERGE(self, code: Code) -> None:
        more = self._keywords(self._stack.pop())
        pairs = [*self._stack[-code.arg].pairs(self), *more.pairs(self)]
        self._stack[-code.arg] = merged = new_dict(self, pairs)
        self.require(merged.keys.size(self) == len(pairs))

    def _keywords(self, value: Value) -> Dict:
        value = value.settled(self)
        if not isinstance(value, Dict):
            raise value.refusal("follows `**`")
        return value

    def LIST_APPEND(self, code: Code) -> None:
        item = self._stack.pop()
        self._stack[-code.arg].append(self, item)

    def LIST_EXTEND(self, code: Code) -> None:
        more = self._stack.pop()
        self._answer(Call(list.extend, (self._stack[-code.arg], more)), discard=True)

    def LIST_TO_TUPLE(self, code: Code) -> None:
        self._answer(frozen(self, self._stack.pop()))

    def UNPACK_SEQUENCE(self, code: Code) -> None:
        source = self._stack.pop().settled(self)
        if isinstance(source, Sequence):
            self.require(self.emit(Op.EQ, source.size(self), code.arg))
            self._stack.extend([source.at(self, place) for place in range(code.arg)][::-1])
        else:  # the list comes back to this operation
            self.frames[-1].pc -= 1
            self._answer(Call(sequences.collect, (source,)))

    def SPLIT(self, code: Code) -> None:
        self._answer(Call(sequences.split, (self._stack.pop(), *map(Number, code.arg))))

    def MATCH_SEQUENCE(self, code: Code) -> None:
        subject = self._stack[-1].settled(self)
        self._answer(boolean(int(all(kind.__flags__ & _IS_SEQUENCE for kind in subject.types))))

    def GET_LEN(self, code: Code) -> None:
        self._answer(Call(len, (self._stack[-1],)))

    # Jumps and loops

    def JUMP(self, code: Code) -> None:
        assert code.target is not None
        frame = self.frames[-1]
        # A `for` loop ends by itself. A `while` loop gets a limit, so that Ctrl-C is answered.
        if code.target < frame.pc and not is_trusted(frame.owner):
            ahead = frame.routine.ops[code.target : code.target + 2]
            if all(later.name != "FOR_ITER" for later in ahead):
                self._loop = self.site(Fault.ENDLESS)
        frame.pc = code.target

    def POP_JUMP_IF_TRUE(self, code: Code) -> None:
        if self._test(self._stack.pop()):
            self.JUMP(code)

    def POP_JUMP_IF_FALSE(self, code: Code) -> None:
        if not self._test(self._stack.pop()):
            self.JUMP(code)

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

    def GET_ITER(self, code: Code) -> None:
        self._answer(protocol.iterate(self, self._stack.pop().settled(self)))

    def DELEGATE(self, code: Code) -> None:
        """Dropping a generator closes the one that it yields from, which is not imitated."""
        self._stack.pop()
        iterator = self._stack[-2 if self._stack[-1] is NULL else -1]
        held = self.heap[iterator.address]
        if isinstance(held, Paused) and not is_trusted(held.owner):
            uses = [v for v in self.outline().branches if isinstance(v, Iterator)]
            if sum(use.address == iterator.address for use in uses) > 1:
                raise Refusal("this yields from a generator that is also used elsewhere; use `for`")

    def FOR_ITER(self, code: Code) -> None:
        iterator = self._stack[-2 if self._stack[-1] is NULL else -1]
        held = self.heap[iterator.address]
        self.require(held is not RUNNING)
        if isinstance(held, Paused):
            self.put(iterator.address, RUNNING)
            self.frames.append(replace(held, generator=iterator).resume())
        elif isinstance(held, Cursor) and (item := held.advance(self, iterator.address)):
            self._stack.append(item)
        else:
            self._leave_loop(NONE)

    def _leave_loop(self, result: Value) -> None:
        frame = self.frames[-1]
        code = frame.routine.ops[frame.pc - 1]
        if code.arg != "keep":
            frame.stack.pop()
        if code.arg != "drop":
            frame.stack.append(result)
        assert code.target is not None
        frame.pc = code.target

    # Generators and returns

    def _set_aside(self) -> tuple[Frame, Paused]:
        """Pauses the running generator, which will be sent None."""
        frame = self.frames.pop()
        return frame, Frame(
            frame.routine, frame.owner, frame.pc, frame.variables, [*frame.stack, NONE]
        ).pause()

    def RETURN_GENERATOR(self, code: Code) -> None:
        frame, paused = self._set_aside()
        self._answer(Iterator(self.allocate(paused)), frame.discards)

    def YIELD_VALUE(self, code: Code) -> None:
        item = self._stack.pop()
        frame, paused = self._set_aside()
        assert isinstance(frame.generator, Ref)
        self.put(frame.generator.address, paused)
        if isinstance(item, Known) and item.constant is primitives.PAUSE:
            self._leave_loop(NONE)
        else:
            self._stack.append(item)
        self._meeting = True

    def RETURN_VALUE(self, code: Code) -> None:
        result = self._stack.pop()
        if len(self.frames) == 1:
            self._finish(self, result)
            raise EndOfPath
        frame = self.frames.pop()
        if isinstance(frame.generator, Ref):
            self.put(frame.generator.address, SPENT)
            self._leave_loop(result)
        elif not frame.discards:
            self._stack.append(result)
        self._meeting = True

    # Calls

    def CALL(self, code: Code) -> None:
        function, *args = (value for value in self._pop(code.arg + 2) if value is not NULL)
        self._answer(Call(function, (*args,)))

    def CALL_SUPER(self, code: Code) -> None:
        function, *args = self._pop(3)
        self._answer(Call(function, (*args,) if code.arg else ()))

    def CALL_KW(self, code: Code) -> None:
        names = self._stack.pop().constant
        named = dict(zip(names, self._pop(len(names)), strict=True))
        function, *args = (v for v in self._pop(code.arg - len(names) + 2) if v is not NULL)
        self._answer(Call(function, (*args,), named))

    def CALL_FUNCTION_EX(self, code: Code) -> None:
        function, args, *rest = (value for value in self._pop(code.arg) if value is not NULL)
        args, named = args.settled(self), self._keywords(*rest or [new_dict(self, [])])
        if isinstance(args, Sequence):
            self._answer(Call(function, (*self._items(args),), named.keywords(self)))
        else:
            self._answer(Call(special.call_with, (function, args, named)))

    def MAKE_FUNCTION(self, code: Code) -> None:
        function = Closure(self._stack.pop().constant, self.frames[-1].owner)
        for flag in (8, 4, 2, 1):
            if code.arg & flag:
                function = self._with_attribute(function, flag, self._stack.pop())
        self._answer(function)

    def SET_FUNCTION_ATTRIBUTE(self, code: Code) -> None:
        value, function = self._pop(2)
        self._answer(self._with_attribute(function, code.arg, value))

    def _with_attribute(self, function: Closure, flag: int, value: Value) -> Closure:
        match flag:
            case 1:
                return replace(function, defaults=(*self._items(value),))
            case 2:
                return replace(function, keyword_defaults=value)
            case 8:
                return replace(function, cells=(*self._items(value),))
        return function  # annotations
