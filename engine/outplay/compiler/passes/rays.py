"""Turns a walk over a board into a table of rays, as a bitboard engine has for sliding pieces.

`while inside(r, c) and board[r][c] == me` goes on for as long as each square passes one test, and
its branches cannot be predicted. Its region is run for every value of its inputs, which gives a
mask of the squares that it would visit. The compiled code compares the whole board at once, finds
the first square of the mask that fails, and looks up what the walk would have ended with.
`all(board[at] == me for at in line)` is the same, but for needing no order.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from outplay.compiler import graph, ranges
from outplay.compiler.ir import (
    Block,
    Cell,
    Comparison,
    End,
    Fault,
    Functions,
    Home,
    Int,
    Op,
    Site,
    Var,
)
from outplay.compiler.passes.hoisting import MASK
from outplay.compiler.passes.regions import Flow, NoRay, Region, TooWide
from outplay.compiler.passes.tracing import Offset, Outcome, Tracer, Walk
from outplay.compiler.ranges import Caps, span

SHORTEST, LONGEST = 3, 24  # squares, in a region's longest ray
MOST_RUNS = 80_000  # from one square to the next, for all the regions of a game
MOST_ENTRIES = 1 << 13  # of a table


class Stop(NamedTuple):
    """One way for a walk to end."""

    inputs: tuple[int, ...]
    passed: int  # squares
    failed: int  # a bit for each predicate that the next square fails; 0 if there is no next
    outcome: Outcome


class Rays:
    """Every walk through a region."""

    def __init__(self, region: Region, runs: Iterator[int]) -> None:
        self._runs = runs
        self._choices = range(1 << len(region.predicates))
        self.passing: int | None = None  # the truths of the predicates for which a walk goes on
        self.squares: dict[tuple[int, ...], list[int]] = {}
        tracer, axes = Tracer(region), (range(var.low, var.high + 1) for var in region.inputs)
        steps = {given: self._steps(Walk(tracer, given)) for given in itertools.product(*axes)}
        if self.passing is None:
            raise NoRay
        self.ends: list[Stop] = []
        for given, (before, last) in steps.items():
            self.squares[given] = [square for square, _ in before]
            ways = [(len(before), 0, last or (before and before[-1][1][self.passing]))]
            for passed, (_, found) in enumerate(before):
                ways += [(passed, t ^ self.passing, one) for t, one in enumerate(found)]
                del ways[self.passing - len(found)]
            self.ends += [Stop(given, *way) for way in ways if isinstance(way[2], Outcome)]
        if max(map(len, self.squares.values())) < SHORTEST:
            raise NoRay

    def _steps(self, walk: Walk) -> tuple[list[tuple[int, list[Any]]], Outcome | None]:
        """Each square, with what follows for each of its truths. Then the outcome after the last,
        unless that square's list has it."""
        steps: list[tuple[int, list[Any]]] = []
        following = walk.run()
        while isinstance(following, int):
            walks = [walk.given(following, truths) for truths in self._choices]
            if len(steps) == LONGEST or len([*zip(walks, self._runs, strict=False)]) < len(walks):
                raise NoRay
            found = [one.run() for one in walks]
            going = [truths for truths, one in enumerate(found) if isinstance(one, int)]
            if not going and found.count(found[0]) == len(found):  # the square makes no difference
                return steps, found[0]  # type: ignore[return-value]
            steps.append((following, found))
            if not going:
                return steps, None
            if len(going) > 1 or self.passing not in (None, going[0]):
                raise NoRay
            self.passing = going[0]
            walk, following = walks[self.passing], found[self.passing]
        return steps, following


class _Measure(NamedTuple):
    """Something that the compiled code can tell of a walk."""

    of: Callable[[Stop], int]
    make: Callable[[], Int]


