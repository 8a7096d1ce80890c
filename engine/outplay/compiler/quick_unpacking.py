"""Making games from many packed positions, by functions that are written for their program.

Each pool of lists, arrays or plain objects gets one. `packing.Reader` makes whatever else there is.
"""

from __future__ import annotations

import functools
import struct
import sys
from collections.abc import Callable
from typing import Any

from outplay.compiler import forms
from outplay.compiler.contents import ITEMS, built_in_base
from outplay.compiler.domains import members_of
from outplay.compiler.forms import Form, PoolForm
from outplay.compiler.ir import Cell, Home
from outplay.compiler.layout import code_for
from outplay.compiler.packing import Packer, Reader
from outplay.game.states import MISSING, attributes, slot_names


def _may_be_absent(form: Form) -> bool:
    options = getattr(form, "options", [form])
    return any(getattr(one, "constant", None) is MISSING for one in options)


class Unpacker(Reader):
    """It serves a program in the plain layout. What the rules never change comes from `game`, and
    is shared by all the games that it makes."""

    def __init__(self, packer: Packer, game: Any) -> None:
        self.state = memoryview(bytearray(packer.sizes.state_size))
        super().__init__(packer, game, self.state, b"")  # type: ignore[arg-type]
        self._names: dict[str, Any] = {"self": self, "made": self._made, "state": self.state}
        # If so, even what never changes may lead back to the game, which is made anew.
        fields = (form for pool in packer.pools for form in pool.fields.values() if form)
        self._loops = any(map(forms.has_the_game, fields))
        self._shift = packer.sizes.flat_size + 8 - packer.sizes.image_at  # from heap to state
        for number, pool in enumerate(packer.pools):
            self._names[f"pool{number}"] = functools.partial(super().object_at, number)
            if lines := self._maker(number, pool):
                exec("\n ".join([f"def pool{number}(at):", *lines]), self._names)
        self._makers = [self._names[f"pool{number}"] for number in range(len(packer.pools))]
        self._start: Callable[[int], Any] = self._makers[0]

    def unpacked(self) -> Any:
        """The game that is in `state`."""
        self._made.clear()
        return self._start(0)

    def object_at(self, index: int, address: int) -> Any:
        return self._makers[index](address)

    def _name(self, value: object) -> str:
        self._names[name := f"given{len(self._names)}"] = value
        return name

    def _maker(self, number: int, pool: PoolForm) -> list[str]:
        own = self.root.objects | {(0, 0): self.game}
        held = {at: value for (index, at), value in own.items() if index == number}
        if number and not (pool.is_open or pool.is_changed or self._loops):
            return [f"return {self._name(held)}[at]"] * (len(held) >= pool.count)
        generic, key = self._name(self._names[f"pool{number}"]), f"({number}, at)"
        lines = [f"if {key} in made: return made[{key}]"]
        if pool.is_open:
            lines.append(f"if at < {self.packer.sizes.image_at}: return {generic}(at)")
        elif any(index == number for index, _ in self.packer.known):
            return []
        if ITEMS in pool.fields:
            made = self._vector(pool)
            return made and [*lines, *(line.replace("@", key) for line in made), "return new"]
        if pool.kind in (set, frozenset, dict) and {"_keys", "_values"} & {*pool.fields} == (
            {"_keys", "_values"} if pool.kind is dict else {"_keys"}
        ):
            keys, values = (self._value(pool.fields.get(n), "at") for n in ("_keys", "_values"))
            if pool.kind is not dict:
                return [*lines, f"new = made[{key}] = {pool.kind.__name__}({keys})", "return new"]
            filling = f"new.update(zip({keys}, {values}))"
            return [*lines, f"new = made[{key}] = {{}}", filling, "return new"]
        if built_in_base(pool.kind) is not object or slot_names(pool.kind):
            return [] if number else ["return self.packer.unpack(self.game, state)"]
        first = [attributes(one) for one in held.values()]
        kept = dict(zip(held, first, strict=True)) if not pool.is_open else None
        base = f"{self._name(kept)}[at]" if kept else self._name(first[0] if first else {})
        lines.append(f"new = made[{key}] = {self._name(object.__new__)}({self._name(pool.kind)})")
        lines += ["self.game = new"] * (not number) + ["own = new.__dict__", f"own |= {base}"]
        for name, form in pool.fields.items():
            if name in self.packer.given or (kept and self._is_constant(form)):
                continue
            if type(form) is not forms.Ignored:
                lines.append(f"own[{name!r}] = {self._value(form, 'at')}")
            if _may_be_absent(form):
                lines.append(f"if own[{name!r}] is {self._name(MISSING)}: del own[{name!r}]")
        return [*lines, "return new"]

    def _is_constant(self, form: Form) -> bool:
        cells, pools = [*forms.cells_in(form)], self.packer.pools
        is_changed = any(pools[one.pool].is_changed for one in forms.references_in(form))
        is_fixed = all(cell.home in (Home.CONSTANT, Home.PARAMETER) for cell in cells)
        return is_fixed and not is_changed and not self._loops

    def _vector(self, pool: PoolForm) -> list[str]:
        """In its lines, `@` stands for the key of what it makes."""
        form, is_array = pool.fields[ITEMS], not isinstance(pool.kind, type)
        if not form or pool.starts or pool.lengths or not (is_array or pool.kind in (list, tuple)):
            return []
        if pool.struct is None:
            lines, step = [f"count = {pool.length}; first = at * count"], 1
        elif step := pool.struct.size:
            count, _, first = [self._raw(cell, "at") for cell in pool.header] or (pool.length, 0, 0)
            lines = [f"count = {count}; first = {first or 'at'}"]
        else:
            return []
        places = f"range(first, first + count * {step}, {step})"
        items = f"[{self._value(form, 'place')} for place in {places}]"
        if isinstance(form, forms.Typed) and (run := self._run(form, step)):
            is_raw = form.types == [int] or (is_array and pool.kind.kind in "biuf")
            items = (
                f"{run}.tolist()"
                if is_raw and not is_array
                else run
                if is_raw
                else f"map({self._name(self._converter(form))}, {run})"
            )
        elif pool.kind is list and (rows := self._rows(form)):
            return [*lines, *rows]
        if is_array:
            array = self._name(sys.modules["numpy"].array)
            is_numeric = pool.kind.kind in "biuf"
            return [
                *lines,
                f"new = made[@] = {array}({items}, {self._name(pool.kind)})",
            ] * is_numeric
        if pool.kind is list and any(forms.references_in(form)):  # an item may lead back to it
            return [*lines, "new = made[@] = []", f"new += {items}"]
        made = items if pool.kind is list and not items.startswith("map(") else None
        return [*lines, f"new = made[@] = {made or f'{pool.kind.__name__}({items})'}"]

    def _rows(self, form: Form) -> list[str]:
        """The rows of a board that stay where they are, and that nothing else leads to, are cut
        from one list."""
        if type(form) is not forms.Reference or form.cell.home is not Home.CONSTANT:
            return []
        pool, places = self.packer.pools[form.pool], form.cell.data
        fields = (field for one in self.packer.pools for field in one.fields.values() if field)
        ways = sum(one.pool == form.pool for field in fields for one in forms.references_in(field))
        cell, size = getattr(item := pool.fields.get(ITEMS), "cell", None), pool.length
        if pool.kind is not list or ways > 1 or len({*places}) < len(places) or not size:
            return []
        if not (isinstance(item, forms.Typed) and cell and cell.home is Home.STATE):
            return []
        if type(item) is forms.Real or not (code := code_for(cell)) or self.packer.known:
            return []
        run, rows = self._view(cell, code), [slice(at * size, (at + 1) * size) for at in places]
        mapped = f"[*map({self._name(self._converter(item))}, {run})]"
        return [
            f"cells = {f'{run}.tolist()' if item.types == [int] else mapped}",
            f"new = made[@] = [*map(cells.__getitem__, {self._name(rows)}[first : first + count])]",
        ]

    def _run(self, form: forms.Typed, step: int) -> str | None:
        """The numbers of a vector's items, which lie side by side."""
        cell = form.cell
        if not (code := "d" if type(form) is forms.Real else code_for(cell)):
            return None
        if cell.home is Home.HEAP and step == cell.size:
            start = f"first + {self._shift}"
            return f"state[{start} : {start} + count * {step}].cast({code!r})"
        return f"{self._view(cell, code)}[first : first + count]" * (cell.home is Home.STATE)

    def _view(self, cell: Cell, code: Any) -> str:
        return self._name(self.state[cell.offset :][: cell.count * cell.size].cast(code))

    def _raw(self, cell: Cell, place: str, code: str | None = None) -> str:
        code = code or code_for(cell)
        if cell.home is Home.CONSTANT:
            return f"{self._name(cell.data)}[{place}]"
        if code and cell.home is Home.STATE:
            return f"{self._view(cell, code)}[{place}]"
        if code and cell.home is Home.HEAP:
            read = self._name(struct.Struct(f"<{code}").unpack_from)
            return f"{read}(state, {place} + {cell.offset + self._shift})[0]"
        return f"self.get({self._name(cell)}, {place})"

    def _converter(self, form: forms.Typed) -> Callable[[Any], Any]:
        if type(form) is forms.Enumerated:
            return members_of(form.types[0]).__getitem__
        if type(form) is forms.Written:
            return self.text if form.cell.low < 0 else functools.cache(self.text)
        return functools.cache(form.typed) if type(form) is forms.Whole else form.types[0]

    def _value(self, form: Form | None, place: str) -> str:
        if form is None:
            return "()"
        if type(form) is forms.Real and form.cell.size == 8 and form.cell.home is not Home.CONSTANT:
            if form.cell.home is not Home.PARAMETER:
                return f"{self._name(form.types[0])}({self._raw(form.cell, place, 'd')})"
        elif isinstance(form, forms.Typed) and type(form) is not forms.Real:
            raw = self._raw(form.cell, place)
            return raw if form.types == [int] else f"{self._name(self._converter(form))}({raw})"
        elif type(form) is forms.Same:
            return self._name(form.constant)
        elif type(form) is forms.Reference:
            return f"pool{form.pool}({self._raw(form.cell, place)})"
        elif type(form) is forms.Parts and form.kind is not range:
            parts = f"({''.join(self._value(part, place) + ', ' for part in form.parts)})"
            return (
                parts if form.kind is tuple else f"tuple.__new__({self._name(form.kind)}, {parts})"
            )
        elif type(form) is forms.OneOf:
            which, (*others, last) = self._raw(form.cell, place), form.options
            tests = (
                f"{self._value(o, place)} if {which} == {n} else " for n, o in enumerate(others)
            )
            return f"({''.join(tests)}{self._value(last, place)})"
        elif type(form) is forms.Grid and (shape := self._shape(form)):
            return f"{self._value(form.elements, place)}.reshape({shape})"
        return f"{self._name(form.read)}(self, {place})"

    def _shape(self, form: forms.Grid) -> tuple[int, ...] | None:
        """Of an array that is always the whole of its elements, row by row."""
        pool = self.packer.pools[form.elements.pool]
        offset, *sizes = (getattr(size, "number", None) for size in form.sizes)
        if None in sizes or offset != 0 or not (pool.is_open or pool.is_changed):
            return None
        shape, stride = sizes[: len(sizes) // 2], 1
        for length, given in zip(shape[::-1], sizes[::-1], strict=False):
            if given != stride:
                return None
            stride *= length  # type: ignore[operator]
        return (*shape,) if stride == pool.length else None  # type: ignore[arg-type]
