"""Writes the operations on strings, with what their ranges tell of their lengths."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from outplay.compiler import texts
from outplay.compiler.back.assembly import Number
from outplay.compiler.back.string_routines import NO_TEXT, WINDOW
from outplay.compiler.back.walks import HeapAssembly
from outplay.compiler.ir import HEAP_BYTES, Block, Cell, Fault, Int, Op, Site, Var
from outplay.compiler.layout import HEAP_FULL
from outplay.compiler.ranges import span


class _Piece(NamedTuple):
    """Of a concatenation: some characters of a string."""

    text: str
    start: str
    length: str
    is_short: bool  # if so, it is the whole of `text`


def inner_joins(blocks: list[Block], loops: set[Block]) -> set[Var]:
    """The concatenations that only go into another, which writes all their pieces at once."""
    uses = Counter(arg for block in blocks for var in block.ops for arg in var.args)
    uses.update(arg for block in blocks for arg in block.args)
    inner, recent = set(), set[Int]()
    for block in blocks:
        if block in loops:  # what was made before a loop is not made again in each round
            recent = set()
        for var in block.ops:
            if var.op is Op.TEXT_JOIN and var.low < 0:
                inner |= {
                    a for a in var.args if isinstance(a, Var) and a in recent and uses[a] == 1
                }
                recent.add(var)
    return inner


class StringAssembly(HeapAssembly):
    inner_joins: set[Var]

    # `emit.Function` supplies these.

    def _as(self, value: Int, bits: int) -> str:
        raise NotImplementedError

    def check(self, condition: str, site: Site | None) -> None:
        raise NotImplementedError

    def load(self, cell: Cell, place: list[Int], slot: str = "%slot") -> Number:
        raise NotImplementedError

    def _require_room(self, var: Var, text: str, failure: int = 0) -> Number:
        self._require_heap(var, self.do(f"icmp ne i64 {text}, {failure}"))
        return Number(text, 64, True)

    def _require_heap(self, var: Var, fits: str) -> None:
        self.check(fits, Site(Fault.NEEDS_PYTHON, var.where, HEAP_FULL))

    def of_length(self, text: Number, length: int) -> Number:
        """The same long string, in a form from which LLVM can tell its length."""
        address = self.do(f"call i64 @text_address(i64 {text.text})")
        address = self.do(f"and i64 {address}, {2 * HEAP_BYTES - 1}")
        return Number(self.do(f"call i64 @long_text(i64 {address}, i64 {length})"), 64, True)

    def string_operation(self, var: Var) -> Number:
        if var.op is Op.TEXT_JOIN:
            return Number(self._join(var), 64, True)
        args = [self._as(arg, 64) for arg in var.args]
        match var.op:
            case Op.TEXT_EQUAL if any(span(arg)[0] >= 0 for arg in var.args):
                return Number(self.do(f"icmp eq i64 {', '.join(args)}"), 1, False)
            case Op.TEXT_FIND if (
                var.cell and 0 <= span(var.args[1])[0] <= span(var.args[1])[1] < 256
            ):
                return self.load(var.cell, [var.args[1]])  # where each character is in a constant
            case Op.TEXT_FIND | Op.TEXT_COUNT:
                text = self._search(var, args)
            case Op.TEXT_BEGIN:
                self._require_heap(var, self.call("text_fits", *args, gives="i1"))
                text = self.call(var.op, *args)
            case Op.TEXT_ADD:
                self._put(piece := self._piece(var.args[1]), args[0], "text_put")
                text = self.do(f"add i64 {args[0]}, {piece.length}")
            case Op.TEXT_PART:
                text = self.call("short_part" if var.low >= 0 else var.op, *args)
            case Op.TEXT_SLICE | Op.TEXT_FLIP | Op.TEXT_OF_INT:
                text = self.call(var.op, *args[: 4 if var.op is Op.TEXT_SLICE else None])
                if var.low < 0:
                    self._require_room(var, text, NO_TEXT)
            case _:
                text = self.call(var.op, *args)
        return Number(text, 64, True)

    def _either(self, condition: str, yes: Callable[[], str], no: Callable[[], str]) -> str:
        labels, after, ways = (self.fresh(), self.fresh()), self.fresh(), []
        self.line(f"br i1 {condition}, label {labels[0]}, label {labels[1]}")
        for label, write in zip(labels, (yes, no), strict=True):
            self.start(label[1:])
            ways.append(f"[{write()}, %{self.label}]")
            self.line(f"br label {after}")
        self.start(after[1:])
        return self.do(f"phi i64 {', '.join(ways)}")

    # Concatenation

    def _pieces(self, var: Var) -> list[_Piece]:
        pieces, waiting = [], var.args[::-1]
        while waiting:
            if isinstance(value := waiting.pop(), Var) and value in self.inner_joins:
                waiting += value.args[::-1]
            else:
                pieces.append(self._piece(value))
        return pieces

    def _piece(self, value: Int) -> _Piece:
        low, high = span(value)
        least, most = texts.lengths_of(low, high)
        if least == most:
            count = str(most)
        elif isinstance(value, Var) and value.op in (Op.TEXT_PART, Op.TEXT_SLICE):
            count = self._as(value.args[2], 64)
            if value.op is Op.TEXT_PART and low < 0:
                whole, start = (self._as(arg, 64) for arg in value.args[:2])
                return _Piece(whole, start, count, False)
        else:
            count = self.call("text_length", self._as(value, 64))
        return _Piece(self._as(value, 64), "0", count, low >= 0)

    def _join(self, var: Var) -> str:
        pieces, places = self._pieces(var), ["0"]
        for piece in pieces:
            places.append(self.do(f"add i64 {places[-1]}, {piece.length}"))
        *starts, length = places

        def in_a_word() -> str:
            whole = "0"
            for piece, start in zip(pieces, starts, strict=True):
                word = piece.text if piece.is_short else self.call("short_part", *piece[:3])
                moved = self.do(f"shl i64 {word}, {self.do(f'shl i64 {start}, 3')}")
                whole = self.do(f"or i64 {whole}, {moved}")
            return whole

        def on_the_heap() -> str:
            self._require_heap(var, self.call("text_fits", length, gives="i1"))
            address = self._put(pieces[0], self.call("heap_top"), "text_put_first")
            for piece, start in zip(pieces[1:], starts[1:], strict=True):
                self._put(piece, self.do(f"add i64 {address}, {start}"), "text_put")
            return self.call("text_made", address, length)

        if var.low >= 0:
            return in_a_word()
        return self._either(
            self.do(f"icmp ule i64 {length}, {texts.SHORT}"), in_a_word, on_the_heap
        )

    def _put(self, piece: _Piece, address: str, routine: str) -> str:
        if not piece.is_short:
            return self.call(routine, address, *piece[:3])
        bits = 8 if piece.length == "1" else 64
        word = self.resize(Number(piece.text, 64, False), bits)
        self.line(f"store i{bits} {word}, ptr {self.at(address)}, align 1")
        return address

    # Searching

    def _search(self, var: Var, args: list[str]) -> str:
        """A short part of a known length is sought in one window by masks, with no loop.

        The masks do not depend on the slice, so LLVM finds them once for all the lines of a board.
        """
        text, part, start, stop, step = args
        least, most = (1, 1) if var.op is Op.TEXT_COUNT else texts.lengths_of(*span(var.args[1]))
        if not 0 < least == most <= texts.SHORT:
            return self.call(var.op, *args)
        window = self.call("first_window", text, gives=f"<{WINDOW} x i8>")
        characters = [self.do(f"lshr i64 {part}, {8 * place}") for place in range(most)]
        masks = [
            self.do(f"call i64 @mask_of(<{WINDOW} x i8> {window}, i64 {c})") for c in characters
        ]

        def by_masks() -> str:
            found = self.do(f"and i64 {masks[-1]}, {self.call('first_bits', stop)}")
            for mask in masks[-2::-1]:
                found = self.do(f"and i64 {mask}, {self.do(f'lshr i64 {found}, {step}')}")
            chosen = self.do(f"shl i64 {self.call('comb', step)}, {start}")
            found = self.do(f"and i64 {found}, {chosen}")
            if var.op is Op.TEXT_COUNT:
                return self.intrinsic("ctpop", 64, f"i64 {found}")
            place = self.intrinsic("cttz", 64, f"i64 {found}", "i1 true")
            gone = self.do(f"and i64 {self.do(f'sub i64 {place}, {start}')}, {WINDOW - 1}")
            number = self.do(f"add i64 {self.do(f'udiv i64 {gone}, {step}')}, 1")
            return self.select(self.do(f"icmp eq i64 {found}, 0"), 64, "0", number)

        fits = self.do(f"icmp ule i64 {stop}, {WINDOW}")
        for small in (start, step):
            fits = self.do(f"and i1 {fits}, {self.do(f'icmp ult i64 {small}, {WINDOW}')}")
        return self._either(fits, by_masks, lambda: self.call(var.op, *args))
