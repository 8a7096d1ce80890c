"""Finds the pieces of a function that only look at a board.

A region is the code from the end of one block to a block at which its paths meet again. It changes
nothing. Which way it goes depends on a few small integers, its inputs, and on tests of the board's
squares against values that it does not change.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from outplay.compiler import graph, ir
from outplay.compiler.ir import Block, Cell, End, Home, Int, Op, Var
from outplay.compiler.layout import FEW
from outplay.compiler.ranges import span

MOST_SQUARES, MOST_INPUTS, MOST_PREDICATES, MOST_BLOCKS = 128, 1024, 3, 80
DEEPEST = 12  # operations outside the region that are looked through
CHECKS = {Op.CHECK, Op.INDEX, Op.FIT}
_ARITHMETIC = {*ir.FOLDS, *CHECKS, Op.SELECT, Op.BELOW, Op.NONZERO}
_CHANGES = ir.STATEMENTS - CHECKS
_TESTS = {*ir.COMPARISONS, Op.TEXT_EQUAL, Op.FLOAT_TEST}


class NoRay(Exception):
    """The region is of another shape."""


class TooWide(NoRay):
    """Its inputs have too many values."""


class Predicate(NamedTuple):
    """A test of any square. With no board, it is of that bit of the operand. If the test is
    `Op.INDEX`, the board has the lengths of stacks, and it is whether one reaches the square."""

    board: Cell | None
    test: str
    operand: Int
    is_reversed: bool = False  # the operand is on the left


class Test(NamedTuple):
    subjects: list[Int]  # what a square holds; the number of a bit; or a stack and a place in it
    predicate: int
    is_negated: bool


class Flow:
    """Who leads to each block of a function, and who uses each value."""

    def __init__(self, entry: Block) -> None:
        self.blocks = graph.in_order(entry)
        self.place = {block: number for number, block in enumerate(self.blocks)}
        self.sources = graph.sources_of(self.blocks)
        self.users: dict[Int, set[Block]] = {}
        for block in self.blocks:
            for arg in itertools.chain(block.args, *(var.args for var in block.ops)):
                self.users.setdefault(arg, set()).add(block)

    def earlier(self, block: Block) -> list[Block]:
        return [one for one in self.sources[block] if self.place[one] < self.place[block]]

    def candidates(self) -> list[tuple[Block, Block]]:
        """Where a region may begin and end. They are in order, and the outer ones come first."""
        above, found = graph.dominators(self.blocks), []
        for join in (block for block in self.blocks if len(self.earlier(block)) > 1):
            head = entry = above[join]
            if entry.params and len(self.earlier(entry)) == len(self.sources[entry]):
                found.append((above[entry], join))  # its first square comes from a branch
            if len(before := self.sources[entry]) == 1 and before[0].end is End.JUMP:
                head = before[0]
            is_loop = len(self.earlier(head)) == 1 < len(self.sources[head])
            if is_loop:
                found.append((self.earlier(head)[0], join))
            if not is_loop or len(entry.ops) > 1:  # it does more than test a loop's counter
                found.append((entry, join))
        for before, body in graph.loop_bodies(self.blocks):
            ways = [way for block in body for way in block.targets if way not in body]
            ways = [way for way in ways if way.end is not End.FAIL]
            if len(before) == len(ways) == 1 and len(body) <= MOST_BLOCKS:  # so no paths meet
                found.append((before[0], ways[0]))
        return sorted(
            dict.fromkeys(found), key=lambda pair: (self.place[pair[0]], -self.place[pair[1]])
        )


def is_board(cell: Cell | None) -> bool:
    if not cell or cell.home not in (Home.STATE, Home.SCRATCH) or cell.low >= cell.high:
        return False
    return FEW < cell.count <= MOST_SQUARES and ir.bits_for(*span(cell)) <= 64


def _is_arithmetic(var: Var) -> bool:
    is_constant = var.op is Op.LOAD and var.cell is not None and var.cell.home is Home.CONSTANT
    return is_constant or var.op in _ARITHMETIC


def _varying(values: list[Int]) -> list[Var]:
    return [*{one: None for one in values if isinstance(one, Var) and one.low < one.high}]


def _count(inputs: Iterable[Var]) -> int:
    return math.prod(var.high - var.low + 1 for var in inputs)


class Region:
    def __init__(self, flow: Flow, entry: Block, join: Block) -> None:
        self.entry, self.join = entry, join
        self.blocks = self._blocks_between(flow)
        ops = [var for block in self.blocks for var in block.ops]
        if any(var.op in _CHANGES for var in ops):
            raise NoRay
        self.inside = {*ops, *(param for block in self.blocks for param in block.params)}
        # What these load is still what memory holds at the end of the entry.
        changes = [place for place, var in enumerate(entry.ops) if var.op in _CHANGES]
        fresh = (*entry.ops[max(changes, default=-1) + 1 :], *ops)
        self._fresh = {var: number for number, var in enumerate(fresh)}
        if not any(self.is_square(var) or var.op is Op.SHR for var in fresh):
            raise NoRay
        self.invariants: list[Var] = []  # these can move up to the entry
        for var in filter(self._is_invariant, ops):
            self.invariants.append(var)
            self.inside.remove(var)
        self._sources: dict[Var, list[Int]] = {}
        for block in (entry, *self.blocks):
            if block.targets != [join]:
                for param, arg in block.passed():
                    self._sources.setdefault(param, []).append(arg)
        self.escaping = [  # to code that does not get them as the join's parameters
            var
            for block in self.blocks
            for var in (*block.params, *block.ops)
            if var in self.inside and not flow.users.get(var, set()).issubset(self.blocks)
        ]

        self.predicates: dict[Hashable, Predicate] = {}
        self.tests: dict[Var, Test] = {}
        self.worked_out: set[Var] = set()  # as a walk is traced
        conditions = [block.args[0] for block in (entry, *self.blocks) if block.end is End.BRANCH]
        deciding = self._slice(
            [*conditions, *(v for v in ops if v.op in CHECKS and v in self.inside)]
        )
        given = (arg for block in self.blocks if block.targets == [join] for arg in block.args)
        self._slice([*given, *self.escaping])
        if not 0 < len(self.predicates) <= MOST_PREDICATES:
            raise NoRay
        self.inputs = self._inputs(deciding)

    def _blocks_between(self, flow: Flow) -> list[Block]:
        found, waiting = {self.entry}, flow.earlier(self.join)
        while waiting:
            if (block := waiting.pop()) not in found:
                if block is self.join or not flow.sources[block] or len(found) > MOST_BLOCKS:
                    raise NoRay
                found.add(block)
                waiting += flow.sources[block]
        if any(self.entry in block.targets for block in found):
            raise NoRay
        return sorted(found - {self.entry}, key=flow.place.__getitem__)

    def _is_invariant(self, var: Var) -> bool:
        """Whether it is the same on every path, and does no harm on those that do not need it."""
        if not self.inside.isdisjoint(var.args):
            return False
        if var.op is Op.LOAD and (cell := var.cell):
            index = var.args[0]
            is_sure = isinstance(index, int) or index.op is Op.INDEX
            is_flat = cell.home is not Home.HEAP and span(index)[1] < cell.count
            return is_sure and is_flat and not is_board(cell)
        if var.op is Op.INDEX:
            return 0 <= span(var.args[0])[0] <= span(var.args[0])[1] < span(var.args[1])[0]
        if var.op in (Op.FLOORDIV, Op.MOD, Op.SHL, Op.SHR):
            return isinstance(var.args[1], int) and var.args[1] > 0
        return var.op in ir.FOLDS or var.op in (Op.SELECT, Op.TO_FLOAT)

    # Its tests

    def is_square(self, var: Var) -> bool:
        return var.op is Op.LOAD and var in self._fresh and is_board(var.cell)

    def _squares_in(self, value: Int) -> list[Var]:
        """The loads from a board whose result it may be."""
        waiting, found = [value], []
        for one in waiting:
            if isinstance(one, Var) and self.is_square(one):
                found.append(one)
            elif isinstance(one, Var) and one in self.inside:
                more = one.args[1:] if one.op is Op.SELECT else self._sources.get(one, [])
                waiting += [other for other in more if other not in waiting]
        return found

    def _key(self, value: Int, depth: int = DEEPEST) -> Hashable:
        """The same for two invariants that are sure to be equal."""
        if isinstance(value, int) or not depth or value not in self._fresh:
            return value
        if value.op not in (*_ARITHMETIC, Op.LOAD, Op.TO_FLOAT):
            return value
        return value.op, value.cell, *(self._key(arg, depth - 1) for arg in value.args)

    def number_of(self, predicate: Predicate) -> int:
        key = *predicate[:2], self._key(predicate.operand), predicate.is_reversed
        self.predicates.setdefault(key, predicate)
        return [*self.predicates].index(key)

    def _as_test(self, var: Var) -> tuple[Predicate, list[Int]] | None:
        args: list[Any] = var.args
        if var.op in (Op.LT, Op.GT, Op.LE, Op.GE, Op.INDEX):
            place, length = args[::-1] if var.op in (Op.GT, Op.LE) else args
            load = length.args[0] if getattr(length, "op", None) is Op.BELOW else length
            is_length = load in self._fresh and load.op is Op.LOAD and load.cell.home is Home.STATE
            if is_length and 0 < load.cell.room * load.cell.count <= MOST_SQUARES:
                return Predicate(load.cell, Op.INDEX, 0), [load.args[0], place]
        if var.op is Op.AND and args[1] == 1 and getattr(args[0], "op", None) is Op.SHR:
            word, bit = args[0].args
            is_board = isinstance(word, Var) and _count([word]) > MOST_INPUTS
            is_test = is_board and word not in self.inside
            return (Predicate(None, Op.AND, word), [bit]) if is_test else None
        if var.op not in _TESTS:
            return None
        left, right = (
            max(map(self._fresh.__getitem__, self._squares_in(a)), default=-1) for a in args
        )
        subject, operand = args if left > right else args[::-1]
        boards = {load.cell for load in self._squares_in(subject)}
        if len(boards) != 1 or operand in self.inside:
            return None
        if var.op is Op.TEXT_EQUAL and subject.low < 0:  # a long string is only an address
            return None
        if var.op in (Op.EQ, Op.NE, Op.TEXT_EQUAL):
            return Predicate(boards.pop(), Op.EQ, operand), [subject]
        test = var.about if var.op is Op.FLOAT_TEST else var.op
        return Predicate(boards.pop(), test, operand, right > left), [subject]

    def _rests_on_a_square(self, value: Int, depth: int = 4) -> bool:
        if isinstance(value, int) or value not in self._fresh or not depth:
            return False
        if self.is_square(value) or self._as_test(value):
            return True
        below = (self._rests_on_a_square(arg, depth - 1) for arg in value.args)
        return value.op in _ARITHMETIC and any(below)

    # What it depends on

    def _slice(self, values: list[Int]) -> list[Var]:
        """Marks what has to be worked out for them. Gives what that needs from outside."""
        outside: dict[Var, None] = {}
        self._take_as_numbers(values)
        while values:
            if isinstance(var := values.pop(), int) or var in self.worked_out:
                continue
            if var in self.inside or self._rests_on_a_square(var):
                self.worked_out.add(var)
                values += self._operands(var)
            elif var.low < var.high:
                outside[var] = None
        return [*outside]

    def _operands(self, var: Var) -> list[Int]:
        if found := self._as_test(var):
            predicate, subjects = found
            opposites = (Op.GE, Op.LE) if predicate.test is Op.INDEX else (Op.NE,)
            self.tests[var] = Test(subjects, self.number_of(predicate), var.op in opposites)
            return subjects
        if var in self._sources:
            return self._sources[var]
        if not self.is_square(var) and not _is_arithmetic(var):
            raise NoRay
        self._take_as_numbers(var.args[:1] if var.op is Op.SELECT else var.args)
        return var.args

    def _take_as_numbers(self, values: list[Int]) -> None:
        """That can be done with a square of a board of bools, by one predicate."""
        for load in (load for value in values for load in self._squares_in(value)):
            if span(load) != (0, 1):
                raise NoRay
            self.number_of(Predicate(load.cell, Op.EQ, 0))

    def _inputs(self, deciding: list[Var]) -> list[Var]:
        """What those values are made from, as far back as makes them the fewest things."""
        stops: set[Var] = set()

        @functools.cache
        def roots(var: Var, depth: int) -> set[Var]:
            below = (roots(arg, depth - 1) for arg in _varying(var.args))
            if (
                depth
                and _is_arithmetic(var)
                and _count(found := set().union(*below)) <= MOST_INPUTS
            ):
                return found
            stops.add(var)
            return {var}

        def ends(stops: set[Var]) -> tuple[list[Var], list[Var]]:
            met = [*deciding]
            for var in met:
                met += [arg for arg in _varying(var.args) if var not in stops and arg not in met]
            return [var for var in met if var in stops], met

        for var in deciding:
            roots(var, DEEPEST)
        inputs, met = ends(stops)
        for var in [*met]:
            if _count((trial := ends(stops | {var}))[0]) < _count(inputs):
                inputs, met = trial
                stops.add(var)
        if _count(inputs) > MOST_INPUTS:
            raise TooWide
        self.worked_out.update(met)
        return inputs
