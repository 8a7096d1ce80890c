"""Objects that lie in the state itself, though the rules replace them or copy them.

To put a new object into a field that holds a closed pool's, its contents are written over the old
one's. No rule can tell, if nothing else leads to either. A deep copy is made in the same way, over
a *twin*: an object of the same shape that lies in the rules' own memory.

Each overwriting is noted with all that the running code could reach then, for `verify`.
"""

from __future__ import annotations

import copy
from collections import Counter
from typing import Any, NamedTuple, NoReturn

from outplay.compiler import contents
from outplay.compiler.contents import ITEMS
from outplay.compiler.domains import BITS, MISSHAPEN
from outplay.compiler.front import constants, escape_analysis, memory
from outplay.compiler.front.facts import Context, Unplanned
from outplay.compiler.front.kinds import bitsets
from outplay.compiler.front.kinds.arrays import Array
from outplay.compiler.front.kinds.lists import Items, new_list
from outplay.compiler.front.kinds.numbers import Number
from outplay.compiler.front.kinds.objects import Fields, Game, Instance, Record, new_object
from outplay.compiler.front.kinds.sequences import Constant, Sequence, Tuple, Vector
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.pools import Field, Pool, Unit
from outplay.compiler.front.shapes import Fixed, Stored
from outplay.compiler.front.templates import parts_of, pools_in
from outplay.compiler.front.values import NULL, Moved, Ref, Value
from outplay.compiler.ir import Fault, Int, Op
from outplay.game.states import attributes, is_array

FOLLOWED = 9  # items of a list that is copied one by one


class Overwriting(NamedTuple):
    target: Pool
    source: Pool | None  # if the new object was in memory, and could be changed
    held: set[Pool]  # by the variables of the running functions
    culprits: tuple[object, ...]


def held_pools(m: Machine) -> set[Pool]:
    found, seen = set[Pool](), set[int]()
    waiting: list[Value] = [frame.pause() for frame in m.frames]
    while waiting:
        if isinstance(value := waiting.pop(), Stored):
            found.add(value.pool)
        elif not isinstance(value, Ref):
            waiting += value.parts()
        elif value.address not in seen:
            seen.add(value.address)
            waiting.append(m.heap[value.address])
    return found


def _storage(value: Value | None) -> Value | None:
    return value.storage if isinstance(value, Array) else value


def _lies_in_place(m: Machine, pool: Pool, ids: set[int]) -> bool:
    pool = memory.used(m, pool)
    return not pool.is_open and bool(pool.residents) and ids.issuperset(map(id, pool.residents))


def _places(m: Machine, count: Int, has_objects: bool) -> Any:
    """Short copies are spelt out, so that their addresses are constants."""
    is_short = isinstance(count, int) and count <= (16 if has_objects else 32)
    return range(count) if is_short else m.counted(count)  # type: ignore[arg-type]


def _fields_of(m: Machine, record: Record) -> dict[str, Value]:
    """Those that the rules use."""
    pool = memory.used(m, record.pool)
    pool.is_listed = True
    return {name: memory.read(m, record, name) for name in [*pool.fields]}


