"""Decides which loops and lists may be left in our own order, and checks the rest as they run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.compiler import graph
from outplay.compiler.contents import SETS, TABLE, is_a
from outplay.compiler.front import escape_analysis
from outplay.compiler.front.facts import Context
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.order import commutativity, notes
from outplay.compiler.front.order.exits import Exits, uses_member
from outplay.compiler.front.order.loops import FlowGraph, Loop, action_of, address_in, fold_extremes
from outplay.compiler.front.order.notes import Action, Change, Iteration, Need, Sorted, Tie, is_note
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.templates import leaves_as, pools_in, widen
from outplay.compiler.ir import NO_TABLES, STORES, Block, Cell, Fault, Functions, Int, Op, Site, Var
from outplay.searches.rule_calls import RULE_CALLS

REASON = "the order of a set may decide something here, and Python's is not known; use sorted()"
_MOVES = "a set's order may decide that of the moves, and so max-n's ties; use sorted()"
COLUMNS = "_keys", "_hashes", "_values"
_HARMLESS = {*notes.BY_KEY, Action.APPEND, Action.BLIND}  # on an unordered list


def _is(value: Int, op: Op) -> bool:
    return isinstance(value, Var) and value.op is op


class Verdict(NamedTuple):
    loop: Loop
    proof: commutativity.Proof | None = None  # None if its order may matter
    exits: Exits | None = None  # if they have to be compared as it runs


class OrderAnalysis:
    """What is unordered, and what has to be checked."""

    def __init__(self, context: Context, functions: Functions, assumed: set[Pool]) -> None:
        """Some lists may be `assumed` to be unordered from the start."""
        self.context, self.assumed = context, assumed
        self.flow = FlowGraph(context, functions)
        self.state = {*escape_analysis.reached_from([context.root])}
        self.columns = {  # the lists inside dicts and sets, each with its container
            column: pool
            for pool in escape_analysis.live_pools(context)
            if is_a(pool.kind, (dict, *SETS))
            for name in COLUMNS
            for column in pools_in(getattr(pool.fields.get(name), "template", None))
        }
        # A list in a position or a move must be in order. A dict need not, if nothing shows it.
        self.held = self.state | {*escape_analysis.reached_from(pools_in(context.moves.template))}
        self.held |= {pool for pool in escape_analysis.live_pools(context) if pool.is_bounded}
        self.ordered = self.held - self.columns.keys()
        # Where positions are compared, the order of a dict in one counts too.
        self.steady = self.state & self.columns.keys() if context.game.REPEATS else set[Pool]()
        self._loops: dict[Var, Verdict] = {}
        self._spread()
        self.suspects = self.unordered  # the loops over these have to be noted
        # A dict of the position whose order is read must be kept in order, like those.
        doubted = [self._pool(var) for var in self.doubts if not is_note(var, Need)]
        if shown := {self.columns[p] for p in doubted if p in self.state and p in self.columns}:
            self.steady |= {column for column, pool in self.columns.items() if pool in shown}
            self._spread()

    def _pool(self, var: Var) -> Pool | None:
        if var.op is not Op.NOTE:
            return self.flow.pool_of.get(var.cell)
        return None if getattr(var.about, "is_set", False) else var.about.pool.find()

    def _is_unordered(self, var: Var) -> bool:
        return self._pool(var) in self.unordered

    def _judged(self, iteration: Var) -> Verdict:
        loop = Loop(self.flow, iteration)
        if not loop.is_plain:
            return Verdict(loop)
        if not loop.blocks:
            return Verdict(loop, None if uses_member(loop) else commutativity.Proof())
        proof = commutativity.prove(loop, not self.context.spec.is_maxn)
        exits = Exits(loop)
        if not proof or not exits.are_separate() or not self.ordered.isdisjoint(proof.filled):
            return Verdict(loop)
        return Verdict(loop, proof, None if exits.are_alike() else exits)

    def _spread(self) -> None:
        """Follows disorder from sets to the lists that they fill or copy, to a fixed point."""
        self.unordered = {*self.assumed}
        noted = [var for var in self.flow.ops if is_note(var, Iteration)]
        count = -1
        while count != len(self.unordered):
            count = len(self.unordered)
            self.proven: list[tuple[Loop, commutativity.Proof, Exits | None]] = []
            self.doubts: list[Var] = []  # what may go ahead only if the order is no matter
            self.mixings: list[Var] = []  # stores that leave a list unordered
            self.copies: list[Var] = []  # loads that copy one
            iterations = [var for var in noted if var.about.is_set or self._is_unordered(var)]
            for iteration in iterations:
                if action_of(iteration) is Action.NEXT:
                    self._follow_loop(iteration)
            roles = {iteration.role for iteration in iterations}
            for var in self.flow.ops:
                if is_note(var, Need) or (is_note(var, Tie) and self._is_unordered(var)):
                    self.doubts.append(var)
                elif var.cell and self._is_unordered(var) and var.role not in roles:
                    self._follow_access(var)

    def _follow_loop(self, iteration: Var) -> None:
        if iteration not in self._loops:
            self._loops[iteration] = self._judged(iteration)
        loop, proof, exits = self._loops[iteration]
        if proof is None:
            self.doubts.append(iteration)
            return
        self.proven.append((loop, proof, exits))
        for pool, stores in proof.filled.items():
            if pool not in self.steady and not is_a(self.columns.get(pool, pool).kind, SETS):
                self.unordered.add(pool)
                self.mixings += stores

    def _follow_access(self, var: Var) -> None:
        is_header = self.flow.is_header(var.cell)
        is_placed = var.about == "length" if is_header else var.op is not Op.FILL
        if not is_placed or action_of(var) in _HARMLESS:
            return
        if action_of(var) is Action.COPY and self._reads_all(var):
            fills = [v for v in self.flow.ops if v.role == var.role and v.op is Op.FILL]
            made = {self.flow.pool_of[fill.cell] for fill in fills}
            if made.isdisjoint(self.ordered | self.steady):
                self.unordered |= made
                self.mixings += fills
                self.copies.append(var)
                return
        self.doubts.append(var)

    def _reads_all(self, load: Var) -> bool:
        """Whether a copy's place counts up to the list's length, and so leaves out no item."""
        place: Any = load.args[0]
        while _is(place, Op.INDEX):
            place = place.args[0]
        if not _is(place, Op.BELOW) or not _is(place.args[0], Op.PARAM):
            return False
        limit, items = place.args[1], address_in(load)
        while _is(limit, Op.MAX) and limit.args[0] == 0:
            limit = limit.args[1]
        is_length = _is(limit, Op.LOAD) and limit.cell is self.flow.pool_of[load.cell].header[0]
        return is_length and isinstance(items, Var) and items.args[1:] == limit.args[1:]

    def loops_over_sets(self) -> list[Loop]:
        return [loop for loop, _, _ in self._loops.values() if loop.about.is_set]

    def doubts_a_dict(self) -> bool:
        return any(is_note(var, Iteration) and var.about.is_dict for var in self.doubts)

    def may_refill_a_loop(self) -> bool:
        """Whether a dense container may lose a key and gain it again in one round of a loop over
        it. Its words would not show that, and Python might then meet the key twice."""
        for loop in (loop for loop in self.loops_over_sets() if loop.about.dense):
            ops = loop.ops if loop.is_plain else self.flow.ops
            changes = (var.about for var in ops if is_note(var, Change))
            own = (one for one in changes if one.dense == loop.about.dense or not loop.is_plain)
            if len({change.is_gain for change in own}) > 1:
                return True
        return False

    def lists_moves_at(self, iteration: Var) -> bool:
        """Whether a loop sets the order of max-n's moves."""
        lists = any(action_of(var) is Action.LISTING for var in self._loops[iteration][0].ops)
        return lists and self.context.spec.is_maxn

    def teach(self) -> bool:
        """Tells the translator what it has to note or leave out. Gives whether any of it is new."""
        context, order = self.context, self.context.order
        pools = escape_analysis.live_pools(context)
        # A copy of a set has a table of its own making, unless it is a frozenset of a position.
        copied = {*escape_analysis.reached_from(pool for pool in pools if pool.is_copied)}
        copied |= {pool for pool in self.state if pool.kind is not frozenset}
        copied = {pool for pool in copied if is_a(pool.kind, SETS)} if order.is_exact else set()
        news = False
        for found, known in ((self.suspects, order.lists), (copied, order.copied)):
            for pool in found:
                if not notes.is_among(pool, known):
                    known.append(pool)
                    pool.change()
                    news = True
        return news

    def wants_tables(self) -> bool:
        """Whether CPython's tables might settle a doubt."""
        if self.context.order.is_exact:
            return False
        if self.context.game.REPEATS and any(pool.kind is frozenset for pool in self.state):
            return False  # they would keep apart positions that count as a repetition
        holders = (self.columns.get(loop.about.pool.find()) for loop in self.loops_over_sets())
        return any(is_note(var, Need) for var in self.doubts) or any(
            not pool or pool.kind is frozenset or pool not in self.state or not pool.is_open
            for pool in holders
        )


