"""Finds each loop over something unordered in the flow graph, and what its values depend on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from outplay.compiler import graph
from outplay.compiler.contents import ITEMS
from outplay.compiler.front import memory
from outplay.compiler.front.facts import Context
from outplay.compiler.front.order.notes import Action, Iteration
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.shapes import Stored
from outplay.compiler.ir import STATEMENTS, STORES, Block, Cell, End, Functions, Int, Op, Var

_ADDRESS_AT = {Op.LOAD: 1, Op.STORE: 2, Op.FILL: 2, Op.SCAN: 3}
_UNIQUE = STATEMENTS | {Op.ALLOCATE, Op.COPY, Op.SCAN}  # like arguments do not make them alike


def action_of(var: Var) -> Action | None:
    return var.role.action if var.role else None


def address_in(access: Var) -> Int | None:
    """None for what is not on the heap."""
    place = _ADDRESS_AT[access.op]
    return access.args[place] if place < len(access.args) else None


def reached(start: Iterable[Block], ways: Callable[[Block], Iterable[Block]]) -> list[Block]:
    found = [*dict.fromkeys(start)]
    seen = {*found}
    for block in found:
        for other in ways(block):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


class FlowGraph:
    """All of a game's functions, with the ways back from each block and each value."""

    def __init__(self, context: Context, functions: Functions) -> None:
        self.context, self.functions = context, functions
        self.blocks = [block for blocks in functions.values() for block in blocks]
        self.ops = [var for block in self.blocks for var in block.ops]
        self.places = {block: place for place, block in enumerate(self.blocks)}
        self.block_of = {v: block for block in self.blocks for v in (*block.params, *block.ops)}
        self.before = graph.sources_of(self.blocks)
        self.users: dict[Int, list[tuple[Block, Var | None]]] = {}  # None for a block's end
        for block in self.blocks:
            uses: list[tuple[Int, Var | None]] = [(a, v) for v in block.ops for a in v.args]
            if block.end is End.JUMP:
                uses += [(arg, param) for param, arg in block.passed()]
            else:
                uses += [(arg, None) for arg in block.args]
            for value, user in uses:
                if isinstance(value, Var):
                    self.users.setdefault(value, []).append((block, user))
        self.scratch = {cell for field in context.scratch for cell in field.cells}
        self.pool_of: dict[Cell | None, Pool] = {
            cell: pool
            for pool in context.pools
            if not pool.merged_into
            for cell in (*pool.header, *(c for f in pool.fields.values() for c in f.cells))
        }
        self.doomed = set[Block]()  # they can only stop the search
        for block in reversed(self.blocks):
            if block.end is not End.RETURN and self.doomed.issuperset(block.targets):
                self.doomed.add(block)

    def sources(self, var: Var) -> list[Int]:
        if var.op is not Op.PARAM:
            return var.args
        place = (block := self.block_of[var]).params.index(var)
        return [jump.args[place] for jump in self.before[block]]

    def holds_distinct_rows(self, cell: Cell | None) -> bool:
        """Whether it holds the rows of a board, which never move and are all different objects."""
        pool = self.pool_of.get(cell)
        if not pool or pool.is_open or not (field := pool.fields.get(ITEMS)):
            return False
        if field.is_stored or memory.is_loose(self.context, field):
            return False
        rows = field.template
        if not isinstance(rows, Stored) or rows.pool.find().is_open or rows.pool.find().is_loose:
            return False
        held = [id(row) for resident in pool.residents for row in resident]
        return len({*held}) == len(held)

    def holder_of(self, access: Var) -> Int | None:
        """The address of the list or the object that is accessed, if it is on the heap."""
        address, pool = address_in(access), self.pool_of.get(access.cell)
        if not pool or not pool.is_vector or self.is_header(access.cell):
            return address
        if isinstance(address, Var) and address.cell is pool.header[2]:  # a load of its items
            return address.args[1]
        return None

    def is_header(self, cell: Cell | None) -> bool:
        return cell in self.pool_of and cell in self.pool_of[cell].header


