"""The translator's running state, and how paths through the code split and meet again."""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

from outplay.compiler import ir
from outplay.compiler.front.bytecode import Routine
from outplay.compiler.front.facts import Retry, World
from outplay.compiler.front.values import NULL, Items, Outline, Paused, Ref, Tree, Value, refill
from outplay.compiler.ir import Block, Int, Refusal, Site, Var, Where

# How many copies of a body nested loops may be unrolled into, and how large the result may get.
UNROLLING = {64: 500, 8: 300, 1: 10_000}
_TRUSTED = ("outplay.compiler.front.prelude", "outplay.kernel.contract", "outplay.kernel.scores")


class EndOfPath(Exception):
    """The current block is complete."""


class TooLarge(Exception):
    """The code has grown past what can be compiled in reasonable time."""


class Call(NamedTuple):
    """An operation's answer, when it is whatever this function returns."""

    function: Value
    args: tuple[Value, ...]


def is_trusted(function: FunctionType) -> bool:
    """Whether this is the library's own code, which the cache's key already covers."""
    return function.__module__ in _TRUSTED


@dataclass
class Frame:
    routine: Routine
    owner: FunctionType  # whose globals it sees
    pc: int
    variables: list[Value]
    stack: list[Value]
    generator: Value = NULL  # where it is kept while paused
    discards: bool = False  # its caller does not want its result

    def pause(self) -> Paused:
        live = self.routine.live[self.pc]
        kept = [value if live >> slot & 1 else NULL for slot, value in enumerate(self.variables)]
        tag = self.routine, self.owner, self.pc, self.discards
        return Paused(tag, self.generator, *kept, *self.stack)

    @staticmethod
    def resume(paused: Tree) -> Frame:
        routine, owner, pc, discards = paused.tag
        generator, *rest = paused.parts
        count = len(routine.names)
        return Frame(routine, owner, pc, rest[:count], rest[count:], generator, discards)


class Version(NamedTuple):
    """Code for one shape of the state at one place. It takes the leaves that are None here."""

    constants: list[int | None]
    entry: Block


class Path(NamedTuple):
    block: Block
    frames: list[Paused]
    heap: dict[int, Tree]
    where: Where
    loop: Site | None = None  # the `while` loop that it is about to go round again


class Machine:
    def __init__(self, world: World, where: Where, unrolling: int) -> None:
        self.world = world
        self.unrolling = unrolling
        self.entry = self.block = Block()
        self.frames: list[Frame] = []
        self.heap: dict[int, Tree] = {}
        self.where = where  # the innermost line of the user's own code
        self.pending: list[Path] = []
        self._versions: dict[Hashable, Version] = {}
        self._lengths: dict[Hashable, list[int]] = {}
        self._addresses = itertools.count()

    def emit(self, op: str, *args: Int, detail: Any = None) -> Int:
        if op == "select" and isinstance(args[0], int):
            return args[1] if args[0] else args[2]
        if op == "below" and isinstance(args[0], int):
            return args[0]
        if op in ir.FOLDS and all(isinstance(arg, int) for arg in args):
            return int(ir.FOLDS[op](*args))
        self.block.ops.append(Var(op, list(args), self.where, detail))
        return self.block.ops[-1]

    def require(self, condition: Int, kind: str = ir.RAISES, reason: str = "") -> None:
        if not isinstance(condition, int):
            self.emit("check", condition, detail=Site(kind, self.where, reason))
        elif not condition:
            self.fail(kind, reason)

    def fail(self, kind: str = ir.RAISES, reason: str = "") -> NoReturn:
        self.block.close("fail", [], detail=Site(kind, self.where, reason))
        raise EndOfPath

    def allocate(self, held: Tree) -> Ref:
        address = next(self._addresses)
        self.heap[address] = held
        return Ref(address)

    def place(self) -> Hashable:
        """The current operation, and the calls that led to it."""
        return tuple((frame.routine, frame.pc) for frame in self.frames)

    def outline(self) -> Outline:
        """All that the rest of the code can still reach."""
        return Outline([frame.pause() for frame in self.frames], self.heap)

    def enter(self, path: Path) -> None:
        self.block, self.heap, self.where = path.block, dict(path.heap), path.where
        self.frames = [Frame.resume(paused) for paused in path.frames]

    def split(self, condition: Var, other: Frame, loop: Site | None = None) -> None:
        """Goes on where the condition holds. Elsewhere `other` replaces the top frame."""
        yes, no = Block(), Block()
        self.block.close("branch", [condition], [yes, no])
        frames = [frame.pause() for frame in (*self.frames[:-1], other)]
        self.pending.append(Path(no, frames, dict(self.heap), self.where, loop))
        self.block = yes

    def join(self, loop: Site | None) -> None:
        """Jumps to the code for this state if there is some. Otherwise starts it here.

        A number stays a constant until two paths bring different values for it.
        """
        frames: list[Value] = [frame.pause() for frame in self.frames]
        outline = Outline(frames, self.heap)
        known = self._versions.get(outline.shape)
        constants = [leaf if isinstance(leaf, int) else None for leaf in outline.leaves]
        if known:
            constants = [
                a if a == b else None for a, b in zip(known.constants, constants, strict=True)
            ]
            if constants == known.constants:
                self._jump(self.block, known, outline.leaves, loop)
                raise EndOfPath
        else:
            self._watch_lengths(outline)
        if len(self._versions) > UNROLLING[self.unrolling] or len(outline.leaves) > 5000:
            raise TooLarge

        body = Block()
        entry = Block([Var("param", [], self.where) for c in constants if c is None])
        entry.close("jump", [], [body])
        version = self._versions[outline.shape] = Version(constants, entry)
        self._jump(self.block, version, outline.leaves, loop)
        if known:
            self._jump(known.entry, version, _leaves(known), None)
        leaves, heap = iter(_leaves(version)), dict[int, Tree]()
        frames = [refill(frame, leaves.__next__, self.heap, heap) for frame in frames]
        self.enter(Path(body, frames, heap, self.where))  # type: ignore[arg-type]

    @staticmethod
    def _jump(source: Block, version: Version, leaves: list[Int], loop: Site | None) -> None:
        args = [leaf for leaf, c in zip(leaves, version.constants, strict=True) if c is None]
        source.close("jump", args, [version.entry], loop)

    def _watch_lengths(self, outline: Outline) -> None:
        """Moves a list into memory if it reaches one place with different lengths."""
        if not any(isinstance(tree, Items) for tree in outline.trees):
            return
        emptied = {a: Items(t.tag) if isinstance(t, Items) else t for a, t in self.heap.items()}
        shape = Outline([frame.pause() for frame in self.frames], emptied)
        lists = [self.heap[a] for a in shape.addresses if isinstance(self.heap[a], Items)]
        lengths = [len(items.parts) for items in lists]
        before = self._lengths.setdefault(shape.shape, lengths)
        varying = {i.tag for i, a, b in zip(lists, before, lengths, strict=True) if a != b}
        if varying - self.world.facts.buffered:
            self.world.facts.buffered |= varying
            raise Retry

    def refuse(self, refusal: Refusal) -> None:
        """Ends the path. It is an error only if the path turns out to be reachable."""
        self.block.close("refuse", [], detail=Refusal(refusal.reason, refusal.where or self.where))


def _leaves(version: Version) -> list[Int]:
    params = iter(version.entry.params)
    return [next(params) if constant is None else constant for constant in version.constants]
