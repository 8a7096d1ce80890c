"""Keeps floats as small integers where they are only ever whole, as in a board from `np.zeros`.

Such a board is an eighth of the size, and is quicker to copy, to hash and to compare.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from outplay.compiler import graph
from outplay.compiler.floats import MOST_WHOLE, TESTS, whole_in
from outplay.compiler.ir import (
    OUTGROWN,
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
from outplay.compiler.layout import FEW

_ON_INTEGERS = {name: Op(test.__name__) for name, test in TESTS.items()}


class _Wholes:
    """Which values are sure to be whole, if those of these cells are."""

    def __init__(self, blocks: Iterable[Block], cells: set[Cell]) -> None:
        self.cells = cells
        self.jumps: dict[Var, list[tuple[Block, int]]] = {}
        for block in (block for block in blocks if block.end is End.JUMP):
            for place, param in enumerate(block.targets[0].params):
                self.jumps.setdefault(param, []).append((block, place))

    def origins(self, value: Int) -> list[Int]:
        """All the values that it may be."""
        met, origins = [value], []
        for one in met:
            if isinstance(one, Var) and one.op in (Op.PARAM, Op.SELECT):
                more = one.args[1:] + [block.args[at] for block, at in self.jumps.get(one, ())]
                met += [other for other in dict.fromkeys(more) if other not in met]
            else:
                origins.append(one)
        return origins

    def is_whole(self, value: Int) -> bool:
        return all(
            whole_in(one) is not None if isinstance(one, int) else self._gives_whole(one)
            for one in self.origins(value)
        )

    def _gives_whole(self, var: Var) -> bool:
        return var.op is Op.TO_FLOAT or (var.op is Op.LOAD and var.cell in self.cells)

    def spoilt_by(self, var: Var) -> set[Cell | None]:
        if var.op in STORES and var.cell in self.cells and not self.is_whole(var.args[1]):
            return {var.cell}
        if var.op is Op.COMPARE_LANES and not self.compares_wholes(var):
            return {getattr(arg, "cell", None) for arg in var.args}
        return set()

    def compares_wholes(self, var: Var) -> bool:
        test = var.about.test if var.op is Op.COMPARE_LANES else var.about
        is_ours = any(getattr(arg, "cell", None) in self.cells for arg in var.args)
        return is_ours and test in _ON_INTEGERS and all(map(self.is_whole, var.args))


class _Rewriter:
    def __init__(self, wholes: _Wholes) -> None:
        self.wholes = wholes
        self.twins: dict[Var, Var] = {}  # each float as an integer

    def integer(self, value: Int) -> Int:
        if isinstance(value, int):
            return whole_in(value) or 0
        if value not in self.twins:
            twin = self.twins[value] = Var(value.op, [*value.args], value.where, value.cell)
            if value.op is Op.TO_FLOAT:
                twin.op, twin.site = Op.FIT, Site(Fault.NO_ROOM, value.where, OUTGROWN)
                twin.args += [-MOST_WHOLE, MOST_WHOLE]
            elif value.op is Op.SELECT:
                twin.args[1:] = map(self.integer, value.args[1:])
            elif value.op is Op.PARAM:
                jumps = self.wholes.jumps[value]
                args = [(block, len(block.args), block.args[at]) for block, at in jumps]
                jumps[0][0].targets[0].params.append(twin)
                for block, _ in jumps:
                    block.args.append(0)
                for block, place, arg in args:
                    block.args[place] = self.integer(arg)
        return self.twins[value]

    def rewrite(self, blocks: list[Block]) -> None:
        cells, ops = self.wholes.cells, [var for block in blocks for var in block.ops]
        tests = (var for var in ops if var.op in (Op.FLOAT_TEST, Op.COMPARE_LANES))
        for var in [*filter(self.wholes.compares_wholes, tests)]:
            var.args = [*map(self.integer, var.args)]
            if var.op is Op.FLOAT_TEST:
                var.op, var.about = _ON_INTEGERS[var.about], None
            else:
                var.about = var.about._replace(test=_ON_INTEGERS[var.about.test])
        loads = [var for var in ops if var.op is Op.LOAD and var.cell in cells]
        for var in (var for var in ops if var.op in STORES and var.cell in cells):
            var.args[1] = self.integer(var.args[1])
        for var in loads:
            var.op, var.args, var.cell = Op.TO_FLOAT, [self.integer(var)], None

    def place_twins(self, block: Block) -> None:
        block.ops = [one for var in block.ops for one in (self.twins.get(var), var) if one]


def narrow_floats(functions: Functions, held: Mapping[Cell, set[int]]) -> bool:
    """`held` has the bits of the floats that each cell of floats holds to begin with. Gives whether
    any cell is changed."""
    homes = Home.STATE, Home.HEAP, Home.SCRATCH
    cells = {c for c in held if c.home in homes and None not in map(whole_in, held[c])}
    blocks = [block for function in functions.values() for block in function]
    wholes, before = _Wholes(blocks if cells else (), cells), 0
    while cells and before != (before := len(cells)):
        for var in (var for block in blocks for var in block.ops):
            cells -= wholes.spoilt_by(var)
    if not any(
        cell.count > FEW or cell.in_state for cell in cells if cell.home is not Home.SCRATCH
    ):
        return False
    (rewriter := _Rewriter(wholes)).rewrite(blocks)
    for block in blocks:
        rewriter.place_twins(block)
    for name, function in functions.items():
        functions[name] = graph.simplified(function[0])
    for cell in cells:
        cell.is_whole, cell.is_word = True, False
        cell.data = [whole_in(bits) or 0 for bits in held[cell]]
    return True