class _Assignment:
    """One assignment, or one deep copy."""

    def __init__(self, m: Machine, site: object = None) -> None:
        """A copy has a `site`. It leaves its source as it is."""
        self.m, self.site = m, site
        self.done: list[tuple[Pool, Pool | None]] = []
        self.last: dict[Pool, Field] = {}  # the address of the latest source in each

    def culprits(self, pool: Pool) -> tuple[object, ...]:
        """An object that is put into a twin is the fault of the copy that made the twin."""
        twins, keys = self.m.context.twins, pool.find().places
        return (self.site,) if self.site else (*(twins[k][1] if k in twins else k for k in keys),)

    def give_up(self, target: Stored) -> NoReturn:
        raise Unplanned(*self.culprits(target.pool))

    def finish(self) -> None:
        held = held_pools(self.m)
        for target, source in self.done:
            noted = Overwriting(target, source, held, self.culprits(target))
            self.m.unit.overwritings.append(noted)

    def put(self, holder: Stored, key: str, index: Int, value: Value) -> bool:
        """Gives whether the field's object lies in place, and so has been overwritten."""
        m = self.m
        m.context.use(field := memory.refreshed(m, holder.pool, key))
        template = _storage(field.template)
        if not isinstance(template, Stored) or field.is_stored:
            return False
        if memory.used(m, holder.pool).is_open:
            return False
        if not _lies_in_place(m, template.pool, m.context.layouts.in_place):
            return False
        old = memory.read(m, holder, key, index)
        target: Any = _storage(old)
        if isinstance(old, Array):
            if not isinstance(value, Array) or not _is_laid_out_alike(old, value):
                self.give_up(target)
            self.assign(target, value.storage)
            m.refine(value, old)
        else:
            self.assign(target, value)
        return True

    def write(self, holder: Stored, key: str, index: Int, value: Value) -> None:
        if self.put(holder, key, index, value):
            return
        if self.site:
            _share(self.m, value, self.site)
            field = memory.refreshed(self.m, holder.pool, key)
            if isinstance(value, Stored) and memory.is_constant(self.m, field):
                old = memory.read(self.m, holder, key, index)
                if isinstance(old, Stored) and _is_same(self.m, old, value):
                    return
        memory.replace(self.m, holder, key, index, value)

    def assign(self, target: Stored, given: Value) -> None:
        m, value = self.m, given
        if isinstance(given, Ref):
            held = m.heap[given.address]
            value = held.to if type(held) is Moved else held
        if isinstance(value, Constant | Instance):
            value = m.spill(value)
        if isinstance(target.pool.kind, type) and given.types != target.types:
            self.give_up(target)
        source = memory.used(m, value.pool) if isinstance(value, Stored) else None
        if isinstance(value, Stored) and source is target.pool.find():
            if self.site or not _is_same(m, target, value):
                self.give_up(target)
            return
        is_frozen = isinstance(target, Vector) and target.base is tuple
        if source and not self.site and not is_frozen:
            self._require_new(value)  # type: ignore[arg-type]
            self.done.append((target.pool, source))
            m.refine(value, target)
        else:
            self.done.append((target.pool, None))
        if isinstance(given, Ref) and not self.site:
            m.put(given.address, Moved(target))
        if isinstance(target, Vector):
            self._items(target, Tuple(value.items) if isinstance(value, Items) else value)
        else:
            self._fields(target, value)

    def _require_new(self, source: Stored) -> None:
        """Objects that lie in rising order are all different. A row that is there twice is not."""
        m, pool = self.m, source.pool.find()
        address = memory.address_of(m, source)
        if pool in self.last:
            before = memory.load(m, self.last[pool], [0]).as_index(m)
            m.require(m.emit(Op.GT, address, before), Fault.NEEDS_PYTHON, MISSHAPEN)
        self._note_address(pool, address)

    def _note_address(self, pool: Pool, address: Int) -> None:
        context = self.m.context

        def make() -> Field:
            context.scratch.append(Field(f"latest{len(context.scratch)}"))
            return context.scratch[-1]

        self.last[pool] = context.once("latest", make, pool)
        memory.write_free(self.m, self.last[pool], 0, Number(address))

    def _items(self, target: Vector, source: Any) -> None:
        m = self.m
        if not isinstance(source, Sequence):
            self.give_up(target)
        count, pool = source.size(m), memory.used(m, target.pool)
        if pool.is_resized or not isinstance(count, int) or count != memory.length_of(m, target):
            if not memory.may_be_bounded(m, pool):
                self.give_up(target)
            memory.set_length(m, target, count)
        if isinstance(source, Tuple):
            for place, item in enumerate(source.items):
                self.write(target, ITEMS, place, item)
            return
        m.context.use(field := memory.refreshed(m, source.pool, ITEMS))  # type: ignore[attr-defined]
        if field.template is None:
            return
        below = escape_analysis.reached_from(pools_in(field.template))
        for inner in below:  # before the loop, which compares each with the one before
            if memory.used(m, inner) not in self.last and not self.site:
                self._note_address(inner, -1)
        for place in _places(m, count, bool(below)):
            self.write(target, ITEMS, place, source.at(m, place))

    def _fields(self, target: Stored, source: Any) -> None:
        m = self.m
        if not isinstance(source, Fields | Record):
            self.give_up(target)
        fields = source.as_dict() if isinstance(source, Fields) else _fields_of(m, source)
        words = bitsets.field_of(m, target)
        if {name for name in fields if name.startswith(BITS)} - {words} or "_keys" in fields:
            self.give_up(target)
        (pool := memory.used(m, target.pool)).is_listed = True
        for name in [*pool.fields, *fields]:
            memory.refreshed(m, pool, name)
        for name in [*pool.fields]:
            if isinstance(source, Record) and name not in fields:
                fields[name] = memory.read(m, source, name)
            if not (words and name == "_values"):
                self.write(target, name, 0, fields.get(name, NULL))
        if words and "_values" in fields:
            if self.site:
                _share_values(m, fields["_values"], self.site)
            bitsets.copy_slots(m, target, fields["_values"])


