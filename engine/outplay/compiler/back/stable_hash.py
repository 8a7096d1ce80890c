"""Code that gives a compiled state the hash that `game.stable_hash` gives the game itself.

Each pool gets a function for each part that its objects may stand in. A state that has no hash,
because it holds something that only Python can read, gets a key of 0.
"""

from __future__ import annotations

import contextlib
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from typing import Any

from outplay.compiler import forms, texts
from outplay.compiler.back.assembly import ANSWER, Number, constant, constant_table
from outplay.compiler.back.hashing import StableHashAssembly
from outplay.compiler.back.walks import HeapAssembly
from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.domains import members_of
from outplay.compiler.forms import Form, PoolForm, Reference
from outplay.compiler.ir import Cell, Home
from outplay.compiler.packing import Packer
from outplay.compiler.parts import attributes_in, is_container, names_of_types
from outplay.game import stable_hash
from outplay.game.codecs.base import CODECS
from outplay.game.stable_hash import EVERYTHING, HashScheme, Part, name_for, word_for
from outplay.game.states import MISSING

MOST_SHARED = 256  # objects of one position
_PARAMETERS = "ptr %memory, ptr %slot, ptr noalias %sums, ptr noalias %seen"
_ARGUMENTS = _PARAMETERS.replace(" noalias", "")
_DECLARATIONS = {"declare i64 @llvm.fptosi.sat.i64.f64(double)"}


class _Module:
    def __init__(self, packer: Packer, parts: tuple[Part, ...]) -> None:
        self.packer, self.parts = packer, parts
        self.declarations = {*_DECLARATIONS}
        self.tables: dict[tuple[int, ...], str] = {}
        self.wanted: list[tuple[int, int]] = []  # a pool and a part


