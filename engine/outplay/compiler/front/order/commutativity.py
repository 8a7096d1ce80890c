"""Shows that the rounds of a loop have the same effect in any order.

Whatever one round leaves for the next must be a reduction, or be the same whichever round wrote it,
or belong to one member alone.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from outplay.compiler.front.order.loops import Loop, action_of, address_in, reached
from outplay.compiler.front.order.notes import BY_KEY, Action, Key, Role, is_note
from outplay.compiler.front.pools import Pool
from outplay.compiler.ir import STORES, Block, Cell, End, Int, Op, Var
from outplay.game.scores import MAX_MOVES

_REDUCTIONS = {Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.MIN, Op.MAX}


@dataclass
class Proof:
    filled: dict[Pool, list[Var]] = field(default_factory=dict)  # with the stores that lengthen it
    # It holds if, before each access, a value is at least 0 and below any limit.
    bounds: list[tuple[Var, Int, int | None]] = field(default_factory=list)


@dataclass
class _Chain:
    """All that is made from an accumulator's value in one round."""

    values: set[Int]
    steps: set[Op]
    resets: set[tuple[Int, Block | None]]  # values that take its place, and where they come from
    ends: list[Var]  # the stores and the loop's parameters that are given it


def prove(loop: Loop, lists_freely: bool) -> Proof | None:
    """`lists_freely` is whether the order of the moves makes no difference."""
    proof = Proof()
    carried = (param for param in loop.head.params if param is not loop.counter)
    if not all(_is_reduction(loop, param, lists_freely) for param in carried):
        return None
    changes = any(action_of(loop.accesses[cell][0]) is not Action.LISTING for cell in loop.written)
    if changes and any(var.op is Op.COPY for var in loop.ops):  # which reads all that it reaches
        return None
    for cell in loop.written:
        if not _commutes(loop, cell, proof, lists_freely):
            return None
    return proof


def _chain(loop: Loop, start: Var) -> _Chain | None:
    """Follows an accumulator through one round. None unless all its steps are one reduction."""
    flow = loop.flow
    chain, found = _Chain({start}, set(), set(), []), [start]
    for value in found:
        for block, user in flow.users.get(value, []):
            if block not in loop.within and flow.block_of[start] in loop.within:
                continue
            if user is None or (user.op in STORES and user.args.count(value) != 1):
                return None
            if user.op in STORES or user in loop.head.params:
                chain.ends.append(user)
            elif user not in chain.values and user in loop.values:
                chain.values.add(user)
                found.append(user)
    for var in found[1:]:
        sources = flow.sources(var)
        own = [source in chain.values for source in sources]
        if var.op is Op.PARAM:
            ways = zip(sources, flow.before[flow.block_of[var]], strict=True)
            chain.resets |= {way for way in ways if way[0] not in chain.values}
        elif var.op is Op.SELECT and not own[0]:
            chain.resets |= {(v, None) for v in sources[1:] if v not in chain.values}
        elif var.op in _REDUCTIONS and own.count(True) == 1 and (own[0] or var.op is not Op.SUB):
            chain.steps.add(Op.ADD if var.op is Op.SUB else var.op)
        else:
            return None
    is_stored = all(end.op is Op.PARAM or end.args[1] in chain.values for end in chain.ends)
    return chain if is_stored and len(chain.steps) <= 1 else None


def _is_one_constant(loop: Loop, values: list[Int]) -> bool:
    return len({*map(loop.form, values)}) <= 1 and not any(map(loop.atoms, values))


def _is_reduction(loop: Loop, param: Var, lists_freely: bool) -> bool:
    flow = loop.flow
    if _counts_moves(loop, param):  # which the rules cannot see
        return lists_freely
    chain = _chain(loop, param)
    if chain is None:
        return False
    ways = zip(flow.sources(param), flow.before[loop.head], strict=True)
    resets = [v for v, block in ways if block in loop.within and v not in chain.values]
    resets += [value for value, _ in chain.resets]
    is_own = all(end is param for end in chain.ends)
    return is_own and not (resets and chain.steps) and _is_one_constant(loop, resets)


