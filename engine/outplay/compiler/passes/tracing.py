"""Runs a region at compile time, for given inputs, and asks about each square that it meets."""

from __future__ import annotations

import copy
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from outplay.compiler import ir, ranges
from outplay.compiler.ir import Block, Cell, End, Int, Op, Site, Var
from outplay.compiler.passes.regions import CHECKS, MOST_SQUARES, NoRay, Predicate, Region

MOST_JUMPS = 400  # from one square to the next


class Offset(NamedTuple):
    """A value that only passes through, such as a count so far, with something added."""

    base: Var
    amount: int


class Outcome(NamedTuple):
    way_out: Block | Site
    values: tuple[int | Offset | None, ...]  # the join's parameters, and then those that escape


class _Symbol:
    """A value that is not known: an `Offset`, what a board holds at a square, or neither."""

    def __init__(self, offset: Offset | None = None, square: tuple[Cell, int] | None = None):
        self.offset, self.square = offset, square

    def _refuse(self, *other: object) -> NoReturn:
        raise TypeError

    __bool__ = __eq__ = __ne__ = _refuse

    def __add__(self, amount: object) -> _Symbol:
        if not self.offset or not isinstance(amount, int):
            raise TypeError
        return _Symbol(Offset(self.offset.base, self.offset.amount + amount))

    __radd__ = __add__

    def __sub__(self, amount: int) -> _Symbol:
        return self + -amount


class _Unseen(Exception):
    """The way on depends on this square."""


class _Stops(Exception):
    """A check fails."""


def _index(place: int, length: int) -> int:
    if not -length <= place < length:
        raise _Stops
    return place % length


