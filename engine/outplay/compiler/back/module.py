"""A game's rules as one module of LLVM's assembly text.

Every rule call becomes `{fault, a, b, c} @rules.NAME(worker, memory, values, slot, other, ply)`.
One that uses the heap first brings in the images that it reads, and then compacts those it writes.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from outplay.compiler.back import support
from outplay.compiler.back.assembly import ANSWER, constant_table
from outplay.compiler.back.emit import Function, Shared
from outplay.compiler.back.hashing import hash_words, mixed, packed_words, weighted
from outplay.compiler.back.lanes import write_lanes
from outplay.compiler.back.walks import SPARE, Purpose, walks
from outplay.compiler.forms import PoolForm
from outplay.compiler.ir import (
    LARGE_MOVE,
    STORES,
    Cell,
    Fault,
    Functions,
    Home,
    Op,
    Site,
    Var,
    Where,
    bits_for,
)
from outplay.compiler.layout import FEW, OVERREAD, Sizes, extent, filled, is_moving
from outplay.compiler.ranges import span
from outplay.searches.rule_calls import KEY, LISTING, MOVE, OPTION, PLAY, RULE_CALLS

_ON_HEAP = {Op.ALLOCATE, Op.RESERVE, Op.GROW, Op.SLIDE, Op.ZERO, Op.COPY}
_MOST_COMPARED = 1024  # bytes of a cell that are read one word after another, with no loop
_MOST_STACKS = 16  # of which the lengths are compared one by one
_MOST_BY_VECTORS = 2048  # bytes of an image that is copied without a call
_SHARED_MOVE = "a move is an object of the state; give its coordinates or its number instead"


class Module(NamedTuple):
    text: str
    rule_calls: list[str]  # that it answers
    lanes: list[str]  # those that it also answers in lanes
    sites: list[Site]  # where it may stop
    lines: list[Where]  # by the numbers in its marks


def uses_heap(var: Var) -> bool:
    if var.op.startswith("text"):
        return var.low < 0 or any(span(arg)[0] < 0 for arg in var.args)
    return var.op in _ON_HEAP or bool(var.cell and var.cell.home is Home.HEAP)


def _reshapes(var: Var) -> bool:
    """Whether it may change which objects a position holds, or their sizes."""
    if var.op is Op.STORE and var.cell and (var.cell.in_state or var.cell.home is Home.STATE):
        return is_moving(var.cell) or var.about == "length"
    return False


class _RuleCall(Function):
    """What surrounds a rule call's body, or the whole of one that hashes the state."""

    def __init__(self, shared: Shared, name: str, ops: list[Var], where: Where) -> None:
        super().__init__(shared, name)
        self._ops, self._where, self._sizes = ops, where, shared.sizes
        self._state = [cell for cell in shared.cells if cell.home is Home.STATE]
        self._moves = [c for c in shared.cells if c.home is Home.MOVE and is_moving(c)]
        self._has_image = any(map(is_moving, self._state))

    def _move_at(self) -> str:
        """Where a move's image lies on the heap, which is after the state's."""
        return self.do(f"add i64 {self.fixed('room')}, {self._sizes.image_at}")

    def _image(self, slot: str, of_move: bool = False) -> str:
        sizes = self._sizes
        return self.offset(slot, sizes.move_size if of_move else sizes.state_at + sizes.flat_size)

    def _transfer(self, to: str | None, image: str, at: int | str, back: bool = False) -> None:
        """Copies an image to another, or else to the heap or back."""
        length, content = self.do(f"load i64, ptr {image}"), self.offset(image, 8)
        if to:
            self.line(f"store i64 {length}, ptr {to}")
        with self.only_if(self.do(f"icmp ne i64 {length}, 0")):
            other = self.offset(to, 8) if to else self.at(at)
            ends = (content, other) if back else (other, content)
            is_short = self.do(f"icmp ule i64 {length}, {_MOST_BY_VECTORS}")
            with self.only_if(is_short):
                self.copy_vectors(*ends, length)
            with self.only_if(self.do(f"xor i1 {is_short}, true")):
                self.copy_bytes(*ends, length)

    def _compact(
        self, purpose: Purpose, image: str, at: int | str, roots: list[tuple[Cell, str]]
    ) -> None:
        self.line("call void @forget(ptr %memory)")
        content = self.offset(image, 8)
        self.set("target", self.do(f"sub i64 {self.do(f'ptrtoint ptr {content} to i64')}, {at}"))
        self.set("cursor", at)
        is_move = purpose is Purpose.MOVE
        room = self.do(
            f"sub i64 {self._sizes.move_room if is_move else self.fixed('room')}, {SPARE}"
        )
        self.set("limit", self.do(f"add i64 {at}, {room}"))
        self.set("purpose", f"{purpose:d}")
        for cell, first in roots:
            with self.repeated(str(cell.count if purpose is Purpose.STATE else 1)) as place:
                self.move_pointer(
                    cell, self.offset(first, self.do(f"mul i64 {place}, {cell.size}"))
                )
        used = self.do(f"sub i64 {self.read('cursor')}, {at}")
        site = Site(Fault.NO_ROOM, Where("", 0), LARGE_MOVE if is_move else "")
        self.check(self.do(f"icmp ule i64 {used}, {room}"), site)
        self.line(f"store i32 0, ptr {self.offset(content, used)}")
        length = self.do(f"and i64 {self.do(f'add i64 {used}, 7')}, -8")
        self.line(f"store i64 {length}, ptr {image}")

    def _copy_state(self) -> None:
        for cell in self._state:
            if cell.count <= FEW:  # word by word, so that those overwritten at once cost nothing
                for index in range(cell.count):
                    self.store(cell, [index], self.load(cell, [index], "%other").text)
            elif cell.is_vector:
                self.store_vector(cell, self.load_vector(cell, "%other"))
            else:
                ends = (self.address(cell, [0], slot) for slot in ("%slot", "%other"))
                self.copy_bytes(*ends, extent(cell))  # type: ignore[call-arg]

    def around(self) -> str:
        form, image_at = RULE_CALLS[self.name].form, self._sizes.image_at
        reshapes = self._has_image and any(map(_reshapes, self._ops))
        lists = form is LISTING and bool(self._moves)
        has_heap = reshapes or lists or any(map(uses_heap, self._ops))
        writes = any(v.op is Op.STORE and v.cell and v.cell.in_state for v in self._ops)
        writes |= any(v.op is Op.SLIDE and v.about.in_state for v in self._ops)
        self.start("entry")
        if form is PLAY:
            self._copy_state()
            if self._has_image and not reshapes:
                self._transfer(self._image("%slot"), self._image("%other"), 0)
        if has_heap:
            self.set("top", self.do(f"add i64 {self._move_at()}, {self._sizes.move_room}"))
            if self._has_image:
                self._transfer(None, self._image("%other" if form is PLAY else "%slot"), image_at)
            if self._moves and form in (PLAY, MOVE, OPTION):
                holder = "%other" if form is OPTION else "%slot"
                self._transfer(None, self._image(holder, of_move=True), self._move_at())
        answer = self.call_function(f"{self.name}.body")
        if form is LISTING:  # a move such as None has no cell, so no store has checked it
            self.require_slots(count := self.do(f"extractvalue {ANSWER} {answer}, 1"), "ule")
            if lists:
                self._compact_moves(count)
        if reshapes:
            roots = [(cell, self.address(cell, [0])) for cell in self._state if is_moving(cell)]
            self._compact(Purpose.STATE, self._image("%slot"), image_at, roots)
        elif writes and self._has_image:
            self._transfer(None, self._image("%slot"), image_at, back=True)
        self.line(f"ret {ANSWER} {answer}")
        # Calls reuse the heap for objects of other pools, so none may be merged with another.
        return self.finish("noinline" if has_heap else "alwaysinline")

    def _compact_moves(self, count: str) -> None:
        with self.repeated(count) as place:
            stride = self.fixed("stride")
            slot = self.offset("%other", self.do(f"mul i64 {place}, {stride}"))
            image, needed = self._image(slot, of_move=True), "false"
            roots = [(cell, self.offset(slot, cell.offset)) for cell in self._moves]
            for cell, at in roots:
                test = "slt" if cell.points_to is str else "ne"
                held = self.do(f"icmp {test} i64 {self.do(f'load i64, ptr {at}')}, 0")
                needed = self.do(f"or i1 {needed}, {held}")
            self.line(f"store i64 0, ptr {image}")
            with self.only_if(needed):
                self._compact(Purpose.MOVE, image, self._move_at(), roots)
                site = Site(Fault.NEEDS_PYTHON, self._where, _SHARED_MOVE)
                self.check(self.do(f"icmp eq i64 {self.read('purpose')}, {Purpose.MOVE:d}"), site)

    def _sums(self) -> list[str]:
        sums = [self.fresh() for _ in range(2)]
        for seed, total in enumerate(sums):
            self.lines.insert(1, f"{total} = alloca i64")  # in the first block
            self.line(f"store i64 {seed}, ptr {total}")
        return sums

    def _mix_in(self, sums: list[str], start: str, count: str) -> None:
        with self.repeated(count) as place:
            word = self.do(
                f"load i64, ptr {self.do(f'getelementptr i64, ptr {start}, i64 {place}')}"
            )
            for lane, total in enumerate(sums):
                more = mixed(self, self.do(f"load i64, ptr {total}"), word, lane)
                self.line(f"store i64 {more}, ptr {total}")

    def _words(self, cells: list[Cell]) -> list[str]:
        few = [cell for cell in cells if cell.count <= FEW]
        words = packed_words(
            self, [(self.load(c, [i]), span(c)) for c in few for i in range(c.count)]
        )
        for cell in cells:
            if filled(cell) > _MOST_COMPARED:  # LLVM's time grows with the square of a block's
                sums = self._sums()
                self._mix_in(sums, self.address(cell, [0]), str(filled(cell) // 8))
                words += [self.do(f"load i64, ptr {total}") for total in sums]
            elif cell.count > FEW:
                base = self.address(cell, [0])
                offsets = range(0, filled(cell), 8)
                words += [self.do(f"load i64, ptr {self.offset(base, at)}") for at in offsets]
        return words

    def change(self, of_boards: bool) -> str:
        """A hash of the child less its parent. Single words are simply added, so that two which
        change places, as the players' boards may, cancel out. `of_boards` leaves out small numbers
        such as the winner, so that a move which wins is like the same move elsewhere."""
        boards = [cell for cell in self._state if cell.count > 1 or bits_for(*span(cell)) > 8]
        self.start("entry")
        total, slots = "0", ("%slot", "%other")

        def difference(one: str, other: str) -> str:
            words = (self.do(f"load i64, ptr {at}") for at in (one, other))
            return self.do(f"sub i64 {', '.join(words)}")

        for cell in boards if of_boards and (boards or self._has_image) else self._state:
            if cell.room and cell.count <= _MOST_STACKS:  # squares tell which place was filled
                for index in range(cell.count):
                    new, old = (self.resize(self.load(cell, [index], slot), 64) for slot in slots)
                    new, old = (self.do(f"mul i64 {length}, {length}") for length in (new, old))
                    word = weighted(self, self.do(f"sub i64 {new}, {old}"), str(~index << 3))
                    total = self.do(f"add i64 {total}, {word}")
                continue
            starts = [self.address(cell, [0], slot) for slot in slots]
            for at in range(0, min(filled(cell), _MOST_COMPARED), 8):
                word = difference(*(self.offset(start, at) for start in starts))
                if cell.count > FEW or at % cell.size:
                    spot = cell.offset + at if cell.count > FEW else at % cell.size
                    word = weighted(self, word, str(spot))
                total = self.do(f"add i64 {total}, {word}")
        if self._has_image:
            images, kept = [*map(self._image, slots)], self.do("alloca i64")
            self.line(f"store i64 {total}, ptr {kept}")
            sizes = (f"i64 {self.do(f'load i64, ptr {image}')}" for image in images)
            words = self.do(f"lshr i64 {self.intrinsic('umin', 64, *sizes)}, 3")
            with self.repeated(words) as place:
                skip = self.do(f"add i64 {self.do(f'shl i64 {place}, 3')}, 8")
                word = weighted(self, difference(*(self.offset(one, skip) for one in images)), skip)
                more = self.do(f"add i64 {self.do(f'load i64, ptr {kept}')}, {word}")
                self.line(f"store i64 {more}, ptr {kept}")
            total = self.do(f"load i64, ptr {kept}")
        self.answer(hash_words(self, [total])[:1])
        return self.finish("alwaysinline")

    def hashing(self, repeating: Container[Cell] | None) -> str:
        self.start("entry")
        if loosely := repeating is not None:
            self._state = [cell for cell in self._state if cell in repeating]
        if not self._has_image:
            self.answer(hash_words(self, self._words(self._state)))
            return self.finish("alwaysinline")
        sums = self._sums()
        image, moving = self._image("%slot"), [cell for cell in self._state if is_moving(cell)]
        if loosely:
            self._transfer(None, image, self._sizes.image_at)
            self.line("call void @forget(ptr %memory)")
            for cell in moving:
                with self.repeated(str(cell.count)) as place:
                    at = self.offset(
                        self.address(cell, [0]), self.do(f"mul i64 {place}, {cell.size}")
                    )
                    total = self.mix_cell(self.do(f"load i64, ptr {sums[0]}"), cell, at, "0")
                    self.line(f"store i64 {total}, ptr {sums[0]}")
        else:
            count = self.do(f"lshr i64 {self.do(f'load i64, ptr {image}')}, 3")
            self._mix_in(sums, self.offset(image, 8), count)
        words = self._words([cell for cell in self._state if not (loosely and cell in moving)])
        self.answer(hash_words(self, [*words, *(self.do(f"load i64, ptr {t}") for t in sums)]))
        return self.finish("noinline")


def _reached(functions: Functions, name: str) -> list[Var]:
    names, ops = [name], list[Var]()
    for one in names:
        found = [var for block in functions[one] for var in block.ops]
        names += {var.about for var in found if var.op is Op.CALL} - {*names}
        ops += [var for var in found if var.op in STORES or var.op is Op.SLIDE or uses_heap(var)]
    return ops


def write_module(
    functions: Functions,
    cells: list[Cell],
    pools: list[PoolForm],
    sizes: Sizes,
    repeating: Container[Cell] | None,
    moves_at: Where,
) -> Module:
    """If positions can repeat, two are the same if they are in the `repeating` cells."""
    hashes = [name for name, rule_call in RULE_CALLS.items() if not rule_call.ask]
    rule_calls = [name for name in functions if name in RULE_CALLS]
    shared, parts = Shared(cells, sizes, rule_calls + hashes), []
    for name, blocks in functions.items():
        parts.append(Function(shared, name, is_body=name in rule_calls).write(blocks))
    for name in rule_calls:
        parts.append(_RuleCall(shared, name, _reached(functions, name), moves_at).around())
    for name in hashes:
        one = _RuleCall(shared, name, [], moves_at)
        is_key = RULE_CALLS[name].form is KEY
        parts.append(
            one.hashing(repeating if name == "identity" else None)
            if is_key
            else one.change(name == "placement")
        )
    lanes = write_lanes(shared, functions)
    parts += lanes.values()
    parts += walks(shared.declarations, pools, sizes, repeating is not None)
    parts.append(support.support(sizes, shared.tag("registers")))
    for columns, name in shared.tables.items():
        size, rows = columns[0].size, zip(*(cell.data for cell in columns), strict=True)
        data = [*(n for row in rows for n in row), *[0] * (OVERREAD // size)]
        parts.append(constant_table(name, data, size))
    parts += [f"!{number} = {text}" for text, number in shared.metadata.items()]
    text = "\n".join([*sorted(shared.declarations | support.DECLARATIONS), *parts])
    in_lanes = [name for name in lanes if name in RULE_CALLS]
    return Module(text, shared.rule_calls, in_lanes, [*shared.sites], [*shared.lines])