class Loop:
    """It is *plain* if it alone takes from its iterator, from the first item and one a round.

    One that is not, or that never comes round, has no blocks.
    """

    def __init__(self, flow: FlowGraph, iteration: Var) -> None:
        self.flow, self.iteration = flow, iteration
        self.about: Iteration = iteration.about
        place: Any = iteration.args[0]
        counter: Any = place.args[0] if isinstance(place, Var) else place
        self.counter = counter
        self.head = flow.block_of.get(counter, flow.block_of[iteration])
        self.test = flow.before[flow.block_of[iteration]][0]  # its second target is the loop's end
        uses = flow.users.get(self.about.following, [])
        self.is_plain = all(user is self.counter for _, user in uses) and self._starts_afresh()
        ends = [block for block, _ in uses] if self.is_plain else []

        def back(block: Block) -> list[Block]:
            return [] if block is self.head else flow.before[block]

        found = {*reached(ends, back)}
        self.is_plain &= found.isdisjoint(self.test.targets[1:])
        self.blocks = sorted(found, key=flow.places.__getitem__)
        self.within = found
        # These come before an item is fetched, and so before the loop's end too.
        self.early = {*reached([self.test] if found else [], back)}
        self.run = reached(self.blocks, self._callees)  # all the blocks that a round may run
        # If so, a value of its function may be that of this call or of an inner one.
        self.is_recursive = any(self.head in self._callees(block) for block in self.run)
        self.ops = [var for block in self.run for var in block.ops]
        self.values = {v for block in self.run for v in (*block.params, *block.ops)}
        self._fresh = self._find_fresh()
        self.accesses: dict[Cell, list[Var]] = {}  # to what outlasts a round
        for var in self.ops:
            if var.cell and not self.is_fresh(var):
                self.accesses.setdefault(var.cell, []).append(var)
        self.written = dict.fromkeys(
            cell for cell, found in self.accesses.items() if any(v.op in STORES for v in found)
        )
        self._forms: dict[Int, Int] = {}
        self._by_recipe: dict[Hashable, Var] = {}
        self._atoms: dict[Int, frozenset[Var]] = {}
        for block in self.run:
            self.learn(block)

    def _starts_afresh(self) -> bool:
        """Whether nothing has been taken from the iterator before."""
        if self.counter in self.head.params and self.counter in self.flow.sources(self.counter):
            return False  # a round may take nothing from it
        starts = [self.counter]
        for value in starts:
            if isinstance(value, Var) and value.op is Op.PARAM:
                sources = self.flow.sources(value)
                if value is self.counter:
                    sources = [v for v in sources if v != self.about.following]
                starts += [v for v in sources if v not in starts]
            elif not isinstance(value, Var) or (value.op, value.args) != (Op.FIT, [0, 0, 0]):
                return False
        return True

    def _callees(self, block: Block) -> list[Block]:
        calls = (v for v in block.ops if v.op is Op.CALL and action_of(v) is not Action.TABLE)
        return [inner for call in calls for inner in self.flow.functions[call.about]]

    def may_stop(self) -> bool:
        """Whether a round may raise, or meet a line that is left to Python."""
        if any(var.op in (Op.CHECK, Op.INDEX) and not var.role for var in self.ops):
            return True
        ways = (way for block in self.run for way in block.targets)
        return any(way in self.flow.doomed and way is not self.test.targets[1] for way in ways)

    # What is made anew in each round

    def _find_fresh(self) -> set[Var]:
        """The addresses made in this round: all that might be, less those with an older source."""
        kinds = Op.ALLOCATE, Op.COPY, Op.PARAM, Op.SELECT, Op.LOAD
        fresh = {var for var in self.values if var.op in kinds} - {*self.head.params}
        stored: dict[Cell | None, list[Int | None]] = {}
        for var in self.ops:
            if var.op in STORES:
                stored.setdefault(var.cell, []).append(self._seen_by(var, var.args[1]))

        def needs(var: Var) -> list[Any]:
            if var.op is Op.LOAD and var.cell in self.flow.scratch:
                return stored.get(var.cell, [None])
            if var.op is Op.LOAD:
                address = self._seen_by(var, address_in(var))
                if self.flow.is_header(var.cell):
                    return [address]
                return [address, *stored.get(var.cell, [])]
            if var.op in (Op.ALLOCATE, Op.COPY):
                return []
            sources = var.args[1:] if var.op is Op.SELECT else self.flow.sources(var)
            return [self._seen_by(var, source) for source in sources]

        needed = {var: [v for v in needs(var) if not isinstance(v, int)] for var in fresh}
        while stale := {var for var in fresh if not fresh.issuperset(needed[var])}:
            fresh -= stale
        return fresh

    def _seen_by(self, user: Var, value: Int | None) -> Int | None:
        """None for what the loop has from before it began, though an inner call makes it anew."""
        block_of = self.flow.block_of
        is_older = isinstance(value, Var) and block_of[value] not in self.within
        return None if is_older and block_of[user] in self.within else value

    def is_fresh(self, access: Var) -> bool:
        is_new = self._seen_by(access, address_in(access)) in self._fresh
        return is_new or access.cell in self.flow.scratch

    # Value numbering, and what values depend on

    def learn(self, block: Block) -> None:
        for var in (*block.params, *block.ops):
            self.values.add(var)
            self._forms[var] = self._form_of(var)

    def _form_of(self, var: Var) -> Int:
        """The first value that is sure to equal this one, within a round."""
        parts = [*map(self.form, self.flow.sources(var))]
        if var.op is Op.PARAM:
            return parts[0] if len({*parts}) == 1 else var
        if var.op in _UNIQUE or (var.op is Op.FIT and var.args == [0, 0, 0]):
            return var
        if var.cell and (var.cell in self.written or self.is_fresh(var) or self.is_member(var)):
            return var
        about = var.about if isinstance(var.about, str) else id(var.about)
        first = self._by_recipe.setdefault((var.op, var.cell, about, *parts), var)
        self._atoms[first] = frozenset[Var]().union(*map(self.atoms, parts))
        return first

    def form(self, value: Int) -> Int:
        return self._forms.get(value, value)

    def atoms(self, value: Int) -> frozenset[Var]:
        """All that it depends on and that may differ from round to round."""
        value = self.form(value)
        if not isinstance(value, Var) or value not in self.values:
            return frozenset()
        return self._atoms.get(value, frozenset({value}))

    def is_member(self, var: Var) -> bool:
        """Whether it loads a leaf of the round's item."""
        cells = self.about.pool.find().fields[ITEMS].cells
        is_item = var.op is Op.LOAD and var.role == self.iteration.role and var.cell in cells
        return is_item and not self.is_recursive

    def determines_member(self, values: Iterable[Int]) -> bool:
        """Whether these include each leaf of the round's item."""
        given = {v.cell for v in map(self.form, values) if isinstance(v, Var) and self.is_member(v)}
        return given == {*self.about.pool.find().fields[ITEMS].cells}

    def follows_from_member(self, values: Iterable[Int]) -> bool:
        return all(self.is_member(atom) for value in values for atom in self.atoms(value))