class _Writer:
    """Writes a region's stand-in. Nothing is changed until it is `put_in_place`."""

    def __init__(self, region: Region, rays: Rays, caps: Caps) -> None:
        self.region, self.rays, self.caps = region, rays, caps
        self.ops: list[Var] = []
        self.tables: list[Cell] = []
        self._made: dict[object, Int] = {}
        self.where = next(v for block in (*region.blocks, region.entry) for v in block.ops).where
        self._inputs = [
            _Measure(lambda end, n=n: end.inputs[n], functools.partial(self._input, var))  # type: ignore[misc]
            for n, var in enumerate(region.inputs)
        ]
        self._starts = [*{end.inputs: end for end in rays.ends}.values()]

    def emit(self, op: Op, *args: Int, cell: Cell | None = None, **more: Any) -> Int:
        if (op is Op.ADD and args[1] == 0) or (op is Op.MUL and args[1] == 1):
            return args[0]
        if op in (Op.ADD, Op.OR) and args[0] == 0:
            return args[1]
        if (key := (op, args, cell, *more.values())) not in self._made:
            self.ops.append(var := Var(op, [*args], self.where, cell, **more))
            if op is not Op.CHECK:
                ranges.evaluate(var, self.caps)
            self._made[key] = var
        return self._made[key]

    def _input(self, var: Var) -> Int:
        """Its range may rest on a cap that is about to go, so that is checked. The place of a key
        that is outside a dense board is any number at all, and makes no difference to the walk, so
        it is only kept inside the table."""
        low, high = span(var)
        value = self.emit(Op.FIT, var, low, high, site=Site(Fault.COUNTER_OVERFLOW, self.where))
        return self.emit(Op.ADD, self.emit(Op.MIN, self.emit(Op.ADD, value, -low), high - low), low)

    # Tables

    def _looked_up(self, rows: list[tuple[Stop, int]], choices: Iterable[list[_Measure]]) -> Int:
        """By the first of the choices that is enough to tell the value."""
        for measures in choices:
            table: dict[tuple[int, ...], int] = {}
            keys = ((tuple([one.of(end) for one in measures]), value) for end, value in rows)
            if all(table.setdefault(key, value) == value for key, value in keys):
                return self._read(table, [one.make() for one in measures])
        raise NoRay

    def _read(self, table: dict[tuple[int, ...], int], keys: list[Int]) -> Int:
        if len({*table.values()}) <= 1:
            return next(iter(table.values()), 0)
        least, most = min(table.values()), max(table.values())
        if len(keys) == 1:
            (first,), (second,) = (pair := sorted(table)[:2])
            slope = (table[pair[1]] - table[pair[0]]) // (second - first)
            start = table[pair[0]] - slope * first
            if all(value == start + slope * key for (key,), value in table.items()):
                value = self.emit(Op.ADD, self.emit(Op.MUL, keys[0], slope), start)
                return self._within(value, least, most)
        axes = [range(span(key)[0], span(key)[1] + 1) for key in keys]
        if math.prod(map(len, axes)) > MOST_ENTRIES:
            raise NoRay
        index: Int = 0
        for key, axis in zip(keys, axes, strict=True):
            before = index and self.emit(Op.MUL, index, len(axis))
            index = self.emit(Op.ADD, before, self.emit(Op.ADD, key, -axis.start))
        data = [table.get(key, least) for key in itertools.product(*axes)]
        cell = Cell("ray", Home.CONSTANT, len(data), data)
        ranges.seed(cell, least, most)
        self.tables.append(cell)
        return self.emit(Op.LOAD, index, cell=cell)

    def _within(self, value: Int, least: int, most: int) -> Int:
        if least <= span(value)[0] and span(value)[1] <= most:
            return value
        above = self.emit(Op.BELOW, self.emit(Op.ADD, value, -least), most - least + 1)
        return self.emit(Op.ADD, above, least)

    def _of_start(self, value: Callable[[list[int]], int]) -> Int:
        """Of the squares of the ray that the inputs pick."""
        rows = [(end, value(self.rays.squares[end.inputs])) for end in self._starts]
        return self._looked_up(rows, [[], *([one] for one in self._inputs), self._inputs])

    # What is told of a walk

    @functools.cached_property
    def _ray(self) -> Int:
        return self._of_start(lambda squares: sum(1 << square for square in squares))

    @functools.cached_property
    def _failing(self) -> list[Int]:
        """For each predicate, the squares of the ray that fail it."""
        found, passing = [], self.rays.passing or 0
        for number, (board, test, operand, is_reversed) in enumerate(
            self.region.predicates.values()
        ):
            mask = operand
            if board and test is Op.INDEX:
                mask = self._stacked(board)
            elif board:
                sides = self.emit(Op.LOAD, self.emit(Op.LANE, board.count), cell=board), operand
                about = Comparison(test, (1 << board.count) - 1, (not is_reversed, is_reversed))
                mask = self.emit(Op.COMPARE_LANES, *sides[:: -1 if is_reversed else 1], about=about)
            mask = self.emit(Op.XOR, mask, -1) if passing >> number & 1 else mask
            found.append(self.emit(Op.AND, self._ray, mask))
        return found

    def _stacked(self, lengths: Cell) -> Int:
        """The squares that some stacks reach."""
        emit = self.emit
        mask: Int = 0
        for stack in range(lengths.count):
            length = emit(Op.BELOW, emit(Op.LOAD, stack, cell=lengths), lengths.room + 1)
            reached = emit(Op.SUB, emit(Op.SHL, 1, length, about=MASK), 1)
            moved = emit(Op.SHL, reached, stack * lengths.room, about=MASK)
            mask = emit(Op.OR, mask, moved, about=MASK)
        return mask

    @functools.cached_property
    def _blockers(self) -> Int:
        return functools.reduce(functools.partial(self.emit, Op.OR), self._failing)

    @functools.cached_property
    def _descends(self) -> Int:
        """Whether the ray goes to lower squares. One of a single square is taken to do as most."""
        rays = [one for one in self.rays.squares.values() if len(one) > 1]
        if any(one not in (sorted(one), sorted(one, reverse=True)) for one in rays):
            raise NoRay
        pairs = ((end, self.rays.squares[end.inputs]) for end in self._starts)
        rows = [(end, int(one[0] > one[1])) for end, one in pairs if len(one) > 1]
        return self._looked_up(rows, [[], *([one] for one in self._inputs), self._inputs])

    def _by_direction(self, up: Callable[[], Int], down: Callable[[], Int]) -> Int:
        if isinstance(descends := self._descends, int):
            return down() if descends else up()
        return self.emit(Op.SELECT, descends, down(), up())

    def _passed(self) -> Int:
        emit, blockers = self.emit, self._blockers

        def below() -> Int:
            return emit(Op.AND, emit(Op.SUB, blockers, 1), emit(Op.XOR, blockers, -1))

        passed = self._by_direction(
            lambda: emit(Op.AND, self._ray, below()),
            lambda: emit(Op.SHR, self._ray, emit(Op.BIT_LENGTH, blockers)),
        )
        longest = max(map(len, self.rays.squares.values()))
        return emit(Op.BELOW, emit(Op.BIT_COUNT, passed), longest + 1)

    def _fails(self, number: int) -> Int:
        """Whether the first blocker fails this predicate."""
        emit, blockers, own = self.emit, self._blockers, self._failing[number]
        return self._by_direction(
            lambda: emit(Op.NE, emit(Op.AND, own, emit(Op.SUB, 0, blockers)), 0),
            lambda: emit(Op.GT, own, emit(Op.XOR, blockers, own)),
        )

    def _result(self, rows: list[tuple[Stop, int]]) -> Int:
        blocked = _Measure(lambda end: end.failed > 0, lambda: self.emit(Op.NE, self._blockers, 0))
        passed = _Measure(lambda end: end.passed, self._passed)
        each = [
            _Measure(lambda end, n=n: end.failed >> n & 1, functools.partial(self._fails, n))  # type: ignore[misc]
            for n in range(len(self.region.predicates))
        ]
        whys = [[], [blocked]]
        if len(each) > 1:
            whys += [*([one] for one in each), *([blocked, one] for one in each), each]
        ways = [[*why, *more] for more in ([], [passed]) for why in whys]
        starts = [[], *([one] for one in self._inputs), self._inputs]
        return self._looked_up(rows, ([*start, *way] for start in starts for way in ways))

    def _output(self, number: int) -> Int:
        found = [
            (end, value)
            for end in self.rays.ends
            if end.outcome.values and (value := end.outcome.values[number]) is not None
        ]
        result = self._result([(end, one) for end, one in found if isinstance(one, int)])
        offsets = [(end, one) for end, one in found if isinstance(one, Offset)]
        for base in dict.fromkeys(one.base for _, one in offsets):
            amount = self._result([(end, one.amount) for end, one in offsets if one.base is base])
            has = self._result([(e, int(getattr(one, "base", None) is base)) for e, one in found])
            total = self.emit(Op.ADD, base, amount)
            result = total if has == 1 else self.emit(Op.SELECT, has, total, result)
        return result

    def put_in_place(self) -> None:
        region, ends, join = self.region, self.rays.ends, self.region.join
        ways = [*dict.fromkeys(end.outcome.way_out for end in ends)]
        if join not in ways:
            raise NoRay
        outputs = [*map(self._output, range(len(join.params) + len(region.escaping)))]
        ways.remove(join)
        taken = [self._result([(e, int(e.outcome.way_out == way)) for e in ends]) for way in ways]
        for way, is_taken in zip(ways, taken, strict=True):
            if isinstance(way, Site):
                self.emit(Op.CHECK, self.emit(Op.EQ, is_taken, 0), site=way)

        block = region.entry
        block.ops += [*region.invariants, *self.ops]
        for var, value in zip(region.escaping, outputs[len(join.params) :], strict=True):
            var.op, var.args, var.cell, var.site = Op.ADD, [value, 0], None, None
            block.ops.append(var)
        for way, is_taken in zip(ways, taken, strict=True):
            if isinstance(way, Block):
                block.close(End.BRANCH, [is_taken], way, block := Block())
        site = next((b.site for b in region.blocks if b.targets == [join] and b.site), None)
        block.close(End.JUMP, outputs[: len(join.params)], join, site=site)


