"""The translator's running state: its frames, the code that it writes, and the paths it takes."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, TypeAlias

from outplay.compiler import ir
from outplay.compiler.front.bytecode import Routine
from outplay.compiler.front.facts import Context, NotConstant, Restart
from outplay.compiler.front.library import is_users
from outplay.compiler.front.values import NULL, Part, Parts, Value, kind
from outplay.compiler.ir import Block, Cell, End, Fault, Int, Op, Site, Var, Where

Heap: TypeAlias = dict[int, Value]

MOST_FOLDED = 4096


class EndOfPath(Exception):
    """The current block is complete."""


class Thrown(Exception):
    """The game's code raises an exception, or one of its class, where that may be caught."""


@dataclass
class Frame:
    """A function that is being run."""

    routine: Routine
    owner: FunctionType  # whose globals it sees
    pc: int
    variables: list[Value]
    stack: list[Value]
    generator: Value = NULL  # where it is kept while paused
    discards: bool = False  # its caller does not want its result
    tail: int = 0  # paths that differ in this never meet again

    def __post_init__(self) -> None:
        self.is_users = is_users(self.owner)

    def pause(self) -> Paused:
        live = self.routine.live[self.pc]
        kept = [held if live >> slot & 1 else NULL for slot, held in enumerate(self.variables)]
        place = self.routine, self.owner, self.pc
        stack = tuple(self.stack)
        return Paused(*place, tuple(kept), stack, self.generator, self.discards, self.tail)


@kind
class Paused(Value):
    """A frame that is not running, with only the variables that it will still read."""

    routine: Routine
    owner: Any  # a function
    pc: int
    variables: Parts[Value]
    stack: Parts[Value]
    generator: Part[Value]
    discards: bool
    tail: int

    def resume(self) -> Frame:
        place = self.routine, self.owner, self.pc
        variables, stack = [*self.variables], [*self.stack]
        return Frame(*place, variables, stack, self.generator, self.discards, self.tail)


class Path(NamedTuple):
    block: Block
    frames: list[Paused]
    heap: Heap
    where: Where
    history: tuple[Var | bool, ...] = ()  # of the operation that it split off from
    loop: Site | None = None  # if it has come round a loop that may not end
    came_back: bool = False  # round a loop


@dataclass
class Start:
    """Where a loop or a call began."""

    work: int
    block: Block