def _fit(value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise _Stops
    return value


def _shift_left(value: int, amount: int) -> int:
    if amount > 2 * MOST_SQUARES:
        raise NoRay
    return value << amount


# An operation that has no result here, such as a load from outside its cell, gives 0. A check has
# ruled it out, or else the compiled code would get some number that it does not use.
_FUNCTIONS: dict[Op, Callable[..., Any]] = {
    **ir.FOLDS,
    Op.SHL: _shift_left,
    Op.TEXT_EQUAL: operator.eq,
    Op.SELECT: lambda condition, yes, no: yes if condition else no,
    Op.BELOW: lambda value, limit: value,
    Op.NONZERO: lambda value: value,
    Op.CHECK: lambda holds: _fit(bool(holds), 1, 1),
    Op.INDEX: _index,
    Op.FIT: _fit,
}


class _Step(NamedTuple):
    var: Var
    result: int  # a register
    operands: Callable[[list[Any]], Sequence[Any]]
    function: Callable[..., Any] | None  # None for a test


def _getter(registers: list[int]) -> Callable[[list[Any]], Sequence[Any]]:
    if len(registers) > 1:
        return operator.itemgetter(*registers)
    return lambda values: [values[one] for one in registers]


class Tracer:
    """A region's code, on registers."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.values: list[Any] = [None] * len(region.inputs)
        self._registers: dict[Int, int] = {var: at for at, var in enumerate(region.inputs)}
        self.code: dict[Block, list[_Step]] = {region.entry: []}
        self.ends: dict[Block, tuple[Callable[[list[Any]], Sequence[Any]], list[int]]] = {}
        needed = region.worked_out & region.inside
        for block in region.blocks:
            self.code[block] = [self._step(var) for var in block.ops if var in needed]
        for block in self.code:
            args, params = block.args, list[Var]()
            if block.end is End.JUMP and block.targets != [region.join]:
                params = [param for param in block.targets[0].params if param in needed]
                args = [args[block.targets[0].params.index(param)] for param in params]
            self.ends[block] = _getter([*map(self._register, args)]), [*map(self._register, params)]
        self.escaping = _getter([*map(self._register, region.escaping)])

    def _register(self, value: Int) -> int:
        if value not in self._registers:
            self._registers[value] = len(self.values)
            self.values.append(None)
            if isinstance(value, Var) and value in self.region.inside:
                pass
            elif isinstance(value, int) or value.low == value.high:
                self.values[-1] = ranges.span(value)[0]
            elif value in self.region.worked_out:
                step = self._step(value)  # after those for its operands
                self.code[self.region.entry].append(step)
            else:
                self.values[-1] = _Symbol(Offset(value, 0))
        return self._registers[value]

    def _step(self, var: Var) -> _Step:
        function: Callable[..., Any] | None = _FUNCTIONS.get(var.op)
        args = var.args
        if test := self.region.tests.get(var):
            is_of_square = var.op is not Op.AND and len(test.subjects) == 1
            function, args = None, [*test.subjects, *args * is_of_square]
        elif var.cell and self.region.is_square(var):
            function = functools.partial(_square, var.cell)
        elif var.cell:
            function = functools.partial(_entry, var.cell.data)
        return _Step(var, self._register(var), _getter([*map(self._register, args)]), function)


def _square(board: Cell, index: int) -> _Symbol | int:
    return _Symbol(square=(board, index)) if 0 <= index < board.count else 0


def _entry(table: list[int], index: int) -> int:
    return table[index] if 0 <= index < len(table) else 0


class Walk:
    """One way through a region."""

    def __init__(self, tracer: Tracer, inputs: tuple[int, ...]) -> None:
        self.tracer, self.values = tracer, [*inputs, *tracer.values[len(inputs) :]]
        self.squares: dict[int, int] = {}  # those met, with a bit for each predicate that holds
        self.block, self.done = tracer.region.entry, 0

    def given(self, square: int, truths: int) -> Walk:
        twin = copy.copy(self)
        twin.values, twin.squares = [*self.values], self.squares | {square: truths}
        return twin

    def run(self) -> Outcome | int | None:
        """Goes on to the end, or to a new square, which it gives. None if the inputs cannot be."""
        try:
            return self._run()
        except _Unseen as unseen:
            return unseen.args[0]  # type: ignore[no-any-return]
        except _Stops:
            if self.block is self.tracer.region.entry:
                return None
            if not (site := self.tracer.code[self.block][self.done].var.site):
                raise NoRay from None
            return Outcome(site, ())

    def _run(self) -> Outcome:
        tracer, values = self.tracer, self.values
        for _ in range(MOST_JUMPS):
            block = self.block
            for var, result, operands, function in tracer.code[block][self.done :]:
                try:
                    values[result] = (function or self._tester(var))(*operands(values))
                except TypeError:
                    values[result] = self._with_symbols(var, function, operands(values))
                except (ZeroDivisionError, ValueError):
                    values[result] = 0
                self.done += 1
            given, params = tracer.ends[block]
            args, target = given(values), block.targets[0]
            if block.end is End.BRANCH:
                if not isinstance(condition := self._number(args[0]), int):
                    raise NoRay
                args, target = (), block.targets[not condition]
            if target not in tracer.code:
                join = tracer.region.join
                args = args if target is join else [None] * len(join.params)
                return Outcome(target, (*map(self._output, (*args, *tracer.escaping(values))),))
            for param, arg in zip(params, args, strict=True):
                values[param] = arg
            self.block, self.done = target, 0
        raise NoRay

    def _truth(self, square: int, predicate: int) -> int:
        if square not in self.squares:
            raise _Unseen(square)
        return self.squares[square] >> predicate & 1

    def _tester(self, var: Var) -> Callable[..., Any]:
        subjects, predicate, is_negated = (region := self.tracer.region).tests[var]

        def of_stack(stack: Any, place: Any) -> int:
            if not (isinstance(stack, int) and isinstance(place, int) and place >= 0):
                raise NoRay
            lengths: Any = [*region.predicates.values()][predicate].board
            is_inside = 0 <= stack < lengths.count and place < lengths.room
            reaches = is_inside and self._truth(stack * lengths.room + place, predicate)
            if var.op is Op.INDEX and not reaches:
                raise _Stops
            return place if var.op is Op.INDEX else reaches ^ is_negated

        def of_bit(bit: int) -> int:
            if not isinstance(bit, int) or bit >= MOST_SQUARES:
                raise NoRay
            return self._truth(bit, predicate) if bit >= 0 else 0

        def of_square(subject: Any, left: Any, right: Any) -> Any:
            if isinstance(subject, _Symbol) and subject.square:
                return self._truth(subject.square[1], predicate) ^ is_negated
            return _FUNCTIONS[var.op](left, right) if var.op in _FUNCTIONS else _Symbol()

        return of_bit if var.op is Op.AND else of_stack if len(subjects) > 1 else of_square

    def _number(self, value: Any) -> Any:
        if isinstance(value, _Symbol) and value.square and ranges.span(value.square[0]) == (0, 1):
            board, square = value.square
            region = self.tracer.region
            if (predicate := Predicate(board, Op.EQ, 0)) in region.predicates.values():
                return 1 ^ self._truth(square, region.number_of(predicate))
        return value

    def _with_symbols(self, var: Var, function: Any, operands: Sequence[Any]) -> Any:
        if not function:
            operands = operands[1:]
        else:
            count = 1 if var.op is Op.SELECT else len(operands)
            operands = [*map(self._number, operands[:count]), *operands[count:]]
            if all(isinstance(one, int) for one in operands[:count]):
                return function(*operands)
        if var.op in CHECKS:
            raise NoRay
        if var.op in (*ir.COMPARISONS, Op.TEXT_EQUAL):
            pairs = zip(operands, var.args, strict=True)
            spans = [ranges.span(one if isinstance(one, int) else arg) for one, arg in pairs]
            low, high = ranges.comparison(Op.EQ if var.op is Op.TEXT_EQUAL else var.op, *spans)
            if low == high:
                return low
        return _Symbol()

    def _output(self, value: Any) -> int | Offset | None:
        if not isinstance(value := self._number(value), _Symbol):
            return value if value is None else int(value)
        if not value.offset:
            raise NoRay
        return value.offset
