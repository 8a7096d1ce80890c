"""Routines that walk the objects of each open pool: to copy them, and to hash what they hold.

One copier serves `copy.deepcopy`, and the compacting of a state or a move into its image. The order
of the walk alone decides an image's bytes, so equal positions hash alike.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from outplay.compiler import contents
from outplay.compiler.back.assembly import Assembly, Number
from outplay.compiler.back.hashing import mixed
from outplay.compiler.back.support import EPOCH_SHIFT
from outplay.compiler.contents import ITEMS, is_a
from outplay.compiler.forms import PoolForm
from outplay.compiler.ir import Cell
from outplay.compiler.layout import HEADER_BYTES, Sizes, is_moving, register_at

ADDRESS_MASK = (1 << EPOCH_SHIFT) - 1
VECTOR = 32  # bytes
SPARE = VECTOR + 4  # that a walk may write past its limit


class Purpose(IntEnum):
    DEEP_COPY = 0
    STATE = 1
    MOVE = 2
    FAILED = 3  # a move refers to an object of the state
    CLONE = 4  # as `Game.copy` does: a deep copy that shares the constants


class HeapAssembly(Assembly):
    """Code that has the rules' memory as `%memory`."""

    def register(self, name: str) -> str:
        return self.offset("%memory", register_at(name))

    def read(self, name: str) -> str:
        return self.do(f"load i64, ptr {self.register(name)}")

    def fixed(self, name: str) -> str:
        """A register that stays the same while a task runs."""
        return self.do(f"load i64, ptr {self.register(name)}, !invariant.load !{{}}")

    def set(self, name: str, value: object) -> None:
        self.line(f"store i64 {value}, ptr {self.register(name)}")

    def call(self, routine: str, *args: object, gives: str = "i64") -> str:
        listed = "".join(f", i64 {arg}" for arg in args)
        return self.do(f"call {gives} @{routine}(ptr %memory{listed})")

    def at(self, address: object) -> str:
        return self.call("at", address, gives="ptr")

    def copy_bytes(self, to: str, source: str, count: object) -> None:
        self.line(f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {count}, i1 0)")

    def copy_vectors(self, to: str, source: str, count: str) -> None:
        """Quicker than a call for few bytes, but it copies up to `VECTOR` too many. The loads are
        volatile, so that LLVM does not make a call of it."""
        rounded = self.do(f"add i64 {count}, {VECTOR - 1}")
        with self.repeated(self.do(f"udiv i64 {rounded}, {VECTOR}")) as place:
            skip, kind = self.do(f"mul i64 {place}, {VECTOR}"), f"<{VECTOR} x i8>"
            part = self.do(f"load volatile {kind}, ptr {self.offset(source, skip)}, align 1")
            self.line(f"store {kind} {part}, ptr {self.offset(to, skip)}, align 1")

    def fetch(self, cell: Cell, at: str) -> Number:
        if not cell.size:
            return Number(str(cell.low), 64, cell.low < 0)
        bits = 8 * cell.size
        return Number(self.do(f"load i{bits}, ptr {at}, align 1"), bits, cell.low < 0)

    def move_pointer(self, cell: Cell, at: str) -> None:
        """Copies what a cell points to, and points it at the copy."""
        routine = "copy.text" if cell.points_to is str else f"copy.{cell.points_to}"
        old, bits = self.resize(self.fetch(cell, at), 64), 8 * cell.size
        with self.only_if(self.do(f"icmp {'slt' if cell.points_to is str else 'ne'} i64 {old}, 0")):
            new = self.resize(Number(self.call(routine, old), 64, True), bits)
            self.line(f"store i{bits} {new}, ptr {at}, align 1")

    def mix_cell(self, total: str, cell: Cell, at: str, depth: str) -> str:
        text, bits, signed = number = self.fetch(cell, at)
        if is_moving(cell):
            routine = "loose.text" if cell.points_to is str else f"loose.{cell.points_to}"
            return mixed(self, total, self.call(routine, self.resize(number, 64), depth))
        for low in range(0, bits if cell.size else 0, 64):
            part = Number(self.do(f"lshr i{bits} {text}, {low}"), bits, signed)
            total = mixed(self, total, self.resize(part, 64))
        return total


