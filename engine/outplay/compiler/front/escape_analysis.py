"""What follows from all the facts together: above all, which pools cannot stay closed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from outplay.compiler import contents
from outplay.compiler.contents import is_a
from outplay.compiler.domains import BITS
from outplay.compiler.front import memory
from outplay.compiler.front.constants import references
from outplay.compiler.front.facts import Context, Restart, Unplanned, owner_id
from outplay.compiler.front.kinds.literals import Opaque
from outplay.compiler.front.kinds.objects import Game
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Field, Pool
from outplay.compiler.front.templates import parts_of, pools_in
from outplay.compiler.ir import Refusal
from outplay.game.codecs.objects import Object as ObjectCodec
from outplay.game.states import is_array

Resident = tuple[Pool, int]  # and the id of the object


def live_pools(context: Context) -> list[Pool]:
    return [pool for pool in context.pools if not pool.merged_into]


def children(pool: Pool) -> list[Pool]:
    return [inner for field in pool.fields.values() for inner in pools_in(field.template)]


def reached_from(pools: Iterable[Pool]) -> list[Pool]:
    found = list(dict.fromkeys(pools))
    for pool in found:
        found += [inner for inner in dict.fromkeys(children(pool)) if inner not in found]
    return found


def is_changed(pool: Pool) -> bool:
    return any(one.is_resized or any(one.changeable()) for one in reached_from([pool]))


def is_value(pool: Pool) -> bool:
    return not is_changed(pool) and not any(one.is_compared for one in reached_from([pool]))


def walk(
    context: Context, start: Iterable[tuple[Pool, Any]], follows: Callable[[Field], bool]
) -> dict[Resident, Any]:
    """The residents that can be reached from some, by way of certain fields."""
    waiting, found = list(start), dict[Resident, Any]()
    while waiting:
        pool, resident = waiting.pop()
        if (pool, id(resident)) in found:
            continue
        found[pool, id(resident)] = resident
        for key, field in pool.fields.items():
            if field.template and any(pools_in(field.template)) and follows(field):
                for value in memory.held_by(context, pool, resident, key):
                    waiting += references(field.template, value)
    return found


def shared_residents(context: Context) -> dict[Resident, Any]:
    anchors = (a for a in context.anchors.values() if not context.was_owned(a.value))
    return walk(context, [(anchor.pool.find(), anchor.value) for anchor in anchors], lambda _: True)


def require_plain_copying(m: Machine, kind: Any) -> None:
    """The compiler copies an object's fields, which is wrong if its class would do otherwise."""
    if isinstance(kind, type) and contents.built_in_base(kind) is object and kind is not object:
        names = (
            "__deepcopy__",
            "__copy__",
            "__reduce_ex__",
            "__reduce__",
            "__getstate__",
            "__setstate__",
        )
        if own := next((name for name in names if not m.context.inherits(kind, name)), None):
            is_frozen_slots = not ObjectCodec.suits(kind) and hasattr(kind, "__dataclass_fields__")
            if not (is_frozen_slots and own == "__getstate__"):
                reason = f"a {kind.__name__} is copied by its own {own}"
                raise Refusal(f"{reason}, which is not compiled")


def _signature(context: Context) -> object:
    fields = [field for pool in live_pools(context) for field in pool.fields.values()]
    pools = [(p.is_open, p.has_shared, len(p.residents)) for p in live_pools(context)]
    return pools, [(field.adopted, field.is_used, id(field.template)) for field in fields]


def settle(m: Machine) -> None:
    context, before = m.context, None
    while before != (before := _signature(context)):
        _drop_listings(m)
        _refresh(m)
        _note_shared(context)
        _open_pools(context)
    _check_folded(context)
    _check(m)
    _check_caches(context)


def _drop_listings(m: Machine) -> None:
    """A set's members are listed in Python's order only while it is taken to be constant."""
    for pool in live_pools(m.context):
        if not _is_set(pool) or contents.LISTED not in pool.fields:
            continue
        if not memory.is_constant(m, pool.fields["_keys"]):
            pool.fields.pop(contents.LISTED).change()
            pool.change()