class _Hasher(StableHashAssembly, HeapAssembly):
    def __init__(self, module: _Module) -> None:
        super().__init__(module.declarations)
        self.module, self.pools, self.sizes = module, module.packer.pools, module.packer.sizes
        self.start("entry")
        self.line("%letters = alloca i64")
        self.line("%totals = alloca [2 x i64]")

    # Reading, as `packing.Reader` does

    def _heap(self, address: str) -> str:
        """An image is read where it lies, in its slot."""
        sizes = self.sizes
        image = self.offset("%slot", sizes.state_at + sizes.flat_size + 8)
        own = self.do(f"getelementptr i8, ptr {image}, i64 {self._sum(address, -sizes.image_at)}")
        shared = self.offset("%memory", self._sum(address, sizes.heap_at))
        is_shared = self.do(f"icmp ult i64 {address}, {sizes.image_at}")
        return self.do(f"select i1 {is_shared}, ptr {shared}, ptr {own}")

    def _sum(self, start: object, count: object, step: object = 1) -> str:
        return self.do(f"add i64 {start}, {self.do(f'mul i64 {count}, {step}')}")

    def _table(self, words: list[int], place: str) -> str:
        tables = self.module.tables
        table = tables.setdefault((*words, 0), f"@hash.table{len(tables)}")
        return self.offset(table, self._sum(0, place, 8))

    def _get(self, cell: Cell, place: str) -> Number:
        if cell.home is Home.HEAP:
            return self.fetch(cell, self._heap(self._sum(place, cell.offset)))
        if cell.home is Home.CONSTANT:
            size = -(-cell.size // 8)
            words = [number >> 64 * at for number in cell.data for at in range(size)]
            return self.fetch(cell, self._table(words, self._sum(0, place, size)))
        if cell.home is Home.PARAMETER:
            base = self.do(f"load ptr, ptr {self.offset('%memory', cell.offset)}")
        else:
            base = self.offset("%slot", self.sizes.state_at + cell.offset)
        return self.fetch(cell, self.offset(base, self._sum(0, place, cell.size)))

    def _word(self, cell: Cell, place: str) -> str:
        return self.resize(self._get(cell, place), 64)

    def _span(self, pool: PoolForm, address: str) -> tuple[str, str, int]:
        """The number of a vector's items, the place of the first, and the step between them."""
        if pool.starts:
            first, end = (self._word(pool.starts, self._sum(address, n)) for n in (0, 1))
            return self._sum(end, first, -1), first, 1
        if not pool.struct:
            return str(pool.length or 0), self._sum(0, address, pool.length or 0), 1
        if pool.length is not None:
            return str(pool.length), address, pool.struct.size
        length, _, items = (self._word(cell, address) for cell in pool.header)
        return length, items, pool.struct.size

    # Values, as `game.stable_hash.Writer` takes them

    def begin(self) -> None:
        self.line("store i64 0, ptr %seen")
        self.set_sums(("0", "0"))

    def give_up(self) -> None:
        self.line(f"store i64 {MOST_SHARED + 1}, ptr %seen")

    def _named(self, name: str) -> None:
        self.add(stable_hash.NAME, constant(word_for(name), 64))

    def _items_part(self, part: int) -> int:
        return part if part == EVERYTHING else self.module.parts[part].items

    def value(self, form: Form | None, place: str, part: int, name: str | None = None) -> None:
        """`name` is that of the attribute, if the value is one's."""
        if isinstance(form, forms.OneOf):
            chosen = self._word(form.cell, place)
            for number, option in enumerate(form.options):
                with self.only_if(self.do(f"icmp eq i64 {chosen}, {number}")):
                    self.value(option, place, part, name)
        elif form and getattr(form, "constant", None) is not MISSING:
            if name is not None:
                self.add(stable_hash.FIELD, constant(word_for(name), 64))
            self._single(form, place, part)

    def _single(self, form: Form, place: str, part: int) -> None:
        marked = () if part == EVERYTHING else self.module.parts[part].marked
        for name in names_of_types(form).intersection(marked):
            self._named(name)
        match form:
            case forms.Whole():
                self.add_whole(self._get(form.cell, place))
            case forms.Real():
                self._real(self._word(form.cell, place))
            case forms.Written():
                self._text(self._word(form.cell, place))
            case forms.Enumerated():
                words = [word_for(name_for(one)) for one in members_of(form.types[0])]
                at = self._table(words, self._word(form.cell, place))
                self.add(stable_hash.NAME, self.do(f"load i64, ptr {at}"))
            case forms.Same():
                self._named(name_for(form.constant))
            case forms.Itself():
                self._named("self")
            case forms.Size():
                self.add(stable_hash.INT, str(form.number))
            case forms.Parts():
                self.add(stable_hash.SEQUENCE, str(len(form.parts)))
                for one in form.parts:
                    self.value(one, place, self._items_part(part))
            case forms.Grid():
                self._grid(form, place, part)
            case Reference():
                wanted = self.module.wanted
                if (form.pool, part) not in wanted:
                    wanted.append((form.pool, part))
                address = self._word(form.cell, place)
                self.line(f"call void @hash.{form.pool}.{part + 1}({_ARGUMENTS}, i64 {address})")
            case _:
                self.give_up()

    def _real(self, bits: str) -> None:
        real = self.do(f"bitcast i64 {bits} to double")
        whole = self.do(f"call i64 @llvm.fptosi.sat.i64.f64(double {real})")
        is_same = self.do(f"fcmp oeq double {real}, {self.do(f'sitofp i64 {whole} to double')}")
        is_small = self.do(f"icmp ult i64 {self._sum(whole, (1 << 53) - 1)}, {(1 << 54) - 1}")
        is_whole = self.do(f"and i1 {is_same}, {is_small}")
        tag = self.select(
            is_whole, 64, constant(stable_hash.INT, 64), constant(stable_hash.REAL, 64)
        )
        self.add(tag, self.select(is_whole, 64, whole, bits))

    def _text(self, code: str) -> None:
        is_long, long = self.do(f"icmp slt i64 {code}, 0"), self._sum(0, code, -1)
        zeros = self.intrinsic("ctlz", 64, f"i64 {code}", "i1 false")
        short = self.do(f"lshr i64 {self._sum(71, zeros, -1)}, 3")
        length = self.select(is_long, 64, self.do(f"and i64 {long}, {texts.LONGEST}"), short)
        address = self.select(is_long, 64, self.do(f"lshr i64 {long}, {texts.LENGTH_BITS}"), "0")
        self.line(f"store i64 {code}, ptr %letters")
        letters = self.do(f"select i1 {is_long}, ptr {self._heap(address)}, ptr %letters")
        self.add(stable_hash.TEXT, length)
        with self.repeated(length) as place:
            byte = self.do(
                f"zext i8 {self.do(f'load i8, ptr {self.offset(letters, place)}')} to i64"
            )
            at = self._table([*map(ord, self.module.packer.texts.alphabet)], byte)
            self.add(stable_hash.INT, self.do(f"load i64, ptr {at}"))

    def _grid(self, form: forms.Grid, place: str, part: int) -> None:
        pool, address = self.pools[form.elements.pool], self._word(form.elements.cell, place)
        offset, *sizes = (
            str(one.number) if isinstance(one, forms.Size) else self._word(one.cell, place)  # type: ignore[attr-defined]
            for one in form.sizes
        )
        with self._if_again(form.elements.pool, address, part):
            self.add(stable_hash.INT, offset)
        _, first, step = self._span(pool, address)
        with contextlib.ExitStack() as loops:
            for length, stride in zip(
                sizes[: len(sizes) // 2], sizes[len(sizes) // 2 :], strict=True
            ):
                self.add(stable_hash.SEQUENCE, length)
                offset = self._sum(offset, loops.enter_context(self.repeated(length)), stride)
            self.value(pool.fields[ITEMS], self._sum(first, offset, step), self._items_part(part))

    @contextlib.contextmanager
    def _if_again(self, pool: int, address: str, part: int) -> Iterator[None]:
        """`%seen` holds the number of objects that have been met, and then those objects."""
        kind, found = self.pools[pool].kind, "0"
        if part == EVERYTHING:
            is_shared = not isinstance(kind, type) or CODECS[kind].has_identity
        else:
            is_shared = self.module.parts[part].is_shared
        if is_shared and not is_a(kind, tuple):
            this = self._sum(address, pool << 32)
            found = self.do(f"call i64 @hash.meet(ptr %seen, i64 {this})")
        with self.only_if(self.do(f"icmp ne i64 {found}, 0")):
            self.add(stable_hash.AGAIN, self._sum(found, -1))
            yield

    def object(self, number: int, part: int) -> str:
        pool, inner = self.pools[number], self._items_part(part)
        with self._if_again(number, "%address", part):
            self.line("ret void")
            self.start(self.fresh()[1:])
        if ITEMS in pool.fields:
            self._sequence([(pool, "%address")], inner)
        else:
            if is_container(pool):
                is_ordered = part != EVERYTHING and self.module.parts[part].is_ordered
                self._container(pool, inner, is_ordered)
            else:
                self._named(pool.kind.__name__)
            self.fields(attributes_in(pool), "%address", part)
            self.add(stable_hash.END, "0")
        head = f"define void @hash.{number}.{part + 1}({_PARAMETERS}, i64 %address) nounwind {{"
        return "\n".join([head, *self.lines, "ret void", "}"])

    def fields(self, own: dict[str, Form], place: str, part: int) -> None:
        listed = self.module.parts[part].fields if part >= 0 else [(n, part) for n in sorted(own)]
        for name, inner in listed:
            self.value(own.get(name), place, inner, name)

    def _container(self, pool: PoolForm, part: int, is_ordered: bool) -> None:
        names = ["_items"] if issubclass(pool.kind, deque) else ["_keys"]
        lists: list[Any] = [
            *map(pool.fields.get, names + ["_values"] * issubclass(pool.kind, dict))
        ]
        if not all(type(one) is Reference for one in lists):
            return self.give_up()
        columns = [(self.pools[one.pool], self._word(one.cell, "%address")) for one in lists]
        if issubclass(pool.kind, deque | (dict if is_ordered else OrderedDict)):
            return self._sequence(columns, part)
        count, write = self._rows(columns, part)
        outer, totals = self.sums(), "%totals"
        self.set_sums(("0", "0"), totals)
        with self.repeated(count) as place:
            self.set_sums(("0", "0"))
            write(place)
            self.add(stable_hash.END, "0")
            self.set_sums([*map(self._sum, self.sums(), self.sums(totals))], totals)
        self.set_sums(outer)
        for total in self.sums(totals):
            self.add(stable_hash.BAG, total)

    def _sequence(self, columns: list[tuple[PoolForm, str]], part: int) -> None:
        count, write = self._rows(columns, part)
        self.add(stable_hash.SEQUENCE, self._sum(0, count, len(columns)))
        with self.repeated(count) as place:
            write(place)

    def _rows(
        self, columns: list[tuple[PoolForm, str]], part: int
    ) -> tuple[str, Callable[[str], None]]:
        """The length of some vectors, and a function that takes in each one's item at a place."""
        spans = [self._span(pool, address) for pool, address in columns]

        def write(place: str) -> None:
            for (pool, _), (_, first, step) in zip(columns, spans, strict=True):
                self.value(pool.fields[ITEMS], self._sum(first, place, step), part)

        return spans[0][0], write


# An object's number from 1 if it has been met, and otherwise 0. With no room left, it has been.
_MEET = f"""define i64 @hash.meet(ptr %seen, i64 %this) nounwind {{
entry:
  %count = load i64, ptr %seen
  %is.full = icmp uge i64 %count, {MOST_SHARED}
  br i1 %is.full, label %full, label %look
look:
  %done = phi i64 [0, %entry], [%place, %compare]
  %place = add i64 %done, 1
  %at = getelementptr i64, ptr %seen, i64 %place
  %is.new = icmp eq i64 %done, %count
  br i1 %is.new, label %new, label %compare
compare:
  %other = load i64, ptr %at
  %is.same = icmp eq i64 %other, %this
  br i1 %is.same, label %again, label %look
again:
  ret i64 %place
new:
  store i64 %this, ptr %at
  store i64 %place, ptr %seen
  ret i64 0
full:
  store i64 {MOST_SHARED + 1}, ptr %seen
  ret i64 1
}}"""


def write_stable_hash(packer: Packer, hash_scheme: HashScheme) -> str:
    """It defines `@rules.stable_hash`. The settings must be ones that the rules can change."""
    module, own = _Module(packer, hash_scheme.parts), attributes_in(packer.pools[0])
    out = _Hasher(module)
    out.line(f"%seen = alloca [{MOST_SHARED + 1} x i64]")
    out.line("%sums = alloca [2 x i64]")
    for name, hashed in hash_scheme.settings:
        out.begin()
        out.value(own[name], "0", EVERYTHING)
        for found, wanted in zip(out.end_hash(), hashed, strict=True):
            with out.only_if(out.do(f"icmp ne i64 {found}, {wanted}"), ends=True):
                out.answer([])
    out.begin()
    out.fields(own, "0", 0)
    key, check = out.end_hash()
    is_whole = out.do(f"icmp ule i64 {out.do('load i64, ptr %seen')}, {MOST_SHARED}")
    out.answer([out.select(is_whole, 64, key, "0"), check])
    functions = [
        f"define {ANSWER} @rules.stable_hash(ptr %memory, ptr %slot) nounwind {{",
        *out.lines,
        "}",
    ]
    functions += (_Hasher(module).object(pool, part) for pool, part in module.wanted)
    functions += (constant_table(name, words, 8) for words, name in module.tables.items())
    return "\n".join([*sorted(module.declarations), _MEET, *functions])