def _is_same(m: Machine, one: Stored, other: Stored) -> bool:
    is_one_pool = memory.used(m, one.pool) is memory.used(m, other.pool)
    return is_one_pool and memory.address_of(m, one) == memory.address_of(m, other)


def _is_laid_out_alike(one: Array, other: Array) -> bool:
    pairs = zip(one.parts()[1:], other.parts()[1:], strict=False)
    is_alike = all(isinstance(a, Fixed) and a.key() == b.key() for a, b in pairs)
    return is_alike and one.key() == other.key()


def overwrite(m: Machine, holder: Stored, key: str, index: Int, value: Value) -> bool:
    """Gives whether the field's object lies in place, and now has the value's contents."""
    if not m.context.layouts.in_place:
        return False
    assignment = _Assignment(m)
    if is_done := assignment.put(holder, key, index, value):
        assignment.finish()
    return is_done


# Deep copies


def _share(m: Machine, value: Value | None, site: object) -> None:
    """A copy holds this as its original does, so it must be one that nothing changes."""
    if any(isinstance(part, Game) for part in parts_of(value)):
        raise Unplanned(site)
    m.unit.shared += [(pool, site) for pool in pools_in(value)]


def _share_values(m: Machine, slots: Any, site: object) -> None:
    m.context.use(field := memory.refreshed(m, slots.pool, ITEMS))
    _share(m, field.template, site)


def _twin(context: Context, original: Any, site: object, above: tuple[int, ...] = ()) -> Any:
    """An attribute that no rule reads may lead back to an object `above`."""
    layouts = context.layouts
    if id(original) in above:
        return original
    above += (id(original),)
    if id(original) not in layouts.changed or id(original) not in layouts.in_place:
        return original
    if is_array(original):
        made = original.copy(order="K")
    elif isinstance(original, list | tuple):
        base: Any = contents.built_in_base(type(original))
        items = [_twin(context, item, site, above) for item in original]
        made = base.__new__(type(original), items)
        if base is list:
            list.extend(made, items)
    elif isinstance(original, dict | set | frozenset):
        made = type(original)([*original]) if type(original) is frozenset else copy.copy(original)
    else:
        made = object.__new__(type(original))
        for name, held in attributes(original).items():
            object.__setattr__(made, name, _twin(context, held, site, above))
    context.twins[id(made)] = made, site
    for ids in (layouts.in_place, layouts.changed, layouts.bounded):
        if id(original) in ids:
            ids.add(id(made))
    if words := layouts.residents.get(id(original)):
        layouts.residents[id(made)] = words
    return made


def deep_copy(m: Machine, source: Stored, copied: set[Pool]) -> Value | None:
    """None unless it lies in place. `copied` holds the pools that this copy has met already."""
    context, layouts, pool = m.context, m.context.layouts, memory.used(m, source.pool)
    if not _lies_in_place(m, pool, layouts.in_place & layouts.changed):
        return None
    site = "copy", m.creation_site(list)
    if ("heap", site) in layouts.given_up:
        return None
    below = escape_analysis.reached_from([pool])
    changed = {one for one in below if not layouts.changed.isdisjoint(one.places)}
    if not copied.isdisjoint(changed):
        raise Unplanned(site, ("heap", site))
    copied |= changed
    m.unit.trees.append((pool, site))
    if site in layouts.given_up:
        return _on_heap(m, source, ("heap", site))
    key = "twin", m.place(), len(copied)
    twin = context.once(key, lambda: _twin(context, pool.residents[0], site), pool.residents[0])
    context.tops[id(twin)] = twin
    target = constants.as_resident(m, twin, f"copy@{len(context.pools)}")
    assignment = _Assignment(m, site)
    assignment.assign(target, source)
    assignment.finish()
    return target