def _is_set(pool: Pool) -> bool:
    return is_a(pool.kind, contents.SETS)


def _refresh(m: Machine) -> None:
    context = m.context
    # Every attribute of what moves about counts towards a repetition, and Python may read any.
    if context.game.REPEATS or context.modes.asks_python:
        for pool in reached_from([context.root]):
            if pool.is_open and pool.is_vector:
                memory.refreshed(m, pool, contents.ITEMS)
            elif pool.is_open:
                for key in [name for one in pool.residents for name in context.fields_of(one)]:
                    memory.refreshed(m, pool, key)
    for pool in live_pools(context):
        for key, field in [*pool.fields.items()]:
            if field.is_used:
                memory.refreshed(m, pool, key)


def _note_shared(context: Context) -> None:
    """An attribute is not a constant after all if the state has to know its objects."""
    held = {*reached_from([context.root, *pools_in(context.moves.template)])}
    shared = shared_residents(context)
    for (pool, _), resident in shared.items():
        name = context.origin_of(resident)
        if name and (not is_value(pool) or (pool in held and not pool.is_open)):
            context.manage(name)
    pools = {pool for pool, _ in shared_residents(context)}
    for pool in live_pools(context):
        if pool.has_shared != (pool in pools):
            pool.has_shared = pool in pools
            pool.change()


def _open_pools(context: Context) -> None:
    pools = [pool for pool in live_pools(context) if pool is not context.root]
    for pool in reached_from(pool for pool in pools if pool.is_copied):
        if not is_value(pool):
            pool.learn("is_open")
    for pool in pools:
        varies = any(field.is_stored or memory.is_moving(field) for field in pool.fields.values())
        if (pool.has_shared or pool.is_loose) and (varies or (pool.has_shared and pool.is_loose)):
            pool.learn("is_open")
        if is_a(pool.kind, (dict, *contents.SETS)):
            names = "_keys", "_hashes", "_values"
            columns = [pool.fields[name] for name in names if name in pool.fields]
            parts = [pool, *(inner for field in columns for inner in pools_in(field.template))]
            if any(part.is_open for part in parts):
                for part in parts:
                    part.learn("is_open")
        if pool.is_open and _is_set(pool) and contents.TABLE in pool.fields:
            for table in pools_in(pool.fields[contents.TABLE].template):
                table.learn("is_open")  # or else that of the first position would be compiled in

    for pool in reached_from(pools_in(context.moves.template)):
        is_card = contents.has_generated_equality(pool.kind) and not is_changed(pool)
        if is_card and pool.is_compared and not pool.has_shared:
            pool.learn("is_open")  # so a move holds a copy, which is as good

    def anchors(field: Field) -> bool:
        is_fixed = field.pool is not None and not field.pool.is_open and not field.is_stored
        names_all = not memory.is_loose(context, field) or all(
            p.is_loose for p in pools_in(field.template)
        )
        return is_fixed and names_all and not memory.is_moving(field)

    singles = [
        p for p in pools if not p.is_open and (len(p.residents) == 1 or p.is_loose) and is_value(p)
    ]
    start = [(context.root, context.game), *((p, one) for p in singles for one in p.residents)]
    start += [(pool, one) for pool in pools for one in pool.residents if id(one) in context.tops]
    placed = walk(context, start, anchors).keys() | shared_residents(context).keys()
    for pool in pools:
        unplaced = [one for one in pool.residents if (pool, id(one)) not in placed]
        if not pool.is_open and not all(map(context.awaits_reading, unplaced)):
            pool.learn("is_open")
            break  # which may be all that keeps others from being placed
        if (
            not pool.is_open
            and not pool.residents
            and not any(a.pool.find() is pool for a in context.anchors.values())
        ):
            pool.learn("is_open")


def _check_folded(context: Context) -> None:
    """What a constant call has made is shared, so it must not be changed, kept or told apart."""
    held = {*reached_from([context.root, *pools_in(context.moves.template)])}
    for pool in live_pools(context):
        makers = {context.folded[key][1] for key in pool.places if key in context.folded}
        if makers and (pool in held or not is_value(pool)):
            context.modes.unfolded |= makers
            raise Restart


