"""Chooses how a game's objects lie in memory, from a first translation that suits any game.

    dense       a set or a dict of small keys is a bitset, or an array (`density`)
    inline      an object that never changes, and whose identity is never asked, is a value
    bounded     a list of the state that grows and shrinks has room of its own in the state
    in place    an object that nothing shares is overwritten, where Python would replace it

The rules are then translated again. That proves each choice, or writes a check for it, or raises
`Unplanned` with the choice that has to go.
"""

from __future__ import annotations

import enum
from collections import Counter
from dataclasses import replace
from typing import Any

from outplay.compiler import contents, density
from outplay.compiler.front import escape_analysis
from outplay.compiler.front.constants import references
from outplay.compiler.front.facts import Context, Layouts, Unplanned
from outplay.compiler.front.kinds.arrays import Array
from outplay.compiler.front.memory import held_by
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import leaves_of, pools_in
from outplay.compiler.front.translate import Translation, translate_again
from outplay.compiler.program import Capacity, Caution
from outplay.game.states import ATOMS, attributes

MOST_TRIES = 6
MOST_WORK = 1_000_000  # of all the translations, which is some ten seconds
MOST_LEAVES = 12  # of an inline object


def improved(first: Translation, wanted: Capacity) -> Translation | None:
    """None if there is no better layout."""
    if wanted.caution >= Caution.NO_GUESSES or wanted.tables:
        return None
    context, tries, given_up = first.context, 0, set[object]()
    inline, most_work = _inline_classes(context), MOST_WORK - context.modes.work
    for dense in (*density.choices(first, wanted.caution == Caution.GENEROUS), Layouts()):
        layouts = _with_objects(
            context, replace(dense, inline=inline | _bitsets(context, dense)), wanted.growth
        )
        while layouts.without(given_up).has_choices and (tries := tries + 1) <= MOST_TRIES:
            if context.modes.work > most_work:
                return None
            try:
                return translate_again(first, layouts.without(given_up))
            except Unplanned as unplanned:
                if given_up.issuperset(unplanned.args):
                    break
                given_up.update(unplanned.args)
    return None


def _bitsets(context: Context, dense: Layouts) -> set[type]:
    """Frozensets are inline if all are dense."""
    pools = [pool for pool in escape_analysis.live_pools(context) if pool.kind is frozenset]
    are_dense = all(dense.residents.keys() >= pool.places.keys() for pool in pools)
    return {frozenset} if dense.domains and are_dense else set()


def _is_plain_object(pool: Pool) -> bool:
    return not pool.is_vector and contents.built_in_base(pool.kind) is object


def _inline_classes(context: Context) -> frozenset[type]:
    by_class: dict[type, list[Pool]] = {}
    for pool in escape_analysis.live_pools(context)[1:]:
        if _is_plain_object(pool) and pool.kind is not type(context.game):
            by_class.setdefault(pool.kind, []).append(pool)

    def size(pool: Pool) -> int:
        """In leaves, if all that it holds were inline too."""
        templates = [field.template for field in pool.fields.values() if field.template]
        inner = [one for template in templates for one in pools_in(template)]
        own = sum(len(leaves_of(template)) for template in templates)
        return own + sum(size(one) - 1 for one in inner if one.kind in by_class)

    def is_small_value(pool: Pool) -> bool:
        below = escape_analysis.reached_from(escape_analysis.children(pool))
        if pool.has_shared or escape_analysis.is_changed(pool):
            return False
        if any(one in escape_analysis.reached_from(escape_analysis.children(one)) for one in below):
            return False
        if pool.is_compared and not contents.has_generated_equality(pool.kind):
            return False
        owns = [*map(attributes, pool.residents)]
        unread = (v for own in owns for name, v in own.items() if name not in pool.fields)
        is_simple = all(type(one) in ATOMS or isinstance(one, enum.Enum) for one in unread)
        is_new = all(one.kind is not pool.kind for one in below)
        return is_simple and is_new and max([size(pool), *map(len, owns)]) <= MOST_LEAVES

    return frozenset(
        kind
        for kind, pools in by_class.items()
        if any(pool.is_open for pool in pools) and all(map(is_small_value, pools))
    )


def _tree(context: Context, layouts: Layouts) -> list[tuple[Pool, list[Any]]]:
    """The objects of the state that one field holds now, where that field always holds one."""
    in_moves = escape_analysis.reached_from(pools_in(context.moves.template))
    top = [(context.root, context.game)]
    tree = [(context.root, [context.game])]
    holders = Counter(
        id(inner)
        for (pool, _), resident in escape_analysis.walk(context, top, lambda _: True).items()
        for key, field in pool.fields.items()
        if field.template and any(pools_in(field.template))
        for value in held_by(context, pool, resident, key)
        for _, inner in references(field.template, value)
    )
    for parent, objects in tree:
        if parent.is_resized or id(objects[0]) in layouts.residents:
            continue
        for key, field in parent.fields.items():
            held = field.template.storage if isinstance(field.template, Array) else field.template
            if not isinstance(held, Stored) or (pool := held.pool.find()) in in_moves:
                continue
            if pool.is_compared or pool.is_loose or pool.kind in layouts.inline:
                continue
            found = [value for one in objects for value in held_by(context, parent, one, key)]
            ids = {*map(id, found)}
            if not found or any(holders[one] > 1 for one in ids):
                continue
            is_kept_dict = pool.kind in contents.DICTS and not field.is_stored
            is_dense = layouts.residents.keys() >= ids
            if pool.is_vector or _is_plain_object(pool) or is_dense or is_kept_dict:
                tree.append((pool, found))
    return tree[1:]


def _with_objects(context: Context, layouts: Layouts, growth: int) -> Layouts:
    in_place, bounded, changed = set[int](), set[int](), set[int]()
    for pool, objects in _tree(context, layouts):
        own = {*map(id, objects)}
        if not escape_analysis.is_value(pool):
            changed |= own
        if not pool.is_open:
            continue
        in_place |= own
        # One list that only ever grows is as long as the game, which has no bound in sight.
        is_record = pool.is_resized and len(own) == 1 and not pool.is_shortened
        if pool.is_vector and pool.length is None and not is_record and growth < Caution.NO_GUESSES:
            bounded |= own
    return replace(layouts, in_place=in_place, bounded=bounded, changed=changed, growth=growth)
