"""From a Python game to the bytes that compiled code reads, and back."""

from __future__ import annotations

import contextlib
import copy
import struct
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from outplay.compiler import contents, texts
from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.domains import VACANT, places_in
from outplay.compiler.forms import (
    Form,
    Ignored,
    Misfit,
    Places,
    PoolForm,
    Reference,
    Whole,
    cells_in,
    has_objects,
    items_of,
    references_in,
)
from outplay.compiler.ir import Cell, Home
from outplay.compiler.layout import HEADER_BYTES, Sizes, code_for
from outplay.compiler.quick_packing import MOST_TESTS, quick_packer
from outplay.game.codecs import arrays
from outplay.game.codecs.base import digest
from outplay.game.states import MISSING, attributes, clone, exactly, is_array, own_value


def to_bytes(cell: Cell, data: Sequence[int]) -> bytes:
    if data and not (cell.low <= min(data) and max(data) <= cell.high):
        raise Misfit
    if code := code_for(cell):
        return struct.pack(f"<{len(data)}{code}", *data)
    return b"".join(n.to_bytes(cell.size, "little", signed=cell.low < 0) for n in data if cell.size)


_MOVING = Home.STATE, Home.HEAP


def _is_unread(form: Form) -> bool:
    cells = [*cells_in(form)]
    return bool(cells) and all(cell.home is Home.STATE and cell.is_dropped for cell in cells)


def _readable(pool: PoolForm) -> dict[str, Any]:
    """The other fields stay as they are in the game that a position is unpacked into."""
    return {name: form for name, form in pool.fields.items() if type(form) is not Ignored}


def _under(pools: list[PoolForm], forms: list[Form]) -> Iterator[Cell]:
    """The cells of these forms, and of the objects that they lead to."""
    seen = set[int]()
    for form in forms:
        yield from cells_in(form)
        for reference in references_in(form):
            if reference.pool not in seen:
                seen.add(reference.pool)
                pool = pools[reference.pool]
                if pool.is_open or pool.count * (pool.length != 0):
                    forms += filter(None, pool.fields.values())


class Packed(NamedTuple):
    state: bytes
    parameters: dict[int, bytes]  # by the offset at which the address of each belongs
    changing: dict[int, str]  # by id, the name of each object that the rules may change


class Packer:
    """The first pool is the game's own. Its fields are attributes, or the `given` constants."""

    def __init__(
        self,
        pools: list[PoolForm],
        sizes: Sizes,
        alphabet: texts.Texts,
        known: list[tuple[int, int, Any]],
        given: dict[str, Any],
    ) -> None:
        """`known` has a pool, an address and an object for each constant that a game may hold."""
        self.pools, self.sizes, self.texts, self.given = pools, sizes, alphabet, given
        self.known = {(pool, address): value for pool, address, value in known}
        self.addresses = {(pool, id(value)): address for pool, address, value in known}
        self.addresses |= {(-1, id(value)): 0 for _, _, value in known}  # see `Packing._note`
        self.names = [name for name in pools[0].fields if name not in given]
        # If so, a shallow copy of the attributes keeps the position.
        self.is_flat = not any(has_objects(pools[0].fields[name]) for name in self.names)
        # The rules never read these, so a packed position lacks them.
        self.unread = {name for name in self.names if _is_unread(pools[0].fields[name])}
        read = [pools[0].fields[name] for name in self.names if name not in self.unread]
        # If so, it also lacks a part of another, and no game can be made from it.
        self.is_lossy = any(
            cell.home in _MOVING and cell.is_dropped for cell in _under(pools, read)
        )
        words = {
            name: form
            for name, form in pools[0].fields.items()
            if isinstance(form, Whole) and form.cell.home is Home.STATE and name.isidentifier()
            if form.cell.size == 8 and {*form.types} <= {int, bool}
        }
        words = dict(islice(words.items(), MOST_TESTS))
        self.others = {name: form for name, form in pools[0].fields.items() if name not in words}
        self._pack_words = quick_packer(pools, words, sizes.flat_size)
        is_bare = not (known or given or sizes.room or pools[0].summary)
        self._pack_all = quick_packer(pools, pools[0].fields, sizes.flat_size) if is_bare else None

    def pack(self, game: object) -> Packed:
        """Raises Misfit if the game has another shape than was compiled for."""
        try:
            if self._pack_all and (found := self._pack_all(game)):
                return Packed(found[0], {}, found[1])
            found = self._pack_words(game) if self._pack_words else None
        except AttributeError:
            raise Misfit from None
        if not found:
            raise Misfit
        if not self.others:
            return Packed(found[0], {}, {})
        out = Packing(self, game, found[0])
        out.run()
        if out.different:
            raise Misfit(out.different)
        return out.finish()

    def unpack(self, template: Any, state: bytes) -> Any:
        """A copy of `template` in the packed position."""
        game = clone(template)
        source, forms = Reader(self, game, state, b""), _readable(self.pools[0])
        read = (name for name in self.names if name in forms and name not in self.unread)
        source.fill(game, {name: forms[name].read(source, 0) for name in read})
        return game