def _on_heap(m: Machine, source: Value, site: object, part: object = None) -> Value:
    """A copy that may be kept. The original still lies in place."""
    layouts = m.context.layouts
    if isinstance(source, Array):
        return source.with_parts(iter([_on_heap(m, source.storage, site), *source.parts()[1:]]))
    if not isinstance(source, Stored) or not _lies_in_place(
        m, source.pool, layouts.in_place & layouts.changed
    ):
        _share(m, source, site)
        return source
    part = part, source.pool.name
    if isinstance(source, Record):
        fields = _fields_of(m, source)
        if not (slots := bitsets.field_of(m, source) and fields.get("_values")):
            made = {name: _on_heap(m, held, site, part) for name, held in fields.items()}
            return new_object(m, source.sole_type, part, **made)
        _share_values(m, slots, site)
        pool = m.context.pool_at((m.place(), part), list)
        address = memory.new_slots(m, pool, bitsets.domain_of(m, source).count)
        fields["_values"] = Vector(pool, Number(address))
        bitsets.copy_slots(m, table := new_object(m, source.sole_type, part, **fields), slots)
        return table
    assert isinstance(source, Vector)
    if source.types == {list} and (items := source.known_items(m, FOLLOWED)) is not None:
        return new_list(m, [_on_heap(m, item, site, part) for item in items], part=part)
    pool, count = m.context.pool_at((m.place(), part), source.sole_type), source.size(m)
    vector = Vector(pool, Number(memory.new_vector(m, pool, count)))
    m.context.use(field := memory.refreshed(m, source.pool, ITEMS))
    for place in m.counted(count) if field.template else ():
        memory.fill_item(m, vector, place, _on_heap(m, source.at(m, place), site, part))
    return vector


# The proof


def _is_tree(top: Pool) -> bool:
    """Whether there is only one way from an object to each of its parts that can change."""
    pools = escape_analysis.reached_from([top])
    ways = Counter([top, *(inner for pool in pools for inner in escape_analysis.children(pool))])
    return all(count == 1 or escape_analysis.is_value(pool) for pool, count in ways.items())


def verify(context: Context, units: list[Unit]) -> None:
    """Raises Unplanned unless nothing can tell that an object was overwritten, or not copied."""
    if not any(unit.overwritings or unit.trees for unit in units):
        return
    pools = escape_analysis.live_pools(context)
    fields = [context.moves, *(field for pool in pools for field in pool.fields.values())]
    holders = Counter(pool for field in fields for pool in pools_in(field.template))
    lasting = [context.root, *pools_in(context.moves.template)]
    kept = escape_analysis.reached_from(lasting)
    outside: dict[Unit, set[Pool]] = {unit: set() for unit in units}  # what its callers hold
    for unit in units * len(units):
        for callee, held in unit.calls:
            outside[callee] |= held | outside[unit]

    def is_unseen(target: Pool, source: Pool | None, held: set[Pool]) -> bool:
        if target.is_open or target.has_shared or target.is_compared or target in held:
            return False
        if holders[target] > context.tops.keys().isdisjoint(target.places):
            return False
        twins = {key in context.twins for key in target.places}
        if True in twins and (False in twins or target in kept):
            return False
        if source is None:
            return True
        is_reached = source in escape_analysis.reached_from([*lasting, *held])
        return not (is_reached or source.has_shared or source.is_compared)

    culprits: list[object] = []
    for unit in units:
        for target, source, held, blamed in unit.overwritings:
            held = {pool.find() for pool in held | outside[unit]}
            if not is_unseen(target.find(), source and source.find(), held):
                culprits += blamed
        for pool, site in unit.trees:
            culprits += [site, ("heap", site)] * (not _is_tree(pool.find()))
        for pool, site in unit.shared:
            culprits += [site] * (not escape_analysis.is_value(pool.find()))
    if culprits:
        raise Unplanned(*culprits)