def tabulate_rays(functions: Functions, cells: list[Cell], caps: Caps) -> list[str]:
    """Adds the tables to the cells. Gives the functions that it has changed."""
    tables: dict[tuple[int, ...], Cell] = {}
    runs = iter(range(MOST_RUNS))
    changed = [name for name, code in functions.items() if _tabulate(code[0], tables, caps, runs)]
    for name in changed:
        functions[name] = graph.simplified(functions[name][0])
    cells += tables.values()
    return changed


def _tabulate(
    start: Block, tables: dict[tuple[int, ...], Cell], caps: Caps, runs: Iterator[int]
) -> bool:
    flow, has_changed, is_settled = Flow(start), False, True
    waiting = flow.candidates()[::-1]
    while waiting:
        entry, join = waiting.pop()
        if entry not in flow.place or join not in flow.place:
            continue
        with contextlib.suppress(NoRay):
            try:
                region = Region(flow, entry, join)
            except TooWide:
                if not is_settled:  # an earlier walk's result may have a narrower range now
                    ranges.settle_function(flow.blocks, caps)
                    waiting.append((entry, join))
                is_settled = True
                continue
            (writer := _Writer(region, Rays(region, runs), caps)).put_in_place()
            for var in (var for var in writer.ops if var.cell and var.cell in writer.tables):
                assert var.cell
                var.cell.name = f"ray{len(tables)} squares"
                var.cell = tables.setdefault((*var.cell.data,), var.cell)
            flow, has_changed, is_settled = Flow(start), True, False
    return has_changed