def _counts_moves(loop: Loop, param: Var) -> bool:
    """The count may pass through inner loops before the list of moves uses it."""
    found = [param]
    for value in found:
        for _, user in loop.flow.users.get(value, []):
            if user and action_of(user) is Action.LISTING and user.op is Op.EQ:
                return user.args[1] == MAX_MOVES
            if user and user.op is Op.PARAM and user not in found:
                found.append(user)
    return False


def _commutes(loop: Loop, cell: Cell, proof: Proof, lists_freely: bool) -> bool:
    """Whether a cell that the loop writes ends up the same in any order."""
    accesses = loop.accesses[cell]
    if loop.about.is_set:  # `guards` sees that the set itself does not change
        accesses = [var for var in accesses if var.role != loop.iteration.role]
    kinds = {*map(action_of, accesses)}
    stores = [var for var in accesses if var.op in STORES]
    if kinds == {Action.LISTING}:
        return lists_freely
    if kinds == {Action.APPEND} or kinds <= BY_KEY:
        growths = [var for var in stores if lengthens(var) and action_of(var) is not Action.ADD]
        if growths:
            proof.filled[loop.flow.pool_of[cell]] = growths
        is_uniform = kinds in ({Action.APPEND}, {Action.ADD}, {Action.DROP})
        return is_uniform or _keys_commute(loop, accesses)
    if loop.flow.is_header(cell) or kinds & {*BY_KEY, Action.APPEND}:
        return False
    if len(stores) == len(accesses) and _is_one_constant(loop, [v.args[1] for v in stores]):
        return True
    return _accumulates(loop, accesses) or _is_members_own(loop, accesses, proof)


def lengthens(store: Var) -> bool:
    length: Any = store.args[1]
    return store.about == "length" and length.args[0].op is Op.ADD


# Dicts and sets


def _keys_commute(loop: Loop, accesses: list[Var]) -> bool:
    """Each member has a key of its own, or the rounds put one constant, or they keep a tally."""
    roles = {var.role for var in accesses}
    keys = {(*map(loop.form, v.args),) for v in loop.ops if is_note(v, Key) and v.role in roles}
    key = next(iter(keys), ())
    if len(keys) == 1 and loop.determines_member(key) and loop.follows_from_member(key):
        return True
    kinds = [role.action for role in roles]
    if not {*kinds} <= {Action.READ, Action.PUT}:
        return False
    if not any(map(_replaces, accesses)):
        return _follow_values(loop, roles)
    if Action.READ not in kinds:
        return _is_one_constant(loop, [var.args[1] for var in accesses if var.op in STORES])
    return len(keys) == 1 and bool(key) and len(kinds) == 2 and _tallies(loop, accesses)


def _replaces(access: Var) -> bool:
    return access.op is Op.STORE and access.about != "length"


def _follow_values(loop: Loop, roles: set[Role]) -> bool:
    """The keys, hashes and lengths commute if the values do, and each read is judged with those.
    One that loads no value, as in `seen.get(key) is None`, may still tell what has been put."""
    values = (found for found in loop.accesses.values() if any(map(_replaces, found)))
    judged = {var.role for found in values for var in found if var.op is Op.LOAD}
    return all(role.action is Action.PUT or role in judged for role in roles)


def _tallies(loop: Loop, accesses: list[Var]) -> bool:
    """As in `counts[key] = counts.get(key, 0) + 1`."""
    loads = [var for var in accesses if var.op is Op.LOAD]
    holders = {loop.flow.holder_of(var) for var in accesses}
    if loop.is_recursive or len({loop.form(one) for one in holders if one is not None}) != 1:
        return False
    chain = _chain(loop, loads[0]) if len(loads) == 1 and None not in holders else None
    puts = {var for var in accesses if var.op in STORES and action_of(var) is Action.PUT}
    if chain is None or {*chain.ends} != puts:
        return False
    defaults = [value for value, _ in chain.resets]
    defaults += [v.args[1] for v in accesses if v.op in STORES and action_of(v) is Action.READ]
    is_default = all(_is_decided_by(loop, block, loads[0].role) for _, block in chain.resets)
    return is_default and _is_one_constant(loop, defaults)


