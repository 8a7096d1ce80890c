"""The translator's running state, and how paths through the code split and meet again."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Hashable, Iterable
from typing import NamedTuple, NoReturn

from outplay.compiler import ir
from outplay.compiler.front.facts import Context, Retry
from outplay.compiler.front.frames import Frame, Paused
from outplay.compiler.front.kinds.lists import Items
from outplay.compiler.front.kinds.numbers import PLAIN, Number
from outplay.compiler.front.shapes import Heap, Outline, refill
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Block, Cell, End, Fault, Int, Op, Site, Var, Where
from outplay.compiler.schemas import Types

# How many copies of a body nested loops may be unrolled into, and how large the result may get.
UNROLLING = {64: 500, 8: 300, 1: 10_000}
SPLITS_FOR_EACH_JOIN = 8


class EndOfPath(Exception):
    """The current block is complete."""


class TooLarge(Exception):
    """The code has grown past what can be compiled in reasonable time."""


class Version(NamedTuple):
    """Code for one shape of the state at one place. It takes the leaves that are None here."""

    constants: list[int | None]
    types: list[Types]
    entry: Block


class Path(NamedTuple):
    block: Block
    frames: list[Paused]
    heap: Heap
    where: Where
    history: tuple[Var | bool, ...] = ()  # of the operation that it split off from


class Machine:
    def __init__(self, context: Context, where: Where, unrolling: int) -> None:
        self.context = context
        self.unrolling = unrolling
        self.entry = self.block = Block()
        self.frames: list[Frame] = []
        self.heap: Heap = {}  # it is replaced, never changed, so that paths can share it
        self.where = where  # the innermost line of the user's own code
        self.pending: list[Path] = []
        self._versions: dict[Hashable, Version] = {}
        self._lengths: dict[Hashable, list[int]] = {}
        self._addresses = itertools.count()
        self._splits = 0
        self._before: tuple[int, list[Value], list[Value], Heap] = (0, [], [], {})
        self._history: list[Var | bool] = []  # what the current operation has emitted and decided
        self._repeating: deque[Var | bool] = deque()

    def wrap(self, constant: object) -> Value:
        """The value of a Python object that is known now."""
        raise NotImplementedError

    # Writing code

    def emit(self, op: Op, *args: Int, cell: Cell | None = None, site: Site | None = None) -> Int:
        if (known := _folded(op, args)) is not None:
            return known
        if self._repeating:
            var = self._repeating.popleft()
            assert isinstance(var, Var) and var.op is op
        else:
            var = Var(op, list(args), self.where, cell, site)
            self.block.ops.append(var)
        self._history.append(var)
        return var

    def fold(self, op: Op, numbers: Iterable[Int], start: Int) -> Int:
        for number in numbers:
            start = self.emit(op, start, number)
        return start

    def site(self, fault: Fault = Fault.RAISES, reason: str = "") -> Site:
        return Site(fault, self.where, reason)

    def require(self, condition: Int, fault: Fault = Fault.RAISES, reason: str = "") -> None:
        if isinstance(condition, Var):
            self.emit(Op.CHECK, condition, site=self.site(fault, reason))
        elif not condition:
            self.fail(fault, reason)

    def fail(self, fault: Fault = Fault.RAISES, reason: str = "") -> NoReturn:
        self.block.close(End.FAIL, [], site=self.site(fault, reason))
        raise EndOfPath

    # The heap

    def allocate(self, held: Value) -> int:
        address = next(self._addresses)
        self.put(address, held)
        return address

    def put(self, address: int, held: Value) -> None:
        self.heap = {**self.heap, address: held}

    def place(self) -> Hashable:
        """The current operation, and the calls that led to it."""
        return tuple((frame.routine, frame.pc) for frame in self.frames)

    def outline(self) -> Outline:
        """All that the rest of the code can still reach."""
        return Outline([frame.pause() for frame in self.frames], self.heap)

    def refine(self, old: Value, new: Value) -> None:
        """Tells the running function's variables what has been found out about a value."""
        frame = self.frames[-1]
        frame.variables = [new if held is old else held for held in frame.variables]

    # Splitting

    def begin_operation(self) -> None:
        frame = self.frames[-1]
        self._before = frame.pc, frame.variables, frame.stack[:], self.heap
        self._history = []

    def decide(self, condition: Int) -> bool:
        """Whether a condition holds on this path. If it may or may not, the path splits.

        This one goes on where it holds. The other will start the current operation afresh, be given
        the same results up to here, and then be told that it does not hold.
        """
        if isinstance(condition, int):
            return bool(condition)
        holds = self._repeating.popleft() if self._repeating else self._split(condition)
        assert isinstance(holds, bool)
        self._history.append(holds)
        return holds

    def _split(self, condition: Var) -> bool:
        self._splits += 1
        if self._splits > SPLITS_FOR_EACH_JOIN * UNROLLING[self.unrolling]:
            raise TooLarge
        *callers, top = self.frames
        pc, variables, stack, heap = self._before
        again = Frame(top.routine, top.owner, pc, variables, stack, top.generator, top.discards)
        frames = [frame.pause() for frame in (*callers, again)]
        yes, no = Block(), Block()
        self.block.close(End.BRANCH, [condition], yes, no)
        self.pending.append(Path(no, frames, heap, self.where, (*self._history, False)))
        self.block = yes
        return True

    def enter(self, path: Path) -> None:
        self.block, self.heap, self.where = path.block, path.heap, path.where
        self.frames = [paused.resume() for paused in path.frames]
        self._repeating = deque(path.history)

    # Meeting again

    def join(self, loop: Site | None) -> None:
        """Jumps to the code for this state if there is some. Otherwise starts it here.

        A number stays a constant until two paths bring different values for it. Python's ints and
        bools share their code, and a number of any other type gets its own.
        """
        frames = [frame.pause() for frame in self.frames]
        outline = Outline(frames, self.heap)
        raws = [leaf.raw for leaf in outline.leaves]
        constants = [raw if isinstance(raw, int) else None for raw in raws]
        types = [leaf.types for leaf in outline.leaves]
        key = outline.shape, *[(n, t - PLAIN) for n, t in enumerate(types) if not t <= PLAIN]
        if known := self._versions.get(key):
            constants = [
                a if a == b else None for a, b in zip(known.constants, constants, strict=True)
            ]
            types = [a | b for a, b in zip(known.types, types, strict=True)]
            if (constants, types) == known[:2]:
                _jump(self.block, known, raws, loop)
                raise EndOfPath
        else:
            self._watch_lengths(frames, outline)
        if len(self._versions) > UNROLLING[self.unrolling] or len(raws) > 5000:
            raise TooLarge

        body = Block()
        entry = Block([Var(Op.PARAM, [], self.where) for c in constants if c is None])
        entry.close(End.JUMP, [], body)
        version = self._versions[key] = Version(constants, types, entry)
        _jump(self.block, version, raws, loop)
        if known:
            _jump(known.entry, version, _leaves(known), None)
        leaves, heap = map(Number, _leaves(version), types), Heap()
        frames = [refill(frame, leaves.__next__, self.heap, heap) for frame in frames]
        self.enter(Path(body, frames, heap, self.where))

    def _watch_lengths(self, frames: list[Paused], outline: Outline) -> None:
        """Moves a list into memory if it reaches one place with different lengths."""
        if not any(isinstance(self.heap[address], Items) for address in outline.addresses):
            return
        lists = {address: held for address, held in self.heap.items() if isinstance(held, Items)}
        emptied = Outline(frames, self.heap | {at: Items(lists[at].site, ()) for at in lists})
        reached = [lists[address] for address in emptied.addresses if address in lists]
        lengths = [len(held.items) for held in reached]
        before = self._lengths.setdefault(emptied.shape, lengths)
        varying = {held.site for held, a, b in zip(reached, before, lengths, strict=True) if a != b}
        if varying - self.context.facts.buffered:
            self.context.facts.buffered |= varying
            raise Retry


def _folded(op: Op, args: tuple[Int, ...]) -> Int | None:
    if op in ir.FOLDS:
        if type(args[0]) is not Var and type(args[-1]) is not Var:
            return int(ir.FOLDS[op](*args))
    elif op is Op.SELECT:
        if isinstance(args[0], int) or args[1] == args[2]:
            return args[1] if args[0] else args[2]
    elif op is Op.BELOW and isinstance(args[0], int):
        return args[0]
    return None


def _jump(source: Block, version: Version, leaves: list[Int], loop: Site | None) -> None:
    args = [leaf for leaf, c in zip(leaves, version.constants, strict=True) if c is None]
    source.close(End.JUMP, args, version.entry, site=loop)


def _leaves(version: Version) -> list[Int]:
    params = iter(version.entry.params)
    return [next(params) if constant is None else constant for constant in version.constants]