def analyse(context: Context, functions: Functions, assumed: set[Pool]) -> OrderAnalysis:
    for name, blocks in functions.items():
        if any(is_note(var, Iteration) for block in blocks for var in block.ops):
            fold_extremes(blocks[0])
            functions[name] = graph.simplified(blocks[0])
    return OrderAnalysis(context, functions, assumed)


def strip_notes(entry: Block) -> None:
    for block in graph.in_order(entry):
        block.ops = [var for var in block.ops if var.op is not Op.NOTE]


class Guards:
    """Writes the checks that the analysis asks for into the code."""

    def __init__(self, m: Machine, analysis: OrderAnalysis) -> None:
        self.m, self.analysis = m, analysis
        self.flow = analysis.flow
        self.is_exact = m.context.order.is_exact
        self.wants_tables = analysis.wants_tables()
        self.at: Var  # what is emitted goes before this
        self.guessed = self._cell()  # whether this call has gone through a set in our own order
        self.watched: dict[Loop | Pool, Cell] = {}
        # For each pool, a cell holds the list that was sorted last, until any is mixed again.
        sorts = [v for v in self.flow.ops if is_note(v, Sorted)]
        self.sorts = [v for v in sorts if v.about.pool.find() in analysis.unordered]
        self.last_sorted = {var.about.pool.find(): self._cell() for var in self.sorts}

    def _cell(self) -> Cell:
        scratch = self.m.context.scratch
        scratch.append(Field(f"order.{len(scratch)}"))
        widen(self.m, scratch[-1], Number(0))
        return scratch[-1].cells[0]

    def _emit(self, op: Op, *args: Int, cell: Cell | None = None) -> Var:
        ops = self.flow.block_of[self.at].ops
        ops.insert(ops.index(self.at), var := Var(op, [*args], self.at.where, cell))
        return var

    def _load(self, cell: Cell) -> Var:
        return self._emit(Op.LOAD, 0, cell=cell)

    def _site(self, var: Var, reason: str = REASON) -> Site:
        if self.wants_tables:
            return Site(Fault.NO_ROOM, var.where, NO_TABLES)
        return Site(Fault.NEEDS_PYTHON, var.where, reason)

    def _check(self, conditions: list[Int], reason: str = REASON) -> None:
        """Goes on if any of them holds."""
        holds: Int = 0
        for condition in conditions:
            holds = self._emit(Op.OR, holds, condition)
        self._emit(Op.CHECK, holds).site = self._site(self.at, reason)

    def _is_true_order(self, pool: Pool | None) -> Int:
        """Whether an unordered list is in Python's order after all."""
        if not self.is_exact or pool in self.analysis.held:
            return 0
        return self._emit(Op.EQ, self._load(self.guessed), 0)

    def _excuses(self, var: Var) -> Iterator[Int]:
        """Each is a reason why the order that this reads is Python's."""
        if is_note(var, Need):
            yield var.args[0]
            return
        if is_note(var, Iteration) and var.about.is_set:
            yield from (self._emit(Op.LE, var.args[1], 1), var.args[2])
            return
        pool = var.about.pool.find() if var.op is Op.NOTE else self.flow.pool_of[var.cell]
        yield self._is_true_order(pool)
        if is_note(var, Tie):
            yield self._emit(Op.EQ, var.args[0], 0)
            return
        address = var.args[2] if var.op is Op.NOTE else self.flow.holder_of(var)
        if address is not None:
            yield self._emit(Op.LE, self._emit(Op.LOAD, 0, address, cell=pool.header[0]), 1)
            if cell := self.last_sorted.get(pool):
                yield self._emit(Op.EQ, self._load(cell), address)

    def _note_guess(self, var: Var) -> None:
        """Sets `guessed`, unless the order that this reads is Python's."""
        self.at = var
        before = self._load(self.guessed)
        guessed: Int = 1
        for excuse in self._excuses(var):
            guessed = self._emit(Op.SELECT, excuse, before, guessed)
        self._emit(Op.STORE, 0, guessed, cell=self.guessed)

    def write(self) -> None:
        analysis = self.analysis
        for var in analysis.doubts:
            self.at = var
            is_maxn = is_note(var, Iteration) and analysis.lists_moves_at(var)
            self._check([*self._excuses(var)], _MOVES if is_maxn else REASON)
        for var in self.sorts:
            self.at = var
            self._emit(Op.STORE, 0, var.args[0], cell=self.last_sorted[var.about.pool.find()])
        for var in analysis.mixings:
            self.at = var
            if last := self.last_sorted.get(self.flow.pool_of[var.cell]):
                self._emit(Op.STORE, 0, -1, cell=last)
        for loop, proof, _ in analysis.proven:
            self._write_conditions(loop, proof)
        for loop in analysis.loops_over_sets():
            self._keep_unchanged(loop)
        if self.is_exact:
            self._track_guesses()
        for loop, _, exits in analysis.proven:
            if exits:
                self._compare(loop.iteration)

    def _write_conditions(self, loop: Loop, proof: commutativity.Proof) -> None:
        for access, value, limit in proof.bounds:
            self.at = access
            self._check([self._emit(Op.GE, value, 0), self._is_true_order(None)])
            if limit:
                self._check([self._emit(Op.LT, value, limit), self._is_true_order(None)])
        for pool, stores in proof.filled.items():
            if pool in self.analysis.steady:
                self._allow_one_growth(loop, stores)

    def _allow_one_growth(self, loop: Loop, stores: list[Var]) -> None:
        """A dict that gains only one key from a loop has it last, whichever round puts it there."""
        grown = self._cell()
        self.at = loop.iteration
        is_first = self._emit(Op.EQ, loop.counter, 0)
        before = self._emit(Op.SELECT, is_first, 0, self._load(grown))
        self._emit(Op.STORE, 0, before, cell=grown)
        for store in stores:
            self.at = store
            excuses = [self._is_true_order(None)]
            if not loop.is_recursive:
                excuses.append(self._emit(Op.EQ, self._load(grown), 0))
            if self.flow.block_of[store] in loop.within - loop.early:
                excuses.append(self._emit(Op.LE, loop.iteration.args[1], 1))
            self._check(excuses)
            self._emit(Op.STORE, 0, 1, cell=grown)

    def _keep_unchanged(self, loop: Loop) -> None:
        """Python raises if a set changes size in a loop over it. If it loses a member and gains
        one, what the loop then meets depends on its table."""
        pool = loop.about.own.find()  # type: ignore[union-attr]
        losses = [
            var
            for var in (loop.ops if loop.is_plain else self.flow.ops)
            if var.op is Op.STORE and self.flow.pool_of.get(var.cell) is pool
            if not commutativity.lengthens(var) and self.flow.holder_of(var) is not None
        ]
        if not losses:
            return
        key = loop if loop.is_plain else pool  # one iterator may be asked in several places
        if key not in self.watched:
            self.watched[key] = cell = self._cell()  # the set's address, until it loses a member
            for loss in losses:
                self.at = loss
                address = self._load(cell)
                is_own = self._emit(Op.EQ, address, self.flow.holder_of(loss) or 0)
                self._emit(Op.STORE, 0, self._emit(Op.SELECT, is_own, -1, address), cell=cell)
        self.at = loop.iteration
        self._emit(Op.STORE, 0, loop.iteration.args[3], cell=self.watched[key])
        self.at = loop.test.ops[-1]
        is_intact = self._emit(Op.GE, self._load(self.watched[key]), 0)
        holds = self._emit(Op.OR, is_intact, self._emit(Op.EQ, loop.counter, 0))
        self._emit(Op.CHECK, holds).site = Site(Fault.NEEDS_PYTHON, self.at.where, REASON)

    def _track_guesses(self) -> None:
        """Once a loop has taken our own order, no set that it fills has a table that is known."""
        for name, blocks in self.flow.functions.items():
            if name in RULE_CALLS:
                blocks[0].ops.insert(0, Var(Op.STORE, [0, 0], self.m.where, self.guessed))
        stores = dict[Var, None]()
        for loop, _, _ in self.analysis.proven:
            self._note_guess(loop.iteration)
            stores |= {v: None for c in loop.written for v in loop.accesses[c] if v.op in STORES}
        for var in self.analysis.copies:
            self._note_guess(var)
        for var in stores:
            pool = self.flow.pool_of.get(var.cell)
            field = pool.fields.get(TABLE) if pool else None
            if field and field.template and var.cell in field.cells:
                unknown = leaves_as(self.m, NONE, field.template)[field.cells.index(var.cell)]
                self.at = var
                var.args[1] = self._emit(Op.SELECT, self._load(self.guessed), unknown, var.args[1])

    def _compare(self, iteration: Var) -> None:
        """The code has changed since it was analysed, perhaps by way of an inner loop."""
        functions = self.flow.functions
        for name, blocks in functions.items():
            functions[name] = graph.in_order(blocks[0])
        loop = Loop(FlowGraph(self.m.context, functions), iteration)
        stops: list[Var | Block] = [*loop.ops, *(way for b in loop.run for way in b.targets)]
        for stop in stops:
            if stop.site and stop.site.fault is Fault.RAISES:  # Python may have left before
                stop.site = stop.site._replace(reason=REASON)
        Exits(loop).compare(self._site(iteration), self.guessed if self.is_exact else None)
