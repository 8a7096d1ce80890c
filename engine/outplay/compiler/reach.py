"""The most that a game's `value()` can return, as far as its code shows."""

from __future__ import annotations

from outplay.compiler.ir import Block, Cell, End, Home, Int, Op, Var
from outplay.compiler.ranges import span


def reach_of(blocks: list[Block], reads_tables: bool) -> tuple[int, list[Cell]]:
    """No result is larger in size than both this number and every entry of these parameters.

    Each new bound costs a link of the search, so the tables are worth reading only for a game
    whose positions repeat: without a bound, its solve has to follow every cycle.
    """
    sources: dict[Var, list[Int]] = {}
    for block in blocks:
        if block.end is End.JUMP:
            for param, given in zip(block.targets[0].params, block.args, strict=True):
                sources.setdefault(param, []).append(given)
    waiting = [block.args[0] for block in blocks if block.end is End.RETURN]
    most, tables, seen = 0, list[Cell](), set[Int]()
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
        most = max(most, *map(abs, span(value)))
    if reads_tables and not tables:  # the range of the whole may be narrower than its sources'
        return reach_of(blocks, False)
    return most, tables


def _same_size(value: Var) -> list[Int]:
    """The values of which this is one, but for its sign."""
    is_negation = value.op is Op.SUB and value.args[0] == 0
    return value.args[1:] if is_negation or value.op is Op.SELECT else []
