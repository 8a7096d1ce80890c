"""Shows that a slice such as `board[r:r + 4]` always has one size, before `ranges` has run.

Its ends must stay inside, and they may come through the parameters of loops that are not complete
yet. So it is a guess at first. The function is then translated again, and the guess is given up
unless the complete code bore it out. A check stays in the code, which `ranges` finds needless.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from math import inf
from typing import Any

from outplay.compiler import graph
from outplay.compiler.front.machine import Machine
from outplay.compiler.ir import Block, Fault, Int, Op, Var

DEEPEST = 8  # operations that are looked through
_UNBOUNDED = -inf, inf
_FOLLOWED = {Op.BELOW, Op.INDEX, Op.MOD, Op.ADD, Op.SUB, Op.MUL, Op.MIN, Op.MAX}
_CUT_SHORT = "this slice runs over the edge of its array"


def difference(one: Int, other: Int) -> int | None:
    """`one - other`, if that is a constant."""
    terms: Counter[Var | None] = Counter()

    def gather(value: Int, factor: int, depth: int) -> None:
        if isinstance(value, int):
            terms[None] += factor * value
        elif depth and value.op in (Op.ADD, Op.SUB):
            gather(value.args[0], factor, depth - 1)
            gather(value.args[1], factor if value.op is Op.ADD else -factor, depth - 1)
        elif depth and value.op is Op.MUL and (known := [a for a in value.args if type(a) is int]):
            gather(value.args[value.args[0] is known[0]], factor * known[0], depth - 1)
        else:
            terms[value] += factor

    gather(one, 1, DEEPEST)
    gather(other, -1, DEEPEST)
    constant = terms.pop(None, 0)
    return None if any(terms.values()) else constant


def stays_inside(m: Machine, start: Int, stop: Int, size: Int) -> bool:
    """Whether the code that follows may rely on `0 <= start` and `stop <= size`."""
    guesses: dict[Hashable, list[tuple[Block, Any]] | None] = m.context.once("windows", dict)
    site = m.unit, m.place()
    if (earlier := guesses.get(site, [])) is None:
        return False
    for entry, test in earlier:
        if entry is not m.entry and not _Code(entry).bears_out(test):
            guesses[site] = None
            return False
    code = _Code(m.entry)
    if not (code.is_at_most(0, start) and code.is_at_most(stop, size)):
        return False
    tests = [m.emit(Op.LE, 0, start), m.emit(Op.LE, stop, size)]
    for test in tests:
        m.require(test, Fault.NEEDS_PYTHON, _CUT_SHORT)
    if code.has_met_a_parameter:
        m.unit.is_outdated |= not earlier
        current = [one for one in earlier if one[0] is m.entry]
        guesses[site] = current + [(m.entry, test) for test in tests]
    return True


class _Code:
    def __init__(self, entry: Block) -> None:
        self._blocks = graph.in_order(entry)
        self._sources: dict[Var, list[Int]] = {}
        self.has_met_a_parameter = False
        for block in self._blocks:
            for param, arg in block.passed():
                self._sources.setdefault(param, []).append(arg)

    def bears_out(self, test: Any) -> bool:
        """One that can no longer be reached does not count."""
        return all(test not in block.ops for block in self._blocks) or self.is_at_most(*test.args)

    def is_at_most(self, one: Int, other: Int) -> bool:
        return self._bounds(one, DEEPEST)[1] <= self._bounds(other, DEEPEST)[0]

    def _origins(self, param: Var) -> list[Int]:
        """The values that are passed to it, through any other parameters."""
        self.has_met_a_parameter = True
        found: list[Int] = [param]
        for value in found:
            if isinstance(value, Var):
                found += [one for one in self._sources.get(value, []) if one not in found]
        return [one for one in found if one not in self._sources]

    def _bounds(self, value: Int, depth: int) -> tuple[float, float]:
        if isinstance(value, int):
            return (value, value) if abs(value) < 1 << 32 else _UNBOUNDED
        if depth and value in self._sources:
            lows, highs = zip(
                *(self._bounds(v, depth - 1) for v in self._origins(value)), strict=True
            )
            return min(lows), max(highs)
        if not depth or value.op not in _FOLLOWED:
            return _UNBOUNDED
        c, d = self._bounds(value.args[1], depth - 1)
        if value.op in (Op.BELOW, Op.INDEX, Op.MOD):
            return (0, d - 1) if c > 0 or value.op is not Op.MOD else _UNBOUNDED
        a, b = self._bounds(value.args[0], depth - 1)
        match value.op:
            case Op.ADD:
                return a + c, min(b + d, self._end_of_range(value, depth - 1))
            case Op.SUB:
                return a - d, b - c
            case Op.MUL if max(map(abs, (a, b, c, d))) < 1 << 16:
                return min(products := (a * c, a * d, b * c, b * d)), max(products)
            case Op.MIN:
                return min(a, c), min(b, d)
            case Op.MAX:
                return max(a, c), max(b, d)
        return _UNBOUNDED

    def _end_of_range(self, item: Var, depth: int) -> float:
        """An item of `range(start, stop)` is `start + below(place, max(0, stop - start))`."""
        match item.args:
            case [start, Var(op=Op.BELOW, args=[_, Var(op=Op.MAX, args=[0, Var() as size])])]:
                if size.op is Op.SUB and size.args[1] == start:
                    return self._bounds(size.args[0], depth)[1] - 1
        return inf
