"""Indexing, slicing and assigning to sequences, wherever they are kept."""

from __future__ import annotations

from outplay.compiler import ir, schemas
from outplay.compiler.front import memory, prelude
from outplay.compiler.front.facts import STATE_ADVICE
from outplay.compiler.front.machine import Call, Machine
from outplay.compiler.front.values import (
    ARRAY_VIEW,
    NONE,
    Buffered,
    Const,
    Items,
    Outline,
    Range,
    Ref,
    Slice,
    Tree,
    Tup,
    Typed,
    Value,
    View,
    is_number,
    name_of,
    number,
    refill,
    sequence_kind,
    tup,
    wrap,
)
from outplay.compiler.ir import Int, Refusal
from outplay.compiler.schemas import Leaf, Record, Schema, Seq

SHORT = 16  # a list up to this long stays in registers
RESIZED = f"this changes the length of a list in the state; {STATE_ADVICE}"


def held(m: Machine, sequence: Value) -> Tree:
    if not isinstance(sequence, Tree) or not sequence_kind(sequence, m.heap):
        raise Refusal(f"{name_of(sequence)} is used as a sequence; {STATE_ADVICE}")
    return m.heap[sequence.tag] if isinstance(sequence, Ref) else sequence


def length(m: Machine, sequence: Value) -> Int:
    inside = held(m, sequence)
    if isinstance(inside, Const):
        return len(inside.tag)
    if isinstance(inside, View):
        return memory.view_length(m, inside.tag, inside.parts[0])
    if isinstance(inside, Buffered):
        return number(inside.parts[0])
    if not isinstance(inside, Range):
        return len(inside.parts)
    start, stop, step = inside.parts
    if isinstance(step, int) and abs(step) == 1:
        return m.emit("max", 0, m.emit("sub", *((stop, start) if step > 0 else (start, stop))))
    return m.emit("max", 0, m.emit("sub", 0, m.emit("floordiv", m.emit("sub", start, stop), step)))


def is_uniform(m: Machine, sequence: Value) -> bool:
    """Whether `item_at` can fetch an item by a number that is not known until run time."""
    inside = held(m, sequence)
    if isinstance(inside, Const):
        return isinstance(m.world.table(inside.tag), Seq)
    if isinstance(inside, Tup | Items):
        outlines = [Outline([item], m.heap) for item in inside.parts]
        return len({o.shape for o in outlines}) == 1 and not any(o.addresses for o in outlines)
    return True


def item_at(m: Machine, sequence: Value, place: Int) -> Value | Call:
    """The item at a place that is known to be inside the sequence."""
    inside = held(m, sequence)
    if isinstance(inside, Range):
        return m.emit("add", inside.parts[0], m.emit("mul", place, inside.parts[2]))
    if isinstance(inside, Buffered):
        return memory.read(m, inside.tag[0], place)
    if isinstance(inside, View):
        return memory.load(
            m, inside.tag.item, memory.element(m, inside.tag, inside.parts[0], place)
        )
    if isinstance(place, int):
        if not isinstance(inside, Const):
            return inside.parts[place]  # type: ignore[no-any-return]
        item = inside.tag[place]
        if id(inside.tag) in m.world.origins:  # NumPy makes a new object for each row
            m.world.note_origin(item, m.world.origins[id(inside.tag)])
        m.world.keep.append(item)
        return wrap(item)
    if not is_uniform(m, sequence):
        return Call(Const(prelude.pick), (sequence, place))
    if isinstance(inside, Const):
        return item_at(m, View(m.world.table(inside.tag), 0), place)
    if len(inside.parts) > 2 and all(isinstance(part, int) for part in inside.parts):
        return item_at(m, Const(m.world.tuples.setdefault(inside.parts, inside.parts)), place)
    if isinstance(inside, Items) and len(inside.parts) > SHORT:
        memory.must_buffer(m, inside)
    chosen = inside.parts[0]
    for index, item in enumerate(inside.parts[1:], 1):
        chosen = _choose(m, m.emit("eq", place, index), item, chosen)
    return chosen  # type: ignore[no-any-return]


def _choose(m: Machine, condition: Int, yes: Value, no: Value) -> Value:
    pairs = zip(Outline([yes], {}).leaves, Outline([no], {}).leaves, strict=True)
    leaves = (m.emit("select", condition, a, b) for a, b in pairs)
    chosen: Value = refill(yes, leaves.__next__, {}, {})
    return chosen