class _Walk(HeapAssembly):
    def __init__(self, declarations: set[str], pools: list[PoolForm], sizes: Sizes) -> None:
        super().__init__(declarations)
        self.pools, self.sizes = pools, sizes
        self.start("entry")

    def text(self, name: str, more: str = "") -> str:
        head = f"define i64 @{name}(ptr %memory, i64 %address{more}) nounwind {{"
        return "\n".join([head, *self.lines, "}"])

    def leave_if(self, condition: str, answer: str) -> None:
        with self.only_if(condition, ends=True):
            self.line(f"ret i64 {answer}")

    def items(self, pool: PoolForm, address: str) -> tuple[str, str]:
        """How many structs an object has, and their address."""
        if ITEMS not in pool.fields or pool.length is not None:
            return str(1 if pool.length is None else pool.length), address
        length, _, items = (
            self.resize(self.fetch(cell, self.offset(self.at(address), cell.offset)), 64)
            for cell in pool.header
        )
        return length, items

    def forward(self) -> str:
        """Where the note of what has become of the object is kept."""
        place = self.do("shl i64 %address, 1")
        return self.at(self.do(f"add i64 {place}, {self.call('heap_bytes')}"))

    def note_of(self, forward: str) -> tuple[str, str]:
        """Whether the note was made in this walk, and what it says."""
        note = self.do(f"xor i64 {self.do(f'load i64, ptr {forward}')}, {self.read('epoch')}")
        return self.do(f"icmp ule i64 {note}, {ADDRESS_MASK}"), note

    def note(self, forward: str, value: str) -> None:
        note = self.do(f"or i64 {self.read('epoch')}, {value}")
        self.line(f"store i64 {note}, ptr {forward}")

    def claim(self, size: object) -> tuple[str, str]:
        """The address of some new bytes, and a pointer to them."""
        padded = self.do(f"and i64 {self.do(f'add i64 {size}, 3')}, -4")
        whole = self.intrinsic("umax", 64, f"i64 {padded}", "i64 4")
        args = f"ptr {self.register('cursor')}, i64 {self.read('limit')}, i64 {whole}, i64 3"
        address = self.do(f"call i64 @take(ptr %memory, {args})")
        self.leave_if(self.do(f"icmp eq i64 {address}, 0"), "0")
        target = self.do(f"add i64 {self.read('target')}, {address}")
        return address, self.do(f"inttoptr i64 {target} to ptr")

    def copied(self, source: str, size: str, is_fixed: bool = False) -> tuple[str, str]:
        """The same for a copy of some bytes. What pads it is zero."""
        address, pointer = self.claim(size)
        (self.copy_bytes if is_fixed else self.copy_vectors)(pointer, self.at(source), size)
        self.line(f"store i32 0, ptr {self.offset(pointer, size)}, align 1")
        return address, pointer

    def is_for(self, purpose: Purpose) -> str:
        return self.do(f"icmp eq i64 {self.read('purpose')}, {purpose:d}")

    def is_copying(self) -> str:
        return self.do(f"or i1 {self.is_for(Purpose.DEEP_COPY)}, {self.is_for(Purpose.CLONE)}")

    def copier(self, pool: PoolForm) -> None:
        assert pool.struct
        self.leave_if(self.do("icmp eq i64 %address, 0"), "0")
        is_constant = self.do(f"icmp ult i64 %address, {self.sizes.image_at}")
        if pool.is_value:
            self.leave_if(self.do(f"or i1 {self.is_copying()}, {is_constant}"), "%address")
        else:
            self.leave_if(
                self.do(f"icmp ugt i1 {is_constant}, {self.is_for(Purpose.DEEP_COPY)}"), "%address"
            )
        if not pool.is_value:
            inside = self.do(f"sub i64 %address, {self.sizes.image_at}")
            in_state = self.do(f"icmp ult i64 {inside}, {self.fixed('room')}")
            with self.only_if(self.do(f"and i1 {in_state}, {self.is_for(Purpose.MOVE)}")):
                self.set("purpose", f"{Purpose.FAILED:d}")
        is_tuple = is_a(pool.kind, tuple)
        forward = self.forward()
        if not is_tuple:
            self.leave_if(*self.note_of(forward))
        count, source = self.items(pool, "%address")
        size = self.do(f"mul i64 {count}, {pool.struct.size}")
        header = self.claim(HEADER_BYTES) if pool.header else None
        address, pointer = self.copied(source, size, is_fixed=not header)
        if header:
            for cell, value in zip(pool.header, (count, count, address), strict=True):
                narrow = self.do(f"trunc i64 {value} to i32")
                self.line(f"store i32 {narrow}, ptr {self.offset(header[1], cell.offset)}")
            address = header[0]
        if not is_tuple:
            self.note(forward, address)
        if moving := [cell for cell in pool.struct.cells if is_moving(cell) and cell.size]:
            with self.repeated(count) as place:
                item = self.offset(pointer, self.do(f"mul i64 {place}, {pool.struct.size}"))
                for cell in moving:
                    self.move_pointer(cell, self.offset(item, cell.offset))
        self.line(f"ret i64 {address}")

    def text_copier(self) -> None:
        is_short = self.do("icmp sge i64 %address, 0")
        self.leave_if(self.do(f"or i1 {is_short}, {self.is_copying()}"), "%address")
        length = self.call("text_length", "%address")
        address, _ = self.copied(self.do("call i64 @text_address(i64 %address)"), length)
        self.line(f"ret i64 {self.do(f'call i64 @long_text(i64 {address}, i64 {length})')}")

    def _summed(self, count: str, step: Callable[[str, str], str]) -> str:
        self.lines.insert(1, f"{(total := self.fresh())} = alloca i64")
        self.line(f"store i64 {count}, ptr {total}")
        with self.repeated(count) as place:
            self.line(f"store i64 {step(self.do(f'load i64, ptr {total}'), place)}, ptr {total}")
        return self.do(f"load i64, ptr {total}")

    def _mix_item(self, total: str, pool: PoolForm, items: str, place: str, depth: str) -> str:
        assert pool.struct
        item = self.offset(self.at(items), self.do(f"mul i64 {place}, {pool.struct.size}"))
        for cell in pool.struct.cells:
            total = self.mix_cell(total, cell, self.offset(item, cell.offset), depth)
        return total

    def hasher(self, pool: PoolForm) -> None:
        """As `states.position` does, it looks past a dict's order and past second names."""
        self.leave_if(self.do("icmp eq i64 %address, 0"), "0")
        self.leave_if(*self.note_of(forward := self.forward()))  # a cycle, known by its depth
        self.note(forward, "%depth")
        depth = self.do("add i64 %depth, 1")
        if _is_table(pool) and not pool.domain:
            columns = []
            for form in filter(None, map(pool.fields.get, ("_keys", "_values"))):
                at = self.offset(self.at("%address"), form.cell.offset)
                column = self.pools[form.pool]
                columns.append(
                    (column, *self.items(column, self.resize(self.fetch(form.cell, at), 64)))
                )

            def add_entry(total: str, place: str) -> str:
                entry = "1"
                for column, _, items in columns:
                    entry = self._mix_item(entry, column, items, place, depth)
                return self.do(f"add i64 {total}, {entry}")

            total = self._summed(columns[0][1] if columns else "0", add_entry)
        else:
            count, items = self.items(pool, "%address")
            total = self._summed(
                count, lambda sum_, at: self._mix_item(sum_, pool, items, at, depth)
            )
        self.line(f"store i64 0, ptr {forward}")
        self.line(f"ret i64 {mixed(self, total, '1')}")

    def text_hasher(self) -> None:
        self.leave_if(self.do("icmp sge i64 %address, 0"), "%address")
        length = self.call("text_length", "%address")
        total = self._summed(
            length, lambda t, at: mixed(self, t, self.call("text_at", "%address", at))
        )
        self.line(f"ret i64 {total}")


def _is_table(pool: PoolForm) -> bool:
    return is_a(pool.kind, (dict, *contents.SETS))


def walks(declarations: set[str], pools: list[PoolForm], sizes: Sizes, loose: bool) -> list[str]:
    def write(name: str, body: Callable[..., None], *args: Any) -> str:
        body(out := _Walk(declarations, pools, sizes), *args)
        return out.text(name, ", i64 %depth" * name.startswith("loose"))

    found = [write("copy.text", _Walk.text_copier), write("loose.text", _Walk.text_hasher)]
    for number, pool in enumerate(pools):
        if pool.struct:
            found.append(write(f"copy.{number}", _Walk.copier, pool))
            if loose:
                found.append(write(f"loose.{number}", _Walk.hasher, pool))
    return found