def _check(m: Machine) -> None:
    """Refuses what memory would not keep as Python does."""
    context = m.context
    for pool in reached_from(pool for pool in live_pools(context) if pool.is_copied):
        require_plain_copying(m, pool.kind)
        for part in (part for field in pool.fields.values() for part in parts_of(field.template)):
            if isinstance(part, Game) or (
                isinstance(part, Opaque) and not is_value(pool) and "Random" in part.name
            ):
                raise Refusal(
                    f"a copy of {pool.name} would hold a copy of {part}, which is not compiled"
                )
    if any(pool.is_shuffled for pool in reached_from([context.root])):
        raise Refusal("a list of the state is shuffled; shuffle a copy of it")
    for pool in reached_from(pools_in(context.moves.template)):
        if not pool.is_open and not pool.is_vector and not pool.has_shared and not is_value(pool):
            raise Refusal(
                "a move is an object of the state; give its coordinates or its number instead",
                context.listed_at,
            )
    for name in context.given:
        if any(map(is_changed, pools_in(context.root.fields[name].template))):
            raise Refusal(f"{name} may be changed, so it cannot be passed as data")
    owned = walk(context, [(context.root, context.game)], lambda _: True)
    shared = {owner_id(value) for value in shared_residents(context).values()}
    shared |= context.lookups.parts()
    seen: dict[int, Pool] = {}
    for (pool, _), resident in owned.items():
        if pool is context.root or isinstance(resident, tuple) or not is_changed(pool):
            continue
        if (key := owner_id(resident)) in shared:
            if origin := context.origin_of(resident):
                context.manage(origin)
                continue
            raise Refusal(
                f"self.{pool.name} changes, and a global holds it too; give each game its own"
            )
        if key in seen:
            raise Refusal(
                f"self.{pool.name} and self.{seen[key].name} are views of one array; keep only one"
            )
        seen[key] = pool
    for (pool, _), resident in owned.items():
        if seen.get(owner_id(resident), pool) is not pool and is_array(resident):
            raise Refusal(
                f"self.{pool.name} is a view of an array that changes; make it where it is used"
            )


def layouts_of(context: Context, pool: Pool) -> set[str | None]:
    """The name of the field of each dense container's words, and None for any other."""
    names = {context.layouts.residents.get(id(one)) for one in pool.residents}
    names |= {name for name in pool.fields if name.startswith(BITS)}
    return names | {None} if "_keys" in pool.fields else names


def require_one_layout(context: Context) -> None:
    if any(len(layouts_of(context, pool)) > 1 for pool in live_pools(context)):
        raise Unplanned


def _found(pools: Iterable[Pool]) -> set[Pool]:
    return {pool.find() for pool in pools}


def _check_caches(context: Context) -> None:
    """Refuses a cached function for which a fresh call is not as good as the old result.

    Compiled code calls it afresh. A new object is not the one that was given before, and lacks what
    has been done to that one since. An argument known by its identity may have changed meanwhile.
    """
    everyone = memory.all_effects(context)
    for own in (effects for function, effects in everyone.items() if function is not None):
        made = _found(own.made) | {*reached_from(_found(own.copied))}
        fresh = made & {*reached_from(_found(own.results))}
        for other in everyone.values():
            if fresh & _found(other.compared):
                reason = "the objects that this cached function makes are told apart by identity"
                raise Refusal(f"{reason}; make them once, in a constant list or dict", own.where)
            if other is not own and fresh & _found(other.changed):
                reason = "what this cached function gives is changed later"
                raise Refusal(f"{reason}; change a copy, or take the cache away", own.where)
        given = {*reached_from(_found(own.arguments))} - (made - _found(own.arguments))
        read = [(field.pool.find(), field.key) for field in own.read if field.pool]
        if given & _found(own.changed) or any(
            pool in given and (pool.is_resized or pool.fields[key].is_stored) for pool, key in read
        ):
            reason = "this cached function depends on an object that changes"
            raise Refusal(f"{reason}; give it plain values, or take the cache away", own.where)