def is_plain(m: Machine, sequence: Value) -> bool:
    """Whether the items can be fetched without branching on which of them are None."""
    inside = held(m, sequence)
    item = inside.tag.item if isinstance(inside, View) else None
    return not (isinstance(item, Leaf) and item.optional)


def items_of(m: Machine, sequence: Value, count: int | None = None) -> list[Value]:
    """All the items. Their number must be known now, or be given."""
    size = length(m, sequence) if count is None else count
    if not isinstance(size, int):
        raise Refusal("the length of this sequence must be known when the game is compiled")
    if not is_plain(m, sequence):
        raise Refusal("a list that holds None cannot be used whole here; use 0 or -1 for empty")
    return [item_at(m, sequence, place) for place in range(size)]  # type: ignore[misc]


def is_short(m: Machine, value: Value, limit: int = 256) -> bool:
    if not sequence_kind(value, m.heap) or not is_plain(m, value):
        return False
    size = length(m, value)
    return isinstance(size, int) and size <= limit


def make(m: Machine, items: list[Value], kind: str | None) -> Value:
    return memory.new_list(m, items) if kind == "list" else tup(items, kind or "tuple")


def _checked(m: Machine, sequence: Value, index: Value) -> Int:
    if isinstance(index, Typed) and index.tag == "bool":
        raise Refusal("a NumPy bool is used as an index; convert it with int()")
    place, size = number(index), length(m, sequence)
    if isinstance(place, int) and isinstance(size, int):
        m.require(-size <= place < size)
        return place % size
    return m.emit("index", place, size, detail=ir.Site(ir.RAISES, m.where))


def _places(m: Machine, sequence: Value, cut: Slice) -> Range:
    size = length(m, sequence)
    step = 1 if cut.parts[2] is NONE else number(cut.parts[2])
    if not isinstance(step, int):
        raise Refusal("a slice's step must be a constant")
    m.require(step)
    low, high = (0, size) if step > 0 else (-1, m.emit("sub", size, 1))

    def clamp(end: Value, default: Int) -> Int:
        if end is NONE:
            return default
        at = number(end)
        at = m.emit("select", m.emit("lt", at, 0), m.emit("add", at, size), at)
        return m.emit("max", low, m.emit("min", at, high))

    first, last = (low, high) if step > 0 else (high, low)
    return Range(None, clamp(cut.parts[0], first), clamp(cut.parts[1], last), step)


def get_item(m: Machine, sequence: Value, index: Value) -> Value | Call:
    if isinstance(sequence, Const) and type(sequence.tag) is dict:
        return Call(Const(prelude.look_up), (pairs_of(sequence), index))
    kind = sequence_kind(sequence, m.heap)
    if kind == "array" and isinstance(index, Tup) and index.tag[0] == "tuple":
        return _get_axes(m, sequence, list(index.parts))
    if not isinstance(index, Slice):
        return item_at(m, sequence, _checked(m, sequence, index))
    if kind == "range":
        raise Refusal("a range is sliced; make it a list first")
    kind = ARRAY_VIEW if kind == "array" else kind
    places = _places(m, sequence, index)
    if is_short(m, places) and is_plain(m, sequence):
        items = [item_at(m, sequence, number(place)) for place in items_of(m, places)]
        if not any(isinstance(item, Call) for item in items):
            return make(m, items, kind)  # type: ignore[arg-type]
    return Call(Const(prelude.select), (sequence, places, Const(kind)))


def _get_axes(m: Machine, array: Value, axes: list[Value]) -> Value | Call:
    first = get_item(m, array, axes[0])
    if len(axes) == 1:
        return first
    if isinstance(first, Call):
        raise Refusal("only the last axis of an array can be sliced by numbers that vary")
    if not isinstance(axes[0], Slice):
        return _get_axes(m, first, axes[1:])
    rows = [_get_axes(m, row, axes[1:]) for row in items_of(m, first)]
    if any(isinstance(row, Call) for row in rows):
        raise Refusal("this slice of an array needs constant bounds")
    return tup(rows, ARRAY_VIEW)


def constant_dict(m: Machine, keys: list[Value], values: list[Value]) -> Const:
    def known(value: Value) -> object:
        if isinstance(value, Tup) and value.tag == ("tuple", ()):
            return tuple(map(known, value.parts))
        if not isinstance(value, int) and value is not NONE:
            raise Refusal(f"this makes a dict of more than constant ints; {STATE_ADVICE}")
        return None if value is NONE else value

    pairs = tuple(zip(map(known, keys), map(known, values), strict=True))
    return Const(m.world.dicts.setdefault(pairs, dict(pairs)))


