"""The most that a game's `value()` can return, as far as its code proves.

A search that trusts a bound leaves positions out, and so never runs the checks in them. A bound
must therefore hold even if every check fails: it may rest on no guess, and on no line that was not
translated.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from outplay.compiler.ir import (
    MIXED,
    STORES,
    Block,
    Cell,
    End,
    Fault,
    Functions,
    Home,
    Int,
    Op,
    Site,
    Var,
)
from outplay.compiler.ranges import WIDEST, Caps, reached, span, span_of
from outplay.game.scores import MAX_CODE

_UNCAPPED, _HUGE = Caps(WIDEST, WIDEST), 1 << WIDEST
_ERRORS = Fault.RAISES, Fault.ENDLESS  # where Python gives no value either

Sources = dict[Var | Cell, list[Int]]


class Bounds(NamedTuple):
    """Each is 0 where none is known."""

    result: int = 0  # or the largest entry of the `tables`, if that is more
    tables: tuple[Cell, ...] = ()
    worth: int = 0  # of any position of a game with chance


def checks_in(functions: Functions) -> Iterator[tuple[Site, bool]]:
    """Where the code may stop though Python would go on, and whether it always stops there."""
    for block in (block for blocks in functions.values() for block in reached(blocks)):
        if block.end in (End.FAIL, End.REFUSE) and block.site and block.site.fault not in _ERRORS:
            yield block.site, True
        for var in block.ops:
            if var.op is Op.CHECK and var.site and span(var.args[0])[0] < 1:
                yield var.site, False


def bounds_of(functions: Functions, repeats: bool) -> Bounds:
    """Each new bound costs a link of the search, so tables that are passed as data are worth
    reading only if positions repeat: without a bound, a solve has to follow every cycle."""
    if any(always or site.reason == MIXED for site, always in checks_in(functions)):
        return Bounds()
    sources: Sources = defaultdict(list)
    for block in (block for blocks in functions.values() for block in blocks):
        for param, given in block.passed():
            sources[param].append(given)
        for var in block.ops:
            if var.cell and var.op in STORES:
                sources[var.cell].append(var.args[1])
    result, tables = _reach(functions.get("result", []), sources, repeats)
    return Bounds(result, tables, _reach(functions.get("worth", []), sources, False)[0])


def _reach(
    blocks: list[Block], sources: Sources, reads_tables: bool
) -> tuple[int, tuple[Cell, ...]]:
    waiting = [block.args[0] for block in blocks if block.end is End.RETURN]
    ends, tables, seen = list[Int](), list[Cell](), set[Int]()
    while waiting:
        if (value := waiting.pop()) in seen:
            continue
        seen.add(value)
        if isinstance(value, Var) and value.op is Op.TO_FLOAT:
            waiting += value.args
            continue
        if reads_tables and isinstance(value, Var):
            if value.op is Op.LOAD and value.cell and value.cell.home is Home.PARAMETER:
                tables.append(value.cell)
                continue
            if found := sources.get(value) or _same_size(value):
                waiting += found
                continue
        ends.append(value)
    if reads_tables and not tables:  # the range of the whole may be narrower than its sources'
        return _reach(blocks, sources, False)
    most = max((abs(end) for value in ends for end in span(value)), default=0)
    return (most, (*tables,)) if most <= MAX_CODE and _are_proved(ends, sources) else (0, ())


def _same_size(value: Var) -> list[Int]:
    """The values of which this is one, but for its sign."""
    is_negation = value.op is Op.SUB and value.args[0] == 0
    return value.args[1:] if is_negation or value.op is Op.SELECT else []


def _are_proved(values: Iterable[Int], sources: Sources) -> bool:
    """Whether their ranges owe nothing to a cap, or to any other check that Python would pass."""
    waiting: list[Int | Cell] = [*values]
    seen = set[Var | Cell]()
    while waiting:
        if isinstance(value := waiting.pop(), int) or value in seen:
            continue
        seen.add(value)
        if isinstance(value, Cell) or value.op is Op.PARAM:
            given = sources[value]
            if not all(value.low <= end <= value.high for one in given for end in span(one)):
                return False
            waiting += given
        elif value.cell and value.op is Op.LOAD:
            waiting.append(value.cell)
        elif _is_guessed(value):
            return False
        else:
            waiting += _relied_on(value)
    return True


def _is_guessed(var: Var) -> bool:
    if var.op is Op.TEXT_LENGTH and (cell := getattr(var.args[0], "cell", None)):
        return bool(cell.length)
    if var.op is Op.BELOW or (var.op is Op.FIT and var.site and var.site.fault not in _ERRORS):
        return span(var) != span(var.args[0])
    return var.op is Op.SHL and span_of(var, _UNCAPPED) != span(var)


def _relied_on(var: Var) -> Iterator[Int]:
    """Its arguments, but for those that could be anything and leave its range as it is."""
    trial = replace(var, args=[*var.args])
    for place, arg in enumerate(var.args):
        if isinstance(arg, Var):
            trial.args[place] = replace(arg, low=-_HUGE, high=_HUGE)
            if var.op in (Op.BELOW, Op.FIT) or span_of(trial, _UNCAPPED) != span(var):
                trial.args[place] = arg
                yield arg
