"""How paths through the code meet again.

Paths are run in the order of the program, so that those which meet at a place wait there for each
other. What is plain data in them is merged. The rest, such as which function a variable holds or
how far a generator has got, is their skeleton. A few skeletons each get their own code; beyond
that, what they differ in goes into memory, which makes it plain.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.compiler import graph
from outplay.compiler.front.kinds.iterators import Cursor, Iterator
from outplay.compiler.front.kinds.lists import List
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.machine import Frame, Heap, Machine, Path, Paused
from outplay.compiler.front.shapes import Either, Stored
from outplay.compiler.front.templates import filled, leaves_as, merged
from outplay.compiler.front.values import NULL, Marker, Moved, Ref, Value
from outplay.compiler.ir import Block, End, Int, Op, Var

MOST_SKELETONS = 3


def rebuilt(path: Path, change: Callable[[Value], Value | None]) -> Path:
    """The path with some values replaced, and with only what it can reach left on its heap."""
    old, new = path.heap, Heap()

    def visit(value: Value) -> Value:
        if (changed := change(value)) is not None:
            return changed
        if isinstance(value, Ref):
            if type(held := old[value.address]) is Moved:
                return held.to
            if value.address not in new:
                new[value.address] = NULL
                new[value.address] = visit(held)
            return value
        parts = value.parts()
        return value.with_parts(iter([*map(visit, parts)])) if parts else value

    frames: list[Any] = [*map(visit, path.frames)]
    return path._replace(frames=frames, heap=new)


def _kept_if_plain(value: Value) -> Value | None:
    return value if value.is_plain else None


class State:
    """A path, taken apart."""

    def __init__(self, path: Path) -> None:
        if any(type(held) is Moved for held in path.heap.values()):
            path = rebuilt(path, _kept_if_plain)
        self.path = path
        self.holes: list[Value] = []
        self.references: list[Ref] = []
        self._skeleton: list[object] = []
        self._control: list[object] = []
        self._numbers: dict[int, int] = {}
        self._visit(path.frames)
        self.skeleton, self.control = tuple(self._skeleton), tuple(self._control)

    def _visit(self, values: Iterable[Value]) -> None:
        for value in values:
            if value.is_plain:
                self.holes.append(value)
                self._skeleton.append(0)
            elif isinstance(value, Ref):
                is_new = value.address not in self._numbers
                number = self._numbers.setdefault(value.address, len(self._numbers))
                self._skeleton.append((type(value), value.__dict__.get("types"), number))
                self.references.append(value)
                if is_new:
                    self._visit([self.path.heap[value.address]])
            else:
                self._skeleton.append(key := value.key())
                if type(value) in (Paused, Cursor):
                    self._control.append(key)
                self._visit(value.parts())

    def with_holes(self, holes: Iterable[Value], block: Block) -> Path:
        new = iter(holes)
        path = rebuilt(self.path, lambda value: next(new) if value.is_plain else None)
        return Path(block, path.frames, path.heap, path.where)


@dataclass(eq=False)
class Version:
    """The code at the head of a loop, for one skeleton. It takes the leaves that are None here."""

    state: State  # in its entry, which is where it can be given up for a more general one
    templates: list[Value]
    constants: list[list[int | None]]


class Joins:
    def __init__(self, m: Machine) -> None:
        self.m = m
        self.waiting: list[tuple[tuple[float, ...], int, Path]] = []
        self._versions: dict[Hashable, list[Version]] = {}
        self._count = itertools.count()

    def add(self, path: Path) -> None:
        heapq.heappush(self.waiting, (order(path.frames, path.came_back), next(self._count), path))

    def may_pass(self, frames: list[Frame]) -> bool:
        """Whether no other path can still come to the place where this one is."""
        return not self.waiting or self.waiting[0][0] > order(frames, False)

    def next_paths(self) -> list[Path]:
        """The paths to run next, which have met any others that they were waiting for."""
        key, _, path = heapq.heappop(self.waiting)
        if path.history:
            return [path]
        paths, others = [path], []
        while self.waiting and self.waiting[0][0] == key:
            entry = heapq.heappop(self.waiting)
            if entry[2].history:
                others.append(entry)
            else:
                paths.append(entry[2])
        if others:  # those are still in the operation before
            for entry in others[1:]:
                heapq.heappush(self.waiting, entry)
            for path in paths:
                self.add(path)
            return [others[0][2]]
        if len(paths) == 1 and not is_at_loop(path.frames[-1], path.heap):
            return paths
        by_control: dict[Hashable, list[State]] = {}
        for state in map(State, paths):
            by_control.setdefault(state.control, []).append(state)
        return [path for states in by_control.values() for path in self._meet(states)]

    def _meet(self, states: list[State]) -> list[Path]:
        first = states[0]
        self.m.enter(first.path)
        at_loop = is_at_loop(first.path.frames[-1], first.path.heap)
        versions = self._versions.setdefault(first.control, []) if at_loop else []
        states = self._merge_alike(states)
        while len(everyone := _distinct([*(v.state for v in versions), *states])) > 1:
            spilt = {
                state: self._spilt(state, everyone) for state in dict.fromkeys((*everyone, *states))
            }
            if not any(spilt.values()):
                break
            states = [spilt[state] or state for state in states]
            for version in [version for version in versions if spilt.get(version.state)]:
                states.append(spilt[version.state] or version.state)
                versions.remove(version)
            states = self._merge_alike(states)
            self._drop_unreachable()
        if not at_loop:
            return [state.path for state in states]
        found = [self._enter_loop(state, versions) for state in states]
        return [path for path in found if path]

    def _merge_alike(self, states: list[State]) -> list[State]:
        groups: dict[Hashable, list[State]] = {}
        for state in states:
            groups.setdefault(state.skeleton, []).append(state)
        return [group[0] if len(group) == 1 else self._merge(group) for group in groups.values()]

    def _leaves(self, state: State, value: Value, template: Value) -> list[Int]:
        self.m.block = state.path.block
        return leaves_as(self.m, value, template)

    def _merge(self, states: list[State]) -> State:
        m, site = self.m, self.m.place()
        block, holes = Block(), []
        args: list[list[Int]] = [[] for _ in states]
        for column in zip(*(state.holes for state in states), strict=True):
            template = column[0]
            if all(value is template for value in column):
                holes.append(template)
                continue
            for value in column[1:]:
                template = merged(m, template, value, site)
            leaves = []
            leaves_by_state = map(self._leaves, states, column, itertools.repeat(template))
            for row in zip(*leaves_by_state, strict=True):
                if row.count(row[0]) == len(row):
                    leaves.append(row[0])
                    continue
                block.params.append(Var(Op.PARAM, [], m.where))
                leaves.append(block.params[-1])
                for given, leaf in zip(args, row, strict=True):
                    given.append(leaf)
            holes.append(filled(template, iter(leaves)))
        for state, given in zip(states, args, strict=True):
            state.path.block.close(End.JUMP, given, block, site=state.path.loop)
        m.work += 4 * len(states)
        return State(states[0].with_holes(holes, block))

    def _enter_loop(self, state: State, versions: list[Version]) -> Path | None:
        """Jumps to the code for this state if there is some. Otherwise starts it.

        A number stays a constant until two paths bring different values for it.
        """
        m, site = self.m, self.m.place()
        hint = m.unit, state.skeleton
        old = next((one for one in versions if one.state.skeleton == state.skeleton), None)
        models, known = (
            (old.templates, old.constants)
            if old
            else m.context.hints.get(hint, (state.holes, None))
        )
        templates = [merged(m, a, b, site) for a, b in zip(models, state.holes, strict=True)]
        rows = [*map(self._leaves, itertools.repeat(state), state.holes, templates)]
        constants = [[leaf if isinstance(leaf, int) else None for leaf in row] for row in rows]
        for place, (template, model) in enumerate(zip(templates, models, strict=True)):
            if known and template is not model:
                constants[place] = [None] * len(rows[place])
            elif known:
                pairs = zip(constants[place], known[place], strict=True)
                constants[place] = [a if a == b else None for a, b in pairs]
        if (
            old
            and constants == known
            and all(a is b for a, b in zip(templates, models, strict=True))
        ):
            _jump(state, rows, old)
            return None

        entry, body = Block(), Block()
        leaves = [
            [Var(Op.PARAM, [], m.where) if c is None else c for c in row] for row in constants
        ]
        entry.params = [leaf for row in leaves for leaf in row if isinstance(leaf, Var)]
        holes = [
            filled(template, iter(row)) for template, row in zip(templates, leaves, strict=True)
        ]
        version = Version(State(state.with_holes(holes, entry)), templates, constants)
        entry.close(End.JUMP, [], body)
        _jump(state, rows, version)
        m.context.hints[hint] = templates, constants
        versions.append(version)
        m.work += 8
        if old:
            versions.remove(old)
            before = [*map(self._leaves, itertools.repeat(old.state), old.state.holes, templates)]
            _jump(old.state, before, version)
            self._drop_unreachable()
        return version.state.path._replace(block=body)

    def _drop_unreachable(self) -> None:
        """What followed a version that has been given up will never run."""
        reachable = graph.reachable(self.m.entry)
        self.waiting[:] = [entry for entry in self.waiting if entry[2].block in reachable]
        heapq.heapify(self.waiting)
        for versions in self._versions.values():
            versions[:] = [one for one in versions if one.state.path.block in reachable]

    def _spilt(self, state: State, others: list[State]) -> State | None:
        """The state with what sets it apart from the others put into memory, if there is any."""
        m, crowded = self.m, len(others) > MOST_SKELETONS
        found = [v for other in others for v in _differences(state.path, other.path, crowded)]
        if not found:
            return None
        m.enter(state.path)
        m.block.targets = []  # if it is a version's entry
        changed = {}
        for value, like in found:
            if isinstance(value, List) and isinstance(like, List):
                value.will_vary(m)
            plain = m.spill(value, like)
            changed[id(value)] = plain if plain.is_plain else Either(Number(0), (plain,))
        path = state.path._replace(heap=m.heap)
        return State(rebuilt(path, lambda value: changed.get(id(value)) or _kept_if_plain(value)))


def _distinct(states: list[State]) -> list[State]:
    """One of each skeleton, the earliest."""
    return [*{state.skeleton: state for state in reversed(states)}.values()]


def _jump(source: State, rows: list[list[Int]], version: Version) -> None:
    pairs = zip(itertools.chain(*rows), itertools.chain(*version.constants), strict=True)
    args = [leaf for leaf, constant in pairs if constant is None]
    source.path.block.close(End.JUMP, args, version.state.path.block, site=source.path.loop)


def _differences(path: Path, other: Path, crowded: bool) -> list[tuple[Value, Value]]:
    """The values of a path that must go into memory, each with the other path's in its place."""
    found: list[tuple[Value, Value]] = []
    partners: dict[tuple[bool, int], int] = {}

    def compare(a: Value, b: Value) -> None:
        if a.is_plain:
            return
        if isinstance(a, Ref) and type(b) is type(a) and isinstance(b, Ref) and a.types == b.types:
            if partners.get((True, a.address)) == b.address:
                return
            if (True, a.address) not in partners and (False, b.address) not in partners:
                partners[True, a.address], partners[False, b.address] = b.address, a.address
                held, theirs = path.heap[a.address], other.heap[b.address]
                if held.key() == theirs.key():
                    return compare(held, theirs)
                if not isinstance(a, Iterator):
                    return found.append((a, b))
        elif not isinstance(a, Ref) and type(a) is type(b) and a.key() == b.key():
            for pair in zip(a.parts(), b.parts(), strict=True):
                compare(*pair)
            return
        in_memory = isinstance(a, Ref) and isinstance(b, Stored) and a.types == b.types
        if in_memory or (crowded and not isinstance(a, Marker | Iterator | Paused | Cursor)):
            found.append((a, b))

    for pair in zip(path.frames, other.frames, strict=False):
        compare(*pair)
    return found


def is_at_loop(frame: Frame | Paused, heap: Heap) -> bool:
    """Whether this is the head of a loop that is not unrolled."""
    if frame.pc not in frame.routine.loops:
        return False
    name = frame.routine.ops[frame.pc].name
    if name != "FOR_ITER":
        return name != "DELEGATE"
    iterator = frame.stack[-2 if frame.stack[-1] is NULL else -1]
    held = heap[iterator.address] if isinstance(iterator, Ref) else None
    return type(held) is Cursor and not held.unrolled


def order(frames: Sequence[Frame | Paused], came_back: bool) -> tuple[float, ...]:
    """Where a path stands. A loop's next round, and its generator, follow its body."""
    places = []
    for frame, called in itertools.pairwise(frames):
        resumes = called.generator is not NULL
        place = frame.routine.loops.get(frame.pc - 1, frame.pc) + 0.5 if resumes else frame.pc - 0.5
        places.append(place)
    top = frames[-1]
    return *places, top.routine.loops[top.pc] + 0.25 if came_back else top.pc
