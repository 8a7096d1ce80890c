"""Chooses which sets and dicts are dense, from a first translation in which none is.

That shows the shape of each one's keys, and their range. Where the range has no useful bound, the
bounds that the rules compare with suggest one. Every key is checked as it is put in, so a wrong
guess costs a second compile and never an answer.
"""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from outplay.compiler import contents
from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.domains import BITS, MOST_KEYS, WORD, Domain, members_of
from outplay.compiler.front import escape_analysis
from outplay.compiler.front.facts import Context, Layouts
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.kinds.texts import Member
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.shapes import Either
from outplay.compiler.front.templates import leaves_of, pools_in
from outplay.compiler.front.translate import Translation
from outplay.compiler.front.values import Value
from outplay.compiler.ir import STORES, Cell, Op, Var
from outplay.compiler.planning import plainest_first
from outplay.compiler.ranges import COUNTER_BITS, Span, span

MOST_NEW_SLOTS = 128  # of a dict that the rules make, as each is cleared then
SLOTS_FOR_A_KEY = 4
LONGEST_SIDE, USUAL_SIDE = 32, 8  # of a board whose places are tuples
STEP = 2  # by which a key may lie beyond the board
_BOUNDING = Op.LT, Op.GE, Op.LE, Op.GT, Op.INDEX  # unless they are about a list's room


@dataclass(eq=False)
class Family:
    """Containers that the rules may mix up, or copy into one another."""

    columns: list[Pool] = field(default_factory=list)  # of their keys
    holders: list[Pool] = field(default_factory=list)  # of the containers themselves
    sites: list[Any] = field(default_factory=list)
    is_looped: bool = False
    is_looped_by_key: bool = False

    @property
    def is_dict(self) -> bool:
        return any(s[-1] for s in self.sites) or any(issubclass(p.kind, dict) for p in self.holders)


def _families(context: Context) -> list[Family]:
    survey, leaders = context.survey, dict[Hashable, Hashable]()

    def leader(node: Hashable) -> Hashable:
        node = node.find() if isinstance(node, Pool) else node
        while (above := leaders.setdefault(node, node)) is not node and above != node:
            node = above
        return node

    holders = [
        (pool, column)
        for pool in escape_analysis.live_pools(context)
        if is_a(pool.kind, (dict, *contents.SETS))
        for column in pools_in(getattr(pool.fields.get("_keys"), "template", None))
    ]
    for one, other in (*survey.made, *survey.links, *holders):
        leaders[leader(one)] = leader(other)
    families: dict[Hashable, Family] = {}
    for site, _ in survey.made:
        families.setdefault(leader(site), Family()).sites.append(site)
    for pool, _ in holders:
        families.setdefault(leader(pool), Family()).holders.append(pool)
    for pool in escape_analysis.live_pools(context):
        if pool.is_vector and leader(pool) in families:
            families[leader(pool)].columns.append(pool)
    for node in survey.looped:
        families.get(leader(node), Family()).is_looped = True
    for node in survey.looped_by_key:
        families.get(leader(node), Family()).is_looped_by_key = True
    order = {pool: place for place, pool in enumerate(context.pools)}
    found = [family for family in families.values() if family.columns]
    return sorted(found, key=lambda family: order[family.columns[0]])


def _shape(template: Value, cells: Iterator[Cell]) -> tuple[Domain, list[Cell]] | None:
    """A domain with no keys yet, and the cell of each axis.

    Keys that may be of several kinds are taken to be of the one that has a domain.
    """
    if isinstance(template, Number | Member):
        return Domain(plainest_first(template), 0, 0, []), [*islice(cells, 1)]
    if type(template) is Either:
        next(cells)
        found = [*filter(None, [_shape(option, cells) for option in template.options])]
        return found[0] if len(found) == 1 else None
    if not isinstance(template, Tuple):
        deque(islice(cells, len(leaves_of(template))))
        return None
    parts = [*filter(None, [_shape(item, cells) for item in template.items])]
    if not parts or len(parts) < len(template.items):
        return None
    shape = Domain(plainest_first(template), 0, 0, [part for part, _ in parts])
    return shape, [cell for _, own in parts for cell in own]


def _spread(shape: Domain, spans: Iterator[Span]) -> Domain:
    if shape.parts:
        return Domain.of_tuples(shape.types, [_spread(part, spans) for part in shape.parts])
    low, high = next(spans)
    return replace(shape, low=low, count=high - low + 1)


def _hull(rows: list[list[Span]]) -> list[Span]:
    columns = zip(*rows, strict=True)
    return [(min(low for low, _ in one), max(high for _, high in one)) for one in columns]