class Machine:
    def __init__(self, context: Context, where: Where) -> None:
        self.context, self.unit = context, context.unit
        self.entry = self.block = Block()
        self.frames: list[Frame] = []
        self.heap: Heap = {}  # it is replaced, never changed, so that paths can share it
        self.where = where  # the innermost line of the user's own code
        self.work = 0  # a measure of the time that this takes, and that LLVM will
        self.most_work: int | None = None  # set if it is `folding` a call
        self.loops: dict[int, tuple[Hashable, Start]] = {}  # each unrolled one, with its place
        self.action: Any = None  # what the current operation is, for `order.notes`
        self.moves: list[Value] = []  # the one that is performed, if `guesses` may narrow it
        self.ignored: Hashable = None  # what is `unread`, if the current operation assigns to it
        self._addresses = itertools.count()
        self._before: tuple[int, list[Value], list[Value], Heap] = (0, [], [], {})
        self._history: list[Var | bool] = []  # what the current operation has emitted and decided
        self._repeating: deque[Var | bool] = deque()

    @property
    def is_folding(self) -> bool:
        return self.most_work is not None

    def at_most(self, usual: int) -> int:
        """Of the items or the rounds that are followed one by one."""
        return MOST_FOLDED if self.is_folding else usual

    # The interpreter supplies these.

    def wrap(self, constant: object) -> Value:
        """The value of a Python object that is known now."""
        raise NotImplementedError

    def spill(self, value: Value, like: Value | None = None) -> Value:
        """The value, with every object in it put into memory. `like` suggests their pools."""
        raise NotImplementedError

    def set_aside(self, path: Path) -> None:
        raise NotImplementedError

    def call_outlined(self, frame: Frame) -> Value:
        """The result of a function that is not inlined."""
        raise NotImplementedError

    def overwrite(self, holder: Any, key: str, index: Int, value: Value) -> bool:
        """Whether a field's object lies in place. If so, it now has the value's contents."""
        raise NotImplementedError

    def folded(self, frame: Frame) -> Value | None:
        """The result of a call that is about to begin, if it is a constant."""
        raise NotImplementedError

    def role(self) -> Any:
        """Which use of a container is being translated."""
        raise NotImplementedError

    # Writing code

    def emit(
        self,
        op: Op,
        *args: Int,
        cell: Cell | None = None,
        site: Site | None = None,
        about: Any = None,
    ) -> Int:
        if (known := _folded(op, args)) is not None:
            return known
        if self.most_work is not None and op is not Op.NOTE:
            raise NotConstant
        if self._repeating:
            var = self._repeating.popleft()
            if not isinstance(var, Var) or var.op is not op:
                self._abandon()
        else:
            var = Var(op, list(args), self.where, cell, site, about, self.role())
            self.block.ops.append(var)
            self.work += 2
        self._history.append(var)
        return var

    def _abandon(self) -> NoReturn:
        """A fact has changed since this operation was first run."""
        self.unit.is_outdated = True
        self.fail()

    def hidden(self, number: int) -> Int:
        """A constant that the translator does not know."""
        return self.emit(Op.FIT, number, number, number)

    def fold(self, op: Op, numbers: Iterable[Int], start: Int) -> Int:
        for number in numbers:
            start = self.emit(op, start, number)
        return start

    def counted(self, count: Int) -> Iterator[Int]:
        """Gives the place in a loop, once. The path must not split again in this operation."""
        head, body, after = Block(), Block(), Block()
        head.params.append(counter := Var(Op.PARAM, [], self.where))
        self.block.close(End.JUMP, [0], head)
        self.block = head
        head.close(End.BRANCH, [self.emit(Op.LT, counter, count)], body, after)
        self.block = body
        after.close(End.FAIL, [], site=self.site())  # in case the path ends in the loop
        yield (place := self.emit(Op.BELOW, counter, count))
        self.block.close(End.JUMP, [self.emit(Op.ADD, place, 1)], head)
        self.block = after

    # Stopping

    def site(self, fault: Fault = Fault.RAISES, reason: str = "") -> Site:
        return Site(fault, self.where, reason)

    def require(self, condition: Int, fault: Fault = Fault.RAISES, reason: str = "") -> None:
        if isinstance(condition, Var):
            self.emit(Op.CHECK, condition, site=self.site(fault, reason))
        elif not condition:
            self.fail(fault, reason)

    def require_room(self, condition: Int, pool: Any, fault: Fault, reason: str) -> None:
        """A check that stands for no error of Python's. It goes, if nothing reads the pool."""
        if isinstance(condition, Var):
            self.emit(Op.CHECK, condition, site=self.site(fault, reason), about=pool)
        else:
            self.require(condition, fault, reason)

    def fail(self, fault: Fault = Fault.RAISES, reason: str = "") -> NoReturn:
        self.block.close(End.FAIL, [], site=self.site(fault, reason))
        raise EndOfPath

    def is_catching(self) -> bool:
        return self.unit.catching or any(f.routine.catches[f.pc - 1] for f in self.frames)

    def expect(self, condition: Int, error: type[BaseException]) -> None:
        """Python raises this error unless the condition holds."""
        if not self.is_catching():
            self.require(condition)
        elif not self.decide(condition):
            self.throw(error)

    def throw(self, error: type[BaseException] | Value) -> NoReturn:
        if self.is_catching():
            raise Thrown(error)
        self.fail()

    def ignores(self, variable: Hashable, *aliases: Hashable) -> bool:
        """Whether a write to a variable outside the state does nothing. See `unread`."""
        modes = self.context.modes
        if variable in modes.read:
            return False
        known = modes.unread.get(variable)
        modes.unread[variable] = {*(known or ()), variable, *aliases}
        if known is None:
            raise Restart
        self.ignored = variable
        return True

    # The heap

    def allocate(self, held: Value) -> int:
        address = next(self._addresses)
        self.put(address, held)
        return address

    def put(self, address: int, held: Value) -> None:
        self.heap = {**self.heap, address: held}

    def place(self) -> Hashable:
        """The current operation, and the calls that led to it."""
        return tuple([(frame.routine, frame.pc) for frame in self.frames])

    def creation_site(self, kind: type) -> Hashable:
        """Of a new container. It is the same however the prelude and the calls are translated."""
        users = [(frame.routine, frame.pc) for frame in self.frames if frame.is_users]
        return *users[-1:], issubclass(kind, dict)

    def refine(self, old: Value, new: Value) -> None:
        """Tells the running function's variables what has been found out about a value."""
        frame = self.frames[-1]
        frame.variables = [new if held is old else held for held in frame.variables]

    # Splitting

    def here(self) -> Start:
        return Start(self.work, self.block)

    def cost_since(self, start: Start) -> int:
        """Code that never branches counts for half, as it gains the most from being copied."""
        cost = self.work - start.work
        return cost // 2 if self.block is start.block else cost

    def begin_operation(self) -> None:
        frame = self.frames[-1]
        self._before = frame.pc, frame.variables, frame.stack[:], self.heap
        self._history, self.action = [], None
        self.work += 1
        if self.most_work is not None and self.work > self.most_work:
            raise NotConstant

    def decide(self, condition: Int) -> bool:
        """Whether a condition holds on this path. If it may or may not, the path splits.

        This one goes on where it holds. The other will start the current operation afresh, be given
        the same results up to here, and then be told that it does not hold.
        """
        if isinstance(condition, int):
            return bool(condition)
        holds = self._repeating.popleft() if self._repeating else self._split(condition)
        if not isinstance(holds, bool):
            self._abandon()
        self._history.append(holds)
        return holds

    def _split(self, condition: Var) -> bool:
        *callers, top = self.frames
        pc, variables, stack, heap = self._before
        again = Frame(top.routine, top.owner, pc, variables, stack, top.generator, top.discards)
        frames = [frame.pause() for frame in (*callers, again)]
        yes, no = Block(), Block()
        self.block.close(End.BRANCH, [condition], yes, no)
        self.set_aside(Path(no, frames, heap, self.where, (*self._history, False)))
        self.block = yes
        self.work += 8
        return True

    def path(self) -> Path:
        return Path(self.block, [frame.pause() for frame in self.frames], self.heap, self.where)

    def enter(self, path: Path) -> None:
        self.block, self.heap, self.where = path.block, path.heap, path.where
        self.frames = [paused.resume() for paused in path.frames]
        self._repeating, self.action = deque(path.history), None


def _folded(op: Op, args: tuple[Int, ...]) -> Int | None:
    if op in ir.FOLDS:
        first, last = args[0], args[-1]
        if type(first) is not Var and type(last) is not Var:
            return int(ir.FOLDS[op](*args))
        if op is Op.ADD or op is Op.MUL:
            identity = 1 if op is Op.MUL else 0
            if first == identity:
                return last
            return first if last == identity else None
        if op is Op.SUB and last == 0:
            return first
    elif op is Op.SELECT:
        if isinstance(args[0], int) or args[1] == args[2]:
            return args[1] if args[0] else args[2]
    elif op is Op.BELOW and isinstance(args[0], int):
        return args[0]
    return None