def _is_decided_by(loop: Loop, block: Block | None, role: Hashable) -> bool:
    """Whether the last branch before a block belongs to this call."""
    while block and block.end is not End.BRANCH and len(loop.flow.before[block]) == 1:
        block = loop.flow.before[block][0]
    test = block.args[0] if block and block.end is End.BRANCH else None
    return isinstance(test, Var) and test.role == role


# Other memory


def _location(loop: Loop, access: Var) -> tuple[Int, ...]:
    address = address_in(access)
    return loop.form(access.args[0]), 0 if address is None else loop.form(address)


def _accumulates(loop: Loop, accesses: list[Var]) -> bool:
    """As in `self.scores[owner] += worth`."""
    steps, ends = set[Op](), []
    stores = {var for var in accesses if var.op in STORES}
    for load in (var for var in accesses if var not in stores):
        chain = _chain(loop, load) if load.op is Op.LOAD else None
        if chain is None or chain.resets or not stores.issuperset(chain.ends):
            return False
        for store in chain.ends:
            if _location(loop, store) != _location(loop, load):
                return False
            if _is_stored_between(loop, load, store, stores):
                return False
        steps |= chain.steps
        ends += chain.ends
    return len(steps) <= 1 and stores == {*ends}


def _is_stored_between(loop: Loop, load: Var, store: Var, stores: set[Var]) -> bool:
    flow = loop.flow
    first, last = flow.block_of[load], flow.block_of[store]
    if first is last:
        between = first.ops[first.ops.index(load) : first.ops.index(store)]
    else:
        middle = reached(flow.before[last], lambda b: [] if b is first else flow.before[b])
        between = [*first.ops[first.ops.index(load) :], *last.ops[: last.ops.index(store)]]
        between += [var for block in middle if block is not first for var in block.ops]
    is_called = loop.is_recursive or any(flow.block_of[var] not in loop.within for var in stores)
    return any(var in stores or (var.op is Op.CALL and is_called) for var in between)


def _is_members_own(loop: Loop, accesses: list[Var], proof: Proof) -> bool:
    """As in `board[r][c] = -board[r][c]`, where no two members come to one place."""
    places = {_location(loop, var) for var in accesses}
    if len(places) > 1 or not loop.follows_from_member(*places):
        return False
    bounds: list[tuple[Var, Int, int | None]] = []
    for access in accesses:
        needs: list[tuple[Int, int | None]] = []
        parts = access.args[0], address_in(access) or 0
        leaves = [leaf for part in parts for leaf in _recoverable(loop, part, needs)]
        if access.op is Op.SCAN or not loop.determines_member(leaves):
            return False
        bounds += [(access, *need) for need in needs]
    proof.bounds += bounds
    return True


def _recoverable(loop: Loop, value: Int, needs: list[tuple[Int, int | None]]) -> list[Int]:
    """The values that could be worked out from this one, provided that the needs are met."""
    if not isinstance(value, Var) or not loop.atoms(value):
        return []
    if value.op is Op.INDEX:  # -1 is also the last place
        needs.append((value.args[0], None))
    if value.op in (Op.INDEX, Op.BELOW) or loop.flow.holds_distinct_rows(value.cell):
        return _recoverable(loop, value.args[0], needs)
    if value.op in (Op.ADD, Op.SUB, Op.MUL):
        varying = [arg for arg in value.args if loop.atoms(arg)]
        if len(varying) == 1 and (value.op is not Op.MUL or _factor(value)):
            return _recoverable(loop, varying[0], needs)
    if value.op is Op.ADD:  # `row * width + column`, with its terms in either order
        for row, column in (value.args, value.args[::-1]):
            if (width := _factor(row)) > 1:
                needs.append((column, width))
                return _recoverable(loop, row, needs) + _recoverable(loop, column, needs)
    return [value]


def _factor(value: Int) -> int:
    """The constant in a product, or 0."""
    if not isinstance(value, Var) or value.op is not Op.MUL:
        return 0
    return next((arg for arg in value.args if isinstance(arg, int)), 0)
