"""Which parts of a compiled game go into its hashes: all that its rules can change."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Iterator

from outplay.compiler import contents, forms
from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.forms import Form, PoolForm, Reference
from outplay.compiler.ir import Home
from outplay.compiler.packing import Packer
from outplay.game.stable_hash import Part, Unhashable

# A container's own fields, of which the first three hold its items.
CONTENTS = "_keys", "_values", "_items", "_hashes", "maxlen", contents.TABLE, contents.LISTED


def is_container(pool: PoolForm) -> bool:
    return ITEMS not in pool.fields and contents.built_in_base(pool.kind) in contents.CONTAINERS


def holds_objects(pool: PoolForm) -> bool:
    """Whether the rules may see more of its objects than their contents, such as a dict's order."""
    return ITEMS not in pool.fields and (pool.is_changed or pool.is_open)


def attributes_in(pool: PoolForm) -> dict[str, Form]:
    own = CONTENTS if is_container(pool) else (ITEMS,)
    return {n: f for n, f in pool.fields.items() if n not in own and type(f) is not forms.Ignored}


def _options(form: Form | None) -> list[Form]:
    return getattr(form, "options", [form] if form else [])


def _references(form: Form) -> list[Reference]:
    return [
        f for f in (getattr(one, "elements", one) for one in _options(form)) if type(f) is Reference
    ]


def names_of_types(form: Form) -> set[str]:
    kinds = form.types if isinstance(form, forms.Typed) else [getattr(form, "kind", None)]
    return {kind.__name__ for kind in kinds if isinstance(kind, type)}


def _family(form: Form) -> object:
    """Values of one family may be hashed alike, as False and 0 are, or a list and a tuple."""
    if isinstance(form, forms.Whole | forms.Real):
        return "number"
    if isinstance(form, forms.Enumerated):
        return "member"
    kind = getattr(form, "kind", None)
    if isinstance(form, forms.Grid) or is_a(kind, (list, tuple, deque, range)):
        return "sequence"
    return "bag" if is_a(kind, (dict, *contents.SETS)) else form


def _alike(form: Form) -> Iterator[set[frozenset[str]]]:
    """The types of its options in each family, where those differ."""
    for family in {*map(_family, options := _options(form))}:
        alike = {frozenset(names_of_types(one)) for one in options if _family(one) == family}
        if len(alike) > 1:
            yield alike


def _marked(held: list[Form]) -> tuple[str, ...]:
    """The types that a hash must name, among the values at one place. Compiled code does not know
    which of a form's several types a value has, so one form of a family may go unnamed."""
    names = [names_of_types(one) for form in held for one in _options(form)]
    unknown, marked = set[str]().union(*(one for one in names if len(one) > 1)), set[str]()
    for alike in (alike for form in held for alike in _alike(form)):
        if sum(not one or not one.isdisjoint(unknown) for one in alike) > 1:
            raise Unhashable
        marked.update(*alike)
    return (*sorted(marked - unknown),)


class _Finder:
    def __init__(self, packer: Packer) -> None:
        self.pools = packer.pools
        self.fields = {n: f for n, f in attributes_in(self.pools[0]).items() if self.changes(f)}
        self.reached = [*self.within(self.fields.values())]
        references = [form for form in self.reached if type(form) is Reference]
        moving = {one.pool for one in references if one.cell.home is not Home.CONSTANT}
        self.shared = {
            one.pool
            for one in references
            if (one.pool in moving and not self.pools[one.pool].is_value) or self.is_circular(one)
        }

    def within(self, outer: Iterable[Form | None]) -> Iterator[Form]:
        """These forms, and all that they lead to."""
        found = dict.fromkeys(filter(None, outer))
        for form in (waiting := [*found]):
            inner = [*getattr(form, "parts", ()), *getattr(form, "options", ())]
            if isinstance(form, forms.Grid):
                inner = [form.elements, *form.sizes]
            elif isinstance(form, Reference):
                inner = [*self.pools[form.pool].fields.values()]
            waiting += (new := [one for one in inner if one and one not in found])
            found |= dict.fromkeys(new)
        return iter(found)

    def changes(self, form: Form) -> bool:
        cells = (getattr(one, "cell", None) for one in self.within([form]))
        return any(cell and cell.home is Home.STATE for cell in cells)

    def is_circular(self, form: Reference) -> bool:
        inner = self.within(self.pools[form.pool].fields.values())
        return any(getattr(one, "pool", None) == form.pool for one in inner)

    def items_in(self, form: Form) -> list[Form]:
        found = [part for one in _options(form) for part in getattr(one, "parts", ())]
        for pool in (self.pools[one.pool] for one in _references(form)):
            lists = [
                pool.fields[n] for n in CONTENTS[:3] if n in pool.fields and is_container(pool)
            ]
            found += [item for one in lists for item in self.items_in(one)]
            if pool.fields.get(ITEMS):
                found.append(pool.fields[ITEMS])
        return found

    def parts(self, in_order: Collection[str]) -> tuple[Part, ...]:
        """One for each set of forms that may stand at one place."""
        ordered = {*self.within(self.fields.get(name) for name in in_order)}
        places: list[tuple[frozenset[Form], tuple[str, ...]]] = []

        def number(held: Iterable[Form]) -> int:
            marked = _marked(held := [*held])
            place = frozenset(one for one in held if self.items_in(one) or _references(one))
            if (place, marked) not in places:
                places.append((place, marked))
            return 1 + places.index((place, marked))

        root = [(name, number([form])) for name, form in sorted(self.fields.items())]
        parts = [Part((*root,), 0, False)]
        for place, marked in places:
            pools = {one.pool for form in place for one in _references(form)}
            records = [attributes_in(self.pools[pool]) for pool in pools]
            names = sorted({name for record in records for name in record})
            fields = [(n, number(one[n] for one in records if n in one)) for n in names]
            items = number(item for form in place for item in self.items_in(form))
            is_shared, is_ordered = not pools.isdisjoint(self.shared), bool(place & ordered)
            parts.append(Part((*fields,), items, is_shared, is_ordered, marked))
        return (*parts,)


def changing_fields(packer: Packer) -> Collection[str]:
    return _Finder(packer).fields


def mixes_types(packer: Packer) -> bool:
    """Whether two states may differ in memory, and be equal in Python."""

    def is_mixed(form: Form) -> bool:
        kinds = [kind for one in _options(form) for kind in getattr(one, "types", ())]
        return any(_alike(form)) or sum(issubclass(kind, str) for kind in kinds) > 1

    return any(map(is_mixed, _Finder(packer).reached))


def holds_dicts(packer: Packer) -> bool:
    pools = (packer.pools[one.pool] for one in _Finder(packer).reached if type(one) is Reference)
    return any(is_container(pool) and issubclass(pool.kind, dict) for pool in pools)


def parts_of(packer: Packer, in_order: Collection[str]) -> tuple[Part, ...]:
    """Under some attributes, dicts are taken `in_order`.

    Raises Unhashable if the rules may know what no hash can hold, such as a constant's identity."""
    finder = _Finder(packer)
    held = {form.pool for form in finder.reached if type(form) is Reference}
    if any(pool in held and not packer.pools[pool].is_value for pool, _ in packer.known):
        raise Unhashable
    return finder.parts(in_order)
