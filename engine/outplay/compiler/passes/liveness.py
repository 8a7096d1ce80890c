"""Drops what the rules write and never read, such as a log, and all the work that only feeds it.

Everything is taken to be dead until a result, a move or a check turns out to depend on it: through
values, through cells, or through the branches that decide whether it runs.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from outplay.compiler import graph
from outplay.compiler.front import escape_analysis
from outplay.compiler.front.facts import Context
from outplay.compiler.front.kinds.arrays import Array
from outplay.compiler.front.order.notes import Action
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.shapes import Either
from outplay.compiler.front.templates import parts_of, pools_in
from outplay.compiler.ir import STORES, Block, Cell, End, Functions, Home, Op, Var

_IN_RANGE = Action.COPY, Action.READ, Action.PUT  # the prelude's own places


def _must_run(var: Var) -> bool:
    if var.op is Op.INDEX and var.role and var.role.action in _IN_RANGE:
        return False
    if var.op in (Op.CHECK, Op.INDEX, Op.FIT):
        return var.site is not None and not isinstance(var.about, Pool)
    return var.op in (Op.CALL, Op.FORGET)


def post_dominators(blocks: list[Block]) -> dict[Block, Block | None]:
    """For each block that can end, the first other that every path from it passes, if any."""
    end = Block(targets=[block for block in blocks if not block.targets])
    backwards = {block: Block() for block in blocks} | {end: (root := Block())}
    for block in blocks:
        for target in block.targets or [end]:
            backwards[target].targets.append(backwards[block])
    forwards = {twin: block for block, twin in backwards.items()}
    order = [forwards[twin] for twin in graph.in_order(root)]
    place, after = {block: number for number, block in enumerate(order)}, {end: end}

    def common(one: Block, other: Block) -> Block:
        while one is not other:
            one, other = (after[one], other) if place[one] > place[other] else (one, after[other])
        return one

    before = None
    while before != (before := dict(after)):
        for block in order[1:]:
            found, *others = (target for target in block.targets or [end] if target in after)
            for other in others:
                found = common(found, other)
            after[block] = found
    return {block: None if after[block] is end else after[block] for block in order[1:]}


class _Marker:
    def __init__(self, context: Context, functions: Functions) -> None:
        self.live: set[object] = set()  # values, cells, pools, structs, blocks and branches
        self.needs: dict[object, list[object]] = {}
        self.after: dict[Block, Block | None] = {}
        self.roots: list[object] = []
        for pool in escape_analysis.live_pools(context):
            self._note_pool(pool)
        for field in (context.moves, *context.scratch):
            self._note_field(field)
        for blocks in functions.values():
            self._note_function(blocks)

    def _need(self, one: object, others: Iterable[object]) -> None:
        self.needs.setdefault(one, []).extend(others)

    def _note_field(self, field: Field) -> None:
        """An address is followed when its holder is copied, and a tag says what its cells mean."""
        parts = [*parts_of(field.template)]
        is_whole = any(isinstance(part, Array) or type(part) is Either for part in parts)
        for cell in field.cells:
            self._need(cell, [*pools_in(field.template), *field.cells * is_whole])
        for pool in pools_in(field.template):
            if not pool.is_open:  # the code may know its object's address, but packing does not
                self._need(pool, field.cells)

    def _note_pool(self, pool: Pool) -> None:
        self._need(pool, [*pool.header, pool.struct])
        for field in pool.fields.values():
            self._note_field(field)
        for cell in (*pool.header, *(one for field in pool.fields.values() for one in field.cells)):
            self._need(cell, [pool])

    def _note_function(self, blocks: list[Block]) -> None:
        self.after |= (after := post_dominators(blocks))
        for block in blocks:
            decision = "branch", block
            self._need(decision, [block, *block.args])
            for var in (*block.params, *block.ops):
                self._note_value(var, block)
            if block.end is End.JUMP:
                for param, arg in block.passed():
                    self._need(param, [arg, block])
                self.roots += [block] * bool(block.site)
            elif not block.targets or any(one not in after for one in (block, *block.targets)):
                self.roots.append(decision)
            else:
                for target in block.targets:
                    passed: Block | None = target
                    while passed and passed is not after[block]:
                        self._need(passed, [decision])
                        passed = after[passed]

    def _note_value(self, var: Var, block: Block) -> None:
        self._need(var, [block, *var.args])
        if var.op in STORES:
            self._need(var.cell, [var])
        elif var.cell:
            self._need(var, [var.cell])
        elif var.op in (Op.RESERVE, Op.SLIDE, Op.ZERO):
            self._need(var.about, [var])
        elif var.op is Op.CHECK and var.about:  # that there is room in this pool
            self._need(var.about.find(), [var])
        elif var.op is Op.COPY:
            self._need(var, [var.about])
        if _must_run(var):
            self.roots.append(var)

    def mark(self, cells: Iterable[Cell]) -> None:
        waiting = [*self.roots, *cells]
        while waiting:
            if not isinstance(one := waiting.pop(), int) and one not in self.live:
                self.live.add(one)
                waiting += self.needs.get(one, ())

    def sweep(self, blocks: list[Block]) -> list[Block]:
        for block in blocks:
            if block.end is End.JUMP:
                block.args = [arg for param, arg in block.passed() if param in self.live]
        for block in blocks:
            block.params = [param for param in block.params if param in self.live]
            block.ops = [var for var in block.ops if var in self.live]
            if block.end is End.BRANCH and ("branch", block) not in self.live:
                block.close(End.JUMP, [], self.after[block] or block.targets[0])
        return graph.simplified(blocks[0])


def cells_under(fields: Iterable[Field]) -> set[Cell]:
    """Their own, and those of all that they lead to."""
    fields = [*fields]
    pools = escape_analysis.reached_from(one for f in fields for one in pools_in(f.template))
    fields += [field for pool in pools for field in pool.fields.values()]
    return {cell for field in fields for cell in field.cells}.union(*(p.header for p in pools))


def drop_unread(
    context: Context, functions: Functions, cells: list[Cell], kept: Collection[Cell]
) -> set[Cell]:
    """Gives the cells that nothing depends on, and takes them out of the code."""
    shared = [pool for pool in escape_analysis.live_pools(context) if pool.has_shared]
    needed = cells_under([context.moves, *(one for pool in shared for one in pool.fields.values())])
    needed |= {cell for pool in shared for cell in pool.header} | {*kept}
    changing = Home.STATE, Home.HEAP, Home.SCRATCH
    marker = _Marker(context, functions)
    marker.mark(cell for cell in cells if cell in needed or cell.home not in changing)
    dead = {cell for cell in cells if cell not in marker.live and cell.home is not Home.SCRATCH}
    for name, blocks in functions.items():
        functions[name] = marker.sweep(blocks)
    return dead