class _Chooser:
    def __init__(self, translation: Translation, is_generous: bool) -> None:
        self.context, self.is_generous = translation.context, is_generous
        self.stored: dict[Cell, list[Var | int]] = {}
        self.limits = set[int]()  # the greatest numbers that pass a comparison with a constant
        ops = (var for blocks in translation.functions.values() for b in blocks for var in b.ops)
        for var in ops:
            if var.cell and var.op in STORES:
                self.stored.setdefault(var.cell, []).append(var.args[1])
            elif var.op in _BOUNDING and type(var.args[1]) is int and not var.about:
                self.limits.add(var.args[1] - (var.op in (Op.LT, Op.GE, Op.INDEX)))
        moves = pools_in(self.context.moves.template)
        self.in_moves = {*escape_analysis.reached_from(moves)}

    def may_be_dense(self, family: Family) -> bool:
        if any(issubclass(pool.kind, OrderedDict) for pool in family.holders):
            return False
        if any(self.context.is_redealt(pool.name) for pool in family.holders):
            return False  # another deal may bring any key
        if not self.in_moves.isdisjoint(family.columns):
            return False
        if family.is_dict:  # a constant's keys are found by a table, and keep their order
            return all(pool.is_open and not pool.has_shared for pool in family.columns)
        return True

    def _guess(self, value: Var | int, side: int, is_coordinate: bool) -> Span | None:
        """A range that ends near a power of two has probably been rounded up, or capped."""

        def is_doubtful(end: int) -> bool:
            if is_coordinate:
                return end > USUAL_SIDE + STEP
            return end >= WORD and any(n.bit_count() == 1 for n in range(end - STEP, end + 2))

        low, high = span(value)
        if isinstance(value, Var) and value.wide:
            return None
        if is_doubtful(high) or high >> COUNTER_BITS - 2:
            high = min(high, 2 * side + 1 if self.is_generous else side)
        if low < -STEP:
            low = max(low, -1 - side // 4 if self.is_generous else 0)
        return low, max(low, high)

    def spans(
        self, family: Family, shape: Domain, cells: list[list[Cell]], side: int
    ) -> list[Span] | None:
        """Of each axis, if no bound beyond `side` is believed."""
        rows: list[Any] = []
        for key in (key for pool in family.columns for keys in pool.residents for key in keys):
            try:
                rows.append([(number, number) for number in shape.numbers(key)])
            except ValueError:
                return None
        side = max([side, *(high for row in rows for _, high in row)])
        for own in cells:
            for row in zip(*(self.stored.get(cell, []) for cell in own), strict=False):
                rows.append([self._guess(value, side, bool(shape.parts)) for value in row])
        if not rows or any(None in row for row in rows):
            return None
        pairs = zip(shape.axes(), _hull(rows), strict=True)
        return [(0, len(members_of(a.types[0])) - 1) if a.is_enumerated else s for a, s in pairs]

    def domain_for(self, family: Family) -> Domain | None:
        fields = [pool.fields[ITEMS] for pool in family.columns]
        found: Any = [_shape(one.template, iter(one.cells)) for one in fields if one.template]
        if not found or None in found or any(shape != found[0][0] for shape, _ in found):
            return None
        shape, cells = found[0][0], [own for _, own in found]
        most = MOST_NEW_SLOTS if family.is_dict and family.sites else MOST_KEYS
        if family.is_dict:  # every slot is copied at every move, so many must be well filled
            residents = [keys for pool in family.columns for keys in pool.residents]
            budget = max(MOST_KEYS, SLOTS_FOR_A_KEY * sum(map(len, residents)))
            most = min(most, budget // max(len(residents), 1))
        least, longest = (USUAL_SIDE, LONGEST_SIDE) if shape.parts else (WORD, most)
        sides = {least - 1, *(n for n in self.limits if least <= n < longest)}
        for side in sorted(sides, reverse=True):
            spans = self.spans(family, shape, cells, side)
            if spans and (domain := _spread(shape, iter(spans))).count <= most:
                return domain
        return None


def _united(domains: list[Domain]) -> Domain:
    rows = [[(a.low, a.low + a.count - 1) for a in domain.axes()] for domain in domains]
    return _spread(domains[0], iter(_hull(rows)))


def _outline(domain: Domain) -> Hashable:
    return *domain.types, *map(_outline, domain.parts), len(domain.parts)


def has_containers(context: Context) -> bool:
    return bool(_families(context))


def choices(translation: Translation, is_generous: bool) -> Iterator[Layouts]:
    """The best first. Later ones spare what loops go over: dicts' keys, their values, and sets.

    Sets of one shape share a domain, so that they combine word by word.
    """
    chooser = _Chooser(translation, is_generous)
    groups: dict[Hashable, dict[Family, Domain]] = {}
    for family in filter(chooser.may_be_dense, _families(translation.context)):
        if domain := chooser.domain_for(family):
            groups.setdefault(family if family.is_dict else _outline(domain), {})[family] = domain
    looped = [family for group in groups.values() for family in group if family.is_looped]
    spared: list[list[Family]] = [[]]
    dicts = [family for family in looped if family.is_dict]
    for more in ([family for family in dicts if family.is_looped_by_key], dicts, looped):
        spared += [more] * (more != spared[-1])
    if translation.context.spec.is_maxn and any(family.is_looped_by_key for family in dicts):
        del spared[0]  # the order of the moves counts, and such loops usually list them
    for left_out in spared:
        layouts = Layouts()
        for group in groups.values():
            kept = {family: one for family, one in group.items() if family not in left_out}
            if kept and (shared := _united([*kept.values()])).count <= MOST_KEYS:
                layouts.domains[name := f"{BITS}{len(layouts.domains)}"] = shared
                for family in kept:
                    layouts.sites |= dict.fromkeys(family.sites, name)
                    residents = (one for pool in family.holders for one in pool.residents)
                    layouts.residents |= dict.fromkeys(map(id, residents), name)
        if layouts.domains:
            yield layouts