def fold_extremes(entry: Block) -> None:
    """Makes `max(best, x)` of `if x > best: best = x`, so that it is seen to be a reduction."""
    for block in graph.in_order(entry):
        test: Any = block.args[0] if block.end is End.BRANCH else None
        while isinstance(test, Var) and test.op is Op.NE and test.args[1] == 0:
            test = test.args[0]
        if not isinstance(test, Var) or test.op not in (Op.LT, Op.LE, Op.GT, Op.GE):
            continue
        yes, no = (_last_of_arm(block, arm) for arm in block.targets)
        if not yes or not no or yes.targets != no.targets:
            continue
        pairs = enumerate(zip(yes.args, no.args, strict=True))
        places = [at for at, (one, other) in pairs if one != other]
        if len(places) != 1:  # the arms must differ in just one value
            continue
        for op, pair in ((Op.MAX, test.args), (Op.MIN, test.args[::-1])):
            larger, smaller = pair if test.op in (Op.GT, Op.GE) else pair[::-1]
            if not _is_again(block, yes.args[places[0]], larger):
                continue
            if no.args[places[0]] == smaller:
                block.ops.append(Var(op, [larger, smaller], test.where))
                args = [block.ops[-1] if at in places else a for at, a in enumerate(no.args)]
                if not any(arg in arm.ops for arm in block.targets for arg in args):
                    block.close(End.JUMP, args, no.targets[0], site=no.site)
                break


def _last_of_arm(block: Block, arm: Block) -> Block | None:
    """The arm of a branch, if it only works out again what the block has, and then jumps."""
    is_idle = all(any(_is_again(block, var, other) for other in block.ops) for var in arm.ops)
    return arm if arm.end is End.JUMP and is_idle else None


def _is_again(block: Block, value: Int, earlier: Int) -> bool:
    """Whether a value repeats one that the block has already worked out."""
    if not isinstance(value, Var) or not isinstance(earlier, Var) or value is earlier:
        return value == earlier
    if value.op in _UNIQUE or value.op is Op.PARAM or earlier not in block.ops:
        return False
    if value.cell and any(var.op in STATEMENTS - {Op.CHECK, Op.NOTE} for var in block.ops):
        return False
    is_alike = (value.op, value.cell, value.about) == (earlier.op, earlier.cell, earlier.about)
    pairs = zip(value.args, earlier.args, strict=True)
    return is_alike and all(_is_again(block, *p) for p in pairs)
