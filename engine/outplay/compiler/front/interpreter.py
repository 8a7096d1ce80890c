"""Runs bytecode on partly known values. Each method in capitals is one operation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from time import process_time
from types import CellType
from typing import Any

from outplay.compiler.front import attributes, calls, constants, protocol, spilling
from outplay.compiler.front.bytecode import VERSION, Code
from outplay.compiler.front.facts import Context, OverBudget
from outplay.compiler.front.frames import Frame, Paused, is_trusted
from outplay.compiler.front.joins import Joins, State, is_at_loop
from outplay.compiler.front.kinds.functions import Closure, Outer, callable_for, is_large
from outplay.compiler.front.kinds.iterators import RUNNING, SPENT, Cursor, Iterator
from outplay.compiler.front.kinds.lists import new_list
from outplay.compiler.front.kinds.literals import NONE, UNWRITTEN
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.objects import Class, new_object, present
from outplay.compiler.front.kinds.sequences import Sequence, Slice, Tuple
from outplay.compiler.front.kinds.tables import keywords_of, new_dict
from outplay.compiler.front.machine import EndOfPath, Machine, Path, Start, Thrown
from outplay.compiler.front.order import notes
from outplay.compiler.front.prelude import dicts, formats, sequences, special
from outplay.compiler.front.templates import options_of
from outplay.compiler.front.values import NULL, Answer, Call, Ref, Value
from outplay.compiler.ir import End, Fault, Op, Refusal, Site, Var, Where
from outplay.compiler.lookups import How
from outplay.game.states import MISSING

MOST_ARGUMENTS = 4096
DEEPEST_GENERATORS = 8  # of the prelude's, one inside another
_IS_SEQUENCE = 1 << 5  # a flag of a type
_WITH = ("BEFORE_WITH", "LOAD_SPECIAL")


class Interpreter(Machine):
    def __init__(self, context: Context, where: Where) -> None:
        super().__init__(context, where)
        self._joins = Joins(self)
        self._finish: Callable[[Machine, Value], None]
        self._meeting = False  # the next operation can be reached in several ways
        self._began: dict[int, Start] = {}  # each running call, by its depth

    def wrap(self, constant: object) -> Value:
        return constants.wrap(self, constant)

    def spill(self, value: Value, like: Value | None = None) -> Value:
        return spilling.spill(self, value, like)

    def set_aside(self, path: Path) -> None:
        self._joins.add(path)

    def call_apart(self, frame: Frame) -> Value:
        return calls.call_apart(self, frame)

    def role(self) -> Any:
        return notes.role_of(self)

    def run(self) -> None:
        """Translates the unit. Its first frame may already turn out to lead nowhere."""
        try:
            first, self._finish = self.unit.start(self)
            self._answer(first)
        except EndOfPath:
            return
        self._follow(self.path())
        while self._joins.waiting:
            if process_time() > self.context.due:
                raise OverBudget
            for path in self._joins.next_paths():
                self._follow(path)

    def _follow(self, path: Path) -> None:
        self.enter(path)
        self._meeting = False
        try:
            self._step()
            while True:
                frame = self.frames[-1]
                if self._meeting or frame.pc in frame.routine.joins:
                    self._meeting = False
                    if is_at_loop(frame, self.heap) or not self._joins.may_pass(self.frames):
                        return self.set_aside(self.path())
                self._step()
        except EndOfPath:
            pass
        except Refusal as refusal:  # the game runs as Python only if a search comes this way
            site = Site(Fault.NEEDS_PYTHON, refusal.where or self.where, refusal.reason)
            self.block.close(End.REFUSE, [], site=site)

    def _step(self) -> None:
        frame = self.frames[-1]
        code = frame.routine.ops[frame.pc]
        if frame.is_users:
            self.where = Where(frame.routine.code.co_filename, code.line)
        self.begin_operation()
        frame.pc += 1
        if frame.routine.doomed[frame.pc - 1] and not self.is_catching():
            self.fail()
        try:
            getattr(self, code.name, self._unknown)(code)
        except Thrown as thrown:
            self._unwind(thrown.args[0])

    def _unknown(self, code: Code) -> None:
        if code.name == "STORE_GLOBAL":
            raise Refusal(f"this changes the global {code.arg}; keep all the state on the game")
        if code.name in _WITH:
            raise Refusal("`with` is not compiled; use `try`")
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
            function, args, named, instead = answer
            if instead is not None:
                self._stack.extend([instead] * (not discard))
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

    def _push_bound(self, value: Any) -> None:
        self._stack.append(present(self, value or NULL) or self.throw(NameError))

    def LOAD_FAST_AND_CLEAR(self, code: Code) -> None:
        variables = self.frames[-1].variables
        self._stack.append(variables[code.arg])
        variables[code.arg] = NULL

    def STORE_FAST(self, code: Code) -> None:
        self.frames[-1].variables[code.arg] = self._stack.pop()

    def DELETE_FAST(self, code: Code) -> None:
        self.LOAD_FAST_AND_CLEAR(code)
        self._push_bound(self._stack.pop())
        self._stack.pop()

    def MAKE_CELL(self, code: Code) -> None:
        variables = self.frames[-1].variables
        variables[code.arg] = new_object(self, CellType, held=variables[code.arg])

    def LOAD_DEREF(self, code: Code) -> None:
        cell: Any = self.frames[-1].variables[code.arg]
        if isinstance(cell, Outer):
            function: Any = cell.function
            if is_trusted(function):
                return self._push_found(function.__closure__[cell.place].cell_contents)
            self._push_found(self.context.lookups.take(How.CELL, function, str(cell.place)))
        else:
            self._push_bound(cell.attribute(self, "held"))

    def STORE_DEREF(self, code: Code) -> None:
        cell = self.frames[-1].variables[code.arg]
        if isinstance(cell, Outer):
            raise Refusal("this changes a variable outside the game; keep all the state on self")
        cell.set_attribute(self, "held", self._stack.pop())

    def DELETE_DEREF(self, code: Code) -> None:
        self._stack.append(NULL)
        self.STORE_DEREF(code)

    def LOAD_GLOBAL(self, code: Code) -> None:
        owner: Any = self.frames[-1].owner
        if is_trusted(owner):
            self._push_found(owner.__globals__.get(code.arg, owner.__builtins__.get(code.arg)))
        else:
            self._push_found(self.context.lookups.take(How.GLOBAL, owner, code.arg))

    def _push_found(self, found: object) -> None:
        self._push_bound(NULL if found is MISSING else self.wrap(found))

    def IMPORT_NAME(self, code: Code) -> None:
        level, names = (value.known(self) for value in self._pop(2))
        name = f"{'.' * level}{code.arg} {','.join(names or ())}"
        self._push_found(self.context.lookups.take(How.IMPORT, self.frames[-1].owner, name))

    def IMPORT_FROM(self, code: Code) -> None:
        self._answer(attributes.get(self, self._stack[-1], code.arg))

    # Attributes and items

    def LOAD_ATTR(self, code: Code) -> None:
        self._answer(attributes.get(self, self._stack.pop(), code.arg))

    def STORE_ATTR(self, code: Code) -> None:
        value, holder = self._pop(2)
        self._answer(attributes.put(self, holder, code.arg, value), discard=True)

    def DELETE_ATTR(self, code: Code) -> None:
        holder = self._stack.pop().settled(self)
        for name in ("__delattr__", "__setattr__"):
            if not all(self.context.inherits(kind, name) for kind in holder.types):
                raise Refusal(f"{holder} has its own {name}, and `del` is not compiled for it")
        self.expect(holder.attribute(self, code.arg) is not None, AttributeError)
        self._answer(attributes.put(self, holder, code.arg, NULL), discard=True)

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
        self._answer(protocol.truth(self, self._stack.pop()))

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
        more = keywords_of(self, self._stack.pop())
        given = keywords_of(self, self._stack[-code.arg])
        self.expect(given.keys().isdisjoint(more), TypeError)
        self._stack[-code.arg] = new_dict(
            self, [(self.wrap(n), v) for n, v in (given | more).items()]
        )

    def _add_to(self, code: Code, method: Callable[..., Any], count: int) -> None:
        args = self._pop(count)
        self._answer(Call(method, (self._stack[-code.arg], *args)), discard=True)

    def DICT_UPDATE(self, code: Code) -> None:
        self._add_to(code, dict.update, 1)

    def MAP_ADD(self, code: Code) -> None:
        self._add_to(code, dicts.set_item, 2)

    def BUILD_SET(self, code: Code) -> None:
        self._answer(Call(set, (Tuple((*self._pop(code.arg),)),)))

    def SET_ADD(self, code: Code) -> None:
        self._add_to(code, set.add, 1)

    def SET_UPDATE(self, code: Code) -> None:
        self._add_to(code, set.update, 1)

    def BUILD_STRING(self, code: Code) -> None:
        self._answer(Call(formats.concatenated, (Tuple((*self._pop(code.arg),)),)))

    def CONVERT_VALUE(self, code: Code) -> None:
        self._answer(Call(self.wrap((str, repr, ascii)[code.arg - 1]), (self._stack.pop(),)))

    def FORMAT_WITH_SPEC(self, code: Code) -> None:
        self._answer(Call(format, (*self._pop(2),)))

    def LIST_APPEND(self, code: Code) -> None:
        self._add_to(code, list.append, 1)

    def LIST_EXTEND(self, code: Code) -> None:
        self._add_to(code, list.extend, 1)

    def LIST_TO_TUPLE(self, code: Code) -> None:
        self._answer(Call(tuple, (self._stack.pop(),)))

    def UNPACK_SEQUENCE(self, code: Code) -> None:
        source = self._stack.pop().settled(self)
        if isinstance(source, Sequence):
            self.expect(self.emit(Op.EQ, source.size(self), code.arg), ValueError)
            self._stack.extend([source.at(self, place) for place in range(code.arg)][::-1])
        else:  # the list comes back to this operation
            self.frames[-1].pc -= 1
            self._answer(Call(sequences.collect, (source,)))

    def SPLIT(self, code: Code) -> None:
        self._answer(Call(sequences.split, (self._stack.pop(), *map(Number, code.arg))))

    def MATCH_SEQUENCE(self, code: Code) -> None:
        subject = self._stack[-1].settled(self)
        self._answer(boolean(int(all(kind.__flags__ & _IS_SEQUENCE for kind in subject.types))))

    def MATCH_CLASS(self, code: Code) -> None:
        self._answer(Call(special.match_class, (*self._pop(3), Number(code.arg))))

    def GET_LEN(self, code: Code) -> None:
        self._answer(Call(len, (self._stack[-1],)))

    # Jumps and loops

    def JUMP(self, code: Code) -> None:
        assert code.target is not None
        frame = self.frames[-1]
        came_back, frame.pc = code.target < frame.pc, code.target
        if came_back:
            # A `for` loop ends by itself. A `while` loop gets a limit.
            is_open = frame.is_users and frame.routine.ops[frame.pc].name not in (
                "FOR_ITER",
                "DELEGATE",
            )
            loop = self.site(Fault.ENDLESS) if is_open else None
            if self._joins.waiting or is_at_loop(frame, self.heap):
                self.set_aside(self.path()._replace(loop=loop, came_back=True))
                raise EndOfPath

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
        held = self.heap[iterator.address] if isinstance(iterator, Ref) else None
        if isinstance(held, Paused) and not is_trusted(held.owner):
            uses = State(self.path()).references
            if sum(use.address == iterator.address for use in uses) > 1:
                raise Refusal("this yields from a generator that is also used elsewhere; use `for`")

    def FOR_ITER(self, code: Code) -> None:
        place = -2 if self._stack[-1] is NULL else -1
        iterator = self._stack[place].settled(self)
        held = self.heap[iterator.address] if isinstance(iterator, Ref) else None
        if isinstance(held, Paused):
            depth = sum(frame.routine is held.routine for frame in self.frames)
            if (
                depth > DEEPEST_GENERATORS * is_trusted(held.owner)
                and held.owner is not special.relay
            ):
                held, iterator = None, self.spill(iterator)
        if held is None:
            if self._uses_result(code):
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

    def _uses_result(self, loop: Code) -> bool:
        """Whether this is a `yield from` whose value is wanted. A relay does not pass that on."""
        frame = self.frames[-1]
        if frame.routine.ops[frame.pc - 2].name != "DELEGATE":
            return False
        after = [op.name for op in frame.routine.ops[loop.target :] if op.name != "NOP"]
        below = 0 if after[0] != "SWAP" else 2 if VERSION >= (3, 15) else 1
        return after[below and below + 1] != "POP_TOP"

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
        item, running = self._stack.pop(), self.frames[-1]
        if any(option is constants.PAUSE for option in options_of(item)):
            item = item.settled(self)
        if running.routine.cleans_up(running.pc - 1):  # which Python does if it is dropped here
            raise Refusal(
                "this yields inside `try` with `finally` or a bare `except`; name the error"
            )
        frame, paused = self._set_aside()
        assert isinstance(frame.generator, Ref)
        self.put(frame.generator.address, paused)
        if item is constants.PAUSE:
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
        else:
            self._stack.extend([result] * (not frame.discards))
            self._note_cost(frame)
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
                start.work += work * (start.work <= before)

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
        frame.stack[handler.depth :] = [*[NONE] * handler.wants_place, error]
        frame.pc = handler.target

    def RAISE_VARARGS(self, code: Code) -> None:
        error = (self._pop(code.arg) or [self.frames[-1].variables[-1]])[0].settled(self)
        if isinstance(error, Class) and self.frames[-1].is_users:  # it comes back, as an instance
            self._stack.extend([NONE] * (code.arg - 1))
            self.frames[-1].pc -= 1
            return self._answer(Call(error, ())) if code.arg == 1 else self.fail()
        raised = error.constant if isinstance(error, Class) else error
        self.require(
            bool(error.types)
            and (raised is not error or issubclass(error.sole_type, BaseException))
        )
        self.throw(raised)

    def RERAISE(self, code: Code) -> None:
        self.throw(self._stack.pop())

    def STOPITERATION_ERROR(self, code: Code) -> None:
        self.require(StopIteration not in self._stack[-1].settled(self).types)

    def PUSH_EXC_INFO(self, code: Code) -> None:
        variables = self.frames[-1].variables
        self._stack.insert(-1, NONE if variables[-1] is NULL else variables[-1])
        variables[-1] = self._stack[-1]

    def POP_EXCEPT(self, code: Code) -> None:
        self.frames[-1].variables[-1] = NULL if (outer := self._stack.pop()) is NONE else outer

    def CHECK_EXC_MATCH(self, code: Code) -> None:
        classes = self._stack.pop()
        self._answer(Call(isinstance, (self._stack[-1], classes)))

    # Calls

    def CALL(self, code: Code) -> None:
        function, *args = (value for value in self._pop(code.arg + 2) if value is not NULL)
        self._answer(Call(function, (*args,)))

    def CALL_SUPER(self, code: Code) -> None:
        function, *args = self._pop(3)
        self._answer(Call(function, (*args,) if code.arg else ()))

    def CALL_KW(self, code: Code) -> None:
        names = [name.known(self) for name in self._items(self._stack.pop())]
        named = dict(zip(names, self._pop(len(names)), strict=True))
        function, *args = (v for v in self._pop(code.arg - len(names) + 2) if v is not NULL)
        self._answer(Call(function, (*args,), named))

    def CALL_FUNCTION_EX(self, code: Code) -> None:
        function, args, *rest = (value for value in self._pop(code.arg) if value is not NULL)
        args, named = args.settled(self), keywords_of(self, *rest) if rest else {}
        if not isinstance(args, Sequence):
            return self._answer(Call(special.call_with, (function, args), named))
        if (items := args.known_items(self, MOST_ARGUMENTS)) is None:
            return self._answer(Call(special.call_with_many, (function, args), named))
        self._answer(Call(function, (*items,), named))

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