class Packing:
    """One game on its way into memory."""

    def __init__(self, packer: Packer, game: object, words: bytes, at: int | None = None) -> None:
        self.packer, self.game, self.flat = packer, game, bytearray(words)
        self.at = packer.sizes.image_at if at is None else at
        self.image = bytearray()
        self.parameters: dict[int, tuple[Cell, list[int]]] = {}
        self.different: set[str] = set()  # what was compiled in with another value
        self.addresses = dict(packer.addresses)
        self.objects = dict(packer.known)
        self._counts: dict[int, int] = {}  # of the objects in each loose pool, and of their items
        self._changing: dict[int, tuple[int, Any]] = {}
        self._waiting: deque[tuple[int, list[Any], list[int]]] = deque()
        self._last: deque[tuple[Reference, Sequence[Any], Places]] = deque()
        self._unread: list[tuple[Reference, Sequence[Any], Places]] = []
        self._is_checking = False  # what no rule reads, of which only the shape matters

    def run(self) -> None:
        for name, form in self.packer.others.items():
            form.write(self, [self._held(name)], [0])
        self.drain()
        used, self._is_checking = len(self.image), True
        for unread in self._unread:
            self.refer(*unread)
        self.drain()
        del self.image[used:]
        if (root := self.packer.pools[0]).summary:
            summary = digest(exactly([*map(self._held, root.settings)]))
            self.put(root.summary, [0], [int(summary[:15], 16)])

    def _held(self, name: str) -> Any:
        given = self.packer.given
        return given[name] if name in given else own_value(self.game, name)

    def drain(self) -> None:
        while self._waiting or self._last:
            if self._waiting:
                self._write(*self._waiting.popleft())
            else:
                form, values, places = self._last.popleft()
                self.put(form.cell, places, self._numbers(form, values, None))

    def finish(self) -> Packed:
        self.image += bytes(-len(self.image) % 8)
        if len(self.image) > self.packer.sizes.room:
            raise Misfit
        if self.packer.sizes.room:
            self.flat += struct.pack("<q", len(self.image)) + self.image
        parameters = {at: to_bytes(*found) for at, found in self.parameters.items()}
        names = {key: self.packer.pools[pool].name for key, (pool, _) in self._changing.items()}
        return Packed(bytes(self.flat), parameters, names)

    def differs(self, name: str) -> None:
        self.different.add(name)

    def put(self, cell: Cell, places: Places, numbers: Sequence[int]) -> None:
        if cell.home is Home.CONSTANT:
            if [*map(cell.data.__getitem__, places)] != [*numbers]:
                self.differs(cell.name.partition(" ")[0])
        elif cell.home is Home.PARAMETER:
            data = self.parameters.setdefault(cell.offset, (cell, []))[1]
            data += [0] * (max(places, default=-1) + 1 - len(data))
            for place, number in zip(places, numbers, strict=True):
                data[place] = number
        elif not (cell.is_dropped or self._is_checking or cell.home is Home.SCRATCH):
            on_heap, size, content = cell.home is Home.HEAP, cell.size, to_bytes(cell, numbers)
            memory, step = (self.image, 1) if on_heap else (self.flat, size)
            start = cell.offset - self.at * on_heap
            if isinstance(places, range) and places.step * step == size:
                start += places.start * step
                memory[start : start + len(content)] = content
                return
            for number, place in enumerate(places):
                at = start + place * step
                memory[at : at + size] = content[number * size : (number + 1) * size]

    def allocate(self, size: int) -> int:
        address = self.at + len(self.image)
        self.image += bytes(max(-(-size // 4) * 4, 4))
        return address

    def text(self, cell: Cell, text: str) -> int:
        alphabet = self.packer.texts
        if cell.home in _MOVING and (self._is_checking or cell.is_dropped):
            return 0
        try:
            if len(text) <= texts.SHORT or cell.home in (Home.CONSTANT, Home.PARAMETER):
                return alphabet.code(text)
            start = (address := self.allocate(len(text))) - self.at
            self.image[start : start + len(text)] = alphabet.spelt(text)
        except (KeyError, ValueError):
            raise Misfit from None
        return texts.long_code(address, len(text))

    def refer(self, form: Reference, values: Sequence[Any], places: Places) -> None:
        """A closed pool's objects get their numbers from the references that never change."""
        pool = self.packer.pools[form.pool]
        if form.cell.is_dropped and not self._is_checking:
            self._unread.append((form, values, places))
        elif pool.is_open or pool.is_loose:
            self.put(form.cell, places, self._numbers(form, values, None))
        elif form.cell.home is Home.CONSTANT:
            expected = [form.cell.data[place] for place in places]
            self.put(form.cell, places, self._numbers(form, values, expected))
        else:
            self._last.append((form, values, places))

    def _numbers(
        self, form: Reference, values: Sequence[Any], expected: list[int] | None
    ) -> list[int]:
        pool, numbers, new, fresh = self.packer.pools[form.pool], [], [], []
        for place, value in enumerate(values):
            wanted = None if expected is None else expected[place]
            number = self.addresses.get((form.pool, id(value)))
            if number is None or (pool.is_value and wanted not in (None, number)):
                number = self._number(form.pool, value, wanted)
                self.addresses[form.pool, id(value)] = number
                self.objects[form.pool, number] = value
                self._note(form.pool, value)
                new.append(value)
                fresh.append(number)
            numbers.append(number)
        if new:
            self._waiting.append((form.pool, new, fresh))
        return numbers

    def _number(self, index: int, value: Any, wanted: int | None) -> int:
        pool = self.packer.pools[index]
        if pool.struct:
            count = 1 if ITEMS not in pool.fields else pool.length
            return self.allocate(HEADER_BYTES if count is None else count * pool.struct.size)
        if pool.is_loose:
            self._counts[index] = self._counts.get(index, 0) + 1
            return self._counts[index] - 1
        if wanted is None and pool.is_value and pool.count == 1:
            return 0
        if wanted is None or ((index, wanted) in self.objects and not pool.is_value):
            raise Misfit
        return wanted

    def _note(self, index: int, value: Any) -> None:
        """One object in two pools would become two, and so would two views of one array."""
        pool = self.packer.pools[index]
        if isinstance(value, tuple):
            return
        key = id(arrays.owner(value) if is_array(value) else value)
        if key in self._changing or (not pool.is_value and (-1, key) in self.addresses):
            raise Misfit
        if not is_array(value) and self.addresses.get((-1, key)):
            raise Misfit
        if pool.is_changed:
            self._changing[key] = index, value
            if is_array(value) and not value.flags.writeable:
                raise Misfit
        else:
            self.addresses[-1, key] = int(not pool.is_value)

    def fields_of(self, pool: PoolForm, record: Any) -> dict[str, Any]:
        try:
            if pool.domain:
                return contents.dense_fields(record, pool.words, pool.domain)
            return contents.fields_of(record, self.packer.texts)
        except (KeyError, ValueError):
            raise Misfit from None

    def _write(self, index: int, values: list[Any], numbers: list[int]) -> None:
        pool = self.packer.pools[index]
        if ITEMS not in pool.fields:
            records = [self.fields_of(pool, value) for value in values]
            if any(not record.keys().isdisjoint(pool.unhidden) for record in records):
                raise Misfit
            for name, form in pool.fields.items():
                form.write(self, [record.get(name, MISSING) for record in records], numbers)
            return
        rows = [*map(items_of, values)]
        spans = [
            self._span(index, number, len(row)) for number, row in zip(numbers, rows, strict=True)
        ]
        if any(len(span) != len(row) for span, row in zip(spans, rows, strict=True)):
            self.differs(pool.name)
        elif (items := pool.fields[ITEMS]) is not None:
            places = spans[0] if len(spans) == 1 else [place for span in spans for place in span]
            held = rows[0] if len(rows) == 1 else [item for row in rows for item in row]
            if pool.has_vacancies:
                places = [at for at, item in zip(places, held, strict=True) if item is not VACANT]
                held = [item for item in held if item is not VACANT]
            items.write(self, held, places)

    def _span(self, index: int, number: int, length: int) -> Places:
        """Where the items of one vector go."""
        pool = self.packer.pools[index]
        if pool.struct:
            step = pool.struct.size
            if pool.length is None:
                items = self.allocate(length * step)
                for cell, value in zip(pool.header, (length, length, items), strict=True):
                    self.put(cell, [number], [value])
                number = items
            count = length if pool.length is None else pool.length
            return range(number, number + count * step, step) if step else [number] * count
        if pool.lengths and pool.length is not None:
            if length > pool.length:
                raise Misfit
            self.put(pool.lengths, [number], [length])
            return range(number * pool.length, number * pool.length + length)
        if pool.starts is None:
            return range(number * (pool.length or 0), (number + 1) * (pool.length or 0))
        if not pool.is_loose:
            return range(*pool.starts.data[number : number + 2])
        start = self._counts.get(~index, 0)
        self._counts[~index] = start + length
        self.put(pool.starts, [number, number + 1], [start, start + length])
        return range(start, start + length)


class Reader:
    """Makes Python's values from a slot. What the rules never read comes from `game`."""

    def __init__(self, packer: Packer, game: Any, state: bytes, move: bytes) -> None:
        self.packer, self.game, self._state, self._move = packer, game, state, move
        self._made: dict[tuple[int, int], Any] = {}
        self._root: Packing | None = None

    @property
    def root(self) -> Packing:
        if self._root is None:
            self._root = Packing(self.packer, self.game, bytes(self.packer.sizes.flat_size))
            self._root.run()
        return self._root

    def _heap(self, address: int, count: int) -> bytes:
        sizes = self.packer.sizes
        if address < sizes.image_at:
            return sizes.shared[address : address + count]
        if address < sizes.image_at + sizes.room:
            return self._state[sizes.flat_size + 8 + address - sizes.image_at :][:count]
        return self._move[sizes.move_size + 8 + address - sizes.image_at - sizes.room :][:count]

    def get(self, cell: Cell, place: int) -> int:
        if cell.home is Home.CONSTANT:
            return cell.data[place]
        if cell.home is Home.PARAMETER:
            return self.root.parameters[cell.offset][1][place]
        if cell.home is Home.HEAP:
            content = self._heap(place + cell.offset, cell.size)
        else:
            start = cell.offset + place * cell.size
            content = (self._move if cell.home is Home.MOVE else self._state)[start:][: cell.size]
        return int.from_bytes(content, "little", signed=cell.low < 0) if cell.size else cell.low

    def text(self, code: int) -> str:
        if code >= 0:
            return self.packer.texts.text_of(code)
        return self.packer.texts.read(self._heap(-code >> texts.LENGTH_BITS, texts.length_of(code)))

    def object_at(self, index: int, address: int) -> Any:
        key, pool = (index, address), self.packer.pools[index]
        if key in self._made or key in self.packer.known:
            return self._made.get(key, self.packer.known.get(key))
        if not pool.is_open and not pool.is_changed and key in self.root.objects:
            return self.root.objects[key]
        if ITEMS not in pool.fields:
            made = self._made[key] = self._blank(pool, key)
            self._made[key] = self.fill(made, self._fields(pool, address))
            return self._made[key]
        form = pool.fields[ITEMS]
        if is_a(pool.kind, list):
            self._made[key] = list.__new__(pool.kind)
        items = [form and form.read(self, place) for place in self._places(pool, address)]
        if key in self._made:
            list.extend(self._made[key], items)
        elif isinstance(pool.kind, type):
            self._made[key] = tuple.__new__(pool.kind, items)
        else:
            self._made[key] = sys.modules["numpy"].array(items, pool.kind)
        return self._made[key]

    def _fields(self, pool: PoolForm, address: int) -> dict[str, Any]:
        own = _readable(pool)
        if not pool.domain:
            return {name: form.read(self, address) for name, form in own.items()}
        words, slots = own.pop(pool.words, None), own.pop("_values", None)
        fields = {name: form.read(self, address) for name, form in own.items()}
        taken = places_in(words.read(self, address)) if words else []
        fields["_keys"] = [*map(pool.domain.key_at, taken)]
        if slots:
            vector = self.packer.pools[slots.pool]
            places, form = (
                [*self._places(vector, self.get(slots.cell, address))],
                vector.fields[ITEMS],
            )
            fields["_values"] = [form.read(self, places[place]) for place in taken]
        return fields

    def _blank(self, pool: PoolForm, key: tuple[int, int]) -> Any:
        objects = self.root.objects
        others = (value for (index, _), value in objects.items() if index == key[0])
        like = next(others, None) if pool.is_open else objects.get(key)
        made = contents.built_in_base(pool.kind).__new__(pool.kind)  # type: ignore[call-overload]
        if like is not None and isinstance(like, dict | set | deque):
            return copy.copy(like)
        return self.fill(made, {**attributes(like)}) if like is not None else made

    @staticmethod
    def fill(record: Any, fields: dict[str, Any]) -> Any:
        for name in [name for name, value in fields.items() if value is MISSING]:
            del fields[name]
            with contextlib.suppress(AttributeError):
                object.__delattr__(record, name)
        return contents.refill(record, fields)

    def _places(self, pool: PoolForm, address: int) -> Iterator[int]:
        if pool.starts:
            return iter(range(self.get(pool.starts, address), self.get(pool.starts, address + 1)))
        length = pool.length
        if not pool.struct:
            count = self.get(pool.lengths, address) if pool.lengths else length or 0
            return iter(range(first := address * (length or 0), first + count))
        if length is None:
            length, _, address = (self.get(cell, address) for cell in pool.header)
        return (address + place * pool.struct.size for place in range(length))


def read_move(packer: Packer, form: Form, game: Any, state: bytes, move: bytes) -> Any:
    """The move that a slot holds, as a value that is like the game's own."""
    return form.read(Reader(packer, game, state, move), 0)