def pairs_of(mapping: Const) -> Tup:
    return tup(tup([wrap(key), wrap(value)]) for key, value in mapping.tag.items())


def set_item(m: Machine, sequence: Value, index: Value, value: Value) -> Call | None:
    if isinstance(sequence, Const) and not sequence_kind(sequence, m.heap):
        raise Refusal(f"this changes {name_of(sequence)}; {STATE_ADVICE}")
    kind, inside = sequence_kind(sequence, m.heap), held(m, sequence)
    if kind in ("tuple", "range"):
        m.fail()
    if isinstance(inside, Const):
        m.world.must_change(m.world.origins.get(id(inside.tag)))
    if isinstance(inside, Tup) or (kind == "array" and isinstance(inside, Buffered)):
        raise Refusal("this assigns to a slice of an array; assign to one element at a time")
    if kind == "array" and isinstance(index, Tup):
        row = _get_axes(m, sequence, list(index.parts[:-1])) if index.parts[1:] else sequence
        if isinstance(row, Call):
            raise Refusal("this assigns to a slice of an array; assign to one element at a time")
        return set_item(m, row, index.parts[-1], value)
    if isinstance(index, Slice):
        return Call(Const(prelude.assign), (sequence, _places(m, sequence, index), value))
    place = _checked(m, sequence, index)
    if isinstance(inside, View):
        cell = next(schemas.cells(inside.tag))
        if cell.home != ir.STATE:
            m.world.must_change(cell.origin)
        assign(m, inside.tag.item, memory.element(m, inside.tag, inside.parts[0], place), value)
    elif isinstance(inside, Buffered):
        memory.write(m, inside.tag[0], place, value)
    elif isinstance(sequence, Ref):
        items = list(inside.parts)
        if isinstance(place, int):
            items[place] = value
        elif len(items) <= SHORT and is_uniform(m, tup([value, *items])):
            items = [_choose(m, m.emit("eq", place, i), value, old) for i, old in enumerate(items)]
        else:
            memory.must_buffer(m, inside)  # type: ignore[arg-type]
        m.heap[sequence.tag] = Items(inside.tag, *items)
    return None


def assign(m: Machine, schema: Schema, index: Int, value: Value) -> None:
    """Stores a value in the game's state. A list is copied in, so nothing else may hold it."""
    sources: list[int] = []
    stores = _flatten(m, schema, index, value, sources)  # every load comes before any store
    if not isinstance(schema, Leaf) or schema.in_array:
        outline, replaced = m.outline(), set(schemas.parts(schema))
        for tree in outline.trees:
            stale = isinstance(tree, Tup | Buffered) and ARRAY_VIEW in tree.tag
            if stale or (isinstance(tree, View) and tree.tag in replaced):
                raise Refusal("this replaces data that a variable still refers to; copy that first")
        if len(set(sources)) < len(sources) or not outline.addresses.keys().isdisjoint(sources):
            raise Refusal("this stores a list that is also used elsewhere; store a copy of it")
    for leaf, place, item in stores:
        memory.store_number(m, leaf, place, item)


def _flatten(
    m: Machine, schema: Schema, index: Int, value: Value, sources: list[int]
) -> list[tuple[Leaf, Int, Value]]:
    if isinstance(schema, Leaf):
        return [(schema, index, value)]
    kind = "tuple" if isinstance(schema, Record) else schema.kind
    if is_number(value) or sequence_kind(value, m.heap) != kind or kind == "array":
        raise Refusal(f"this replaces a whole {kind} in the state; assign to its items instead")
    if kind == "list":
        if not isinstance(value, Ref):
            raise Refusal("this stores a list that is also used elsewhere; store a copy of it")
        sources.append(value.tag)
    count = len(schema.items) if isinstance(schema, Record) else schema.length or 0
    size = length(m, value)
    if isinstance(size, int) and size != count:
        raise Refusal(RESIZED)
    m.require(m.emit("eq", size, count), ir.NEEDS_PYTHON, RESIZED)
    stores = []
    for place, item in enumerate(items_of(m, value, count)):
        if isinstance(schema, Record):
            stores += _flatten(m, schema.items[place], index, item, sources)
        else:
            stores += _flatten(
                m, schema.item, memory.element(m, schema, index, place), item, sources
            )
    return stores
