"""A small writer of LLVM's assembly text."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from outplay.searches.simd import LANES

# What every function of a kernel returns: a fault, or 0 and up to three results.
ANSWER = "{i64, i64, i64, i64}"
LINE_MARK = "; line "  # and its number in the program: a comment, but in a profile


class Number(NamedTuple):
    text: str
    bits: int
    signed: bool


def constant(value: int, bits: int) -> str:
    half = 1 << bits - 1
    return str((value + half) % (2 * half) - half)


def constant_table(name: str, numbers: Iterable[int], size: int) -> str:
    """Defines an array of integers that lie exactly `size` bytes apart.

    Wide ones are written word by word, because LLVM may pad an i192 in an array to 32 bytes.
    """
    bits = 8 * min(size, 8)
    pieces = [number >> at for number in numbers for at in range(0, 8 * size, bits)]
    items = ", ".join(f"i{bits} {constant(piece, bits)}" for piece in pieces)
    return f"{name} = private constant [{len(pieces)} x i{bits}] [{items}], align 8"


class Assembly:
    def __init__(self, declarations: set[str]) -> None:
        self.declarations = declarations
        self.lines: list[str] = []
        self.label = ""
        self._names = 0

    def fresh(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def line(self, text: str) -> None:
        self.lines.append(text)

    def do(self, instruction: str) -> str:
        name = self.fresh()
        self.line(f"{name} = {instruction}")
        return name

    def start(self, label: str) -> None:
        self.label = label
        self.line(f"{label}:")

    @contextlib.contextmanager
    def only_if(self, condition: str, ends: bool = False) -> Iterator[None]:
        """`ends` says that the block returns."""
        yes, after = self.fresh(), self.fresh()
        self.line(f"br i1 {condition}, label {yes}, label {after}")
        self.start(yes[1:])
        yield
        if not ends:
            self.line(f"br label {after}")
        self.start(after[1:])

    @contextlib.contextmanager
    def repeated(self, count: str) -> Iterator[str]:
        """A loop, which gives the number of its round."""
        before = self.label
        head, body, last, after, place, following = (self.fresh() for _ in range(6))
        self.line(f"br label {head}")
        self.start(head[1:])
        self.line(f"{place} = phi i64 [0, %{before}], [{following}, {last}]")
        self.line(f"br i1 {self.do(f'icmp slt i64 {place}, {count}')}, label {body}, label {after}")
        self.start(body[1:])
        yield place
        self.line(f"br label {last}")
        self.start(last[1:])
        self.line(f"{following} = add i64 {place}, 1")
        self.line(f"br label {head}")
        self.start(after[1:])

    def offset(self, pointer: str, distance: int | str) -> str:
        return self.do(f"getelementptr inbounds i8, ptr {pointer}, i64 {distance}")

    def select(self, condition: str, bits: int, yes: str, no: str) -> str:
        return self.do(f"select i1 {condition}, i{bits} {yes}, i{bits} {no}")

    def intrinsic(self, name: str, bits: int, *args: str) -> str:
        function = f"i{bits} @llvm.{name}.i{bits}"
        self.declarations.add(f"declare {function}({', '.join(a.split()[0] for a in args)})")
        return self.do(f"call {function}({', '.join(args)})")

    def resize(self, number: Number, bits: int) -> str:
        if not number.text.startswith("%"):
            value = int(number.text)
            if value < 0 and not number.signed:  # `constant` writes a set top bit as a sign
                value += 1 << number.bits
            return constant(value, bits)
        if number.bits == bits:
            return number.text
        change = "trunc" if bits < number.bits else "sext" if number.signed else "zext"
        return self.do(f"{change} i{number.bits} {number.text} to i{bits}")

    def answer(self, results: list[str]) -> None:
        whole = "zeroinitializer"
        for place, result in enumerate(results, 1):
            whole = self.do(f"insertvalue {ANSWER} {whole}, i64 {result}, {place}")
        self.line(f"ret {ANSWER} {whole}")


# Writing scalar code so that it works on vectors wherever an operand is one.


_CAST = re.compile(r"(trunc|sext|zext|freeze) i(\d+) (\S+)(?: to i(\d+))?")
_BINARY = re.compile(r"([a-z ]+) i(\d+) (\S+), (\S+)")


class Unsuited(Exception):
    """This code cannot be put in lanes, or would gain nothing by it."""


def vector(bits: int | str = 64) -> str:
    return f"<{LANES} x i{bits}>"


class VectorAssembly(Assembly):
    """What is the same in every lane stays a scalar."""

    def __init__(self, declarations: set[str]) -> None:
        super().__init__(declarations)
        self.vectors: set[str] = set()

    def as_written(self, instruction: str) -> str:
        return super().do(instruction)

    def varying(self, instruction: str) -> str:
        self.vectors.add(name := self.as_written(instruction))
        return name

    def type_of(self, text: str, bits: int) -> str:
        return vector(bits) if text in self.vectors else f"i{bits}"

    def spread(self, text: str, bits: int | str = 64) -> str:
        if int(bits) > 64:
            raise Unsuited
        if text in self.vectors:
            return text
        kind = vector(bits)
        one = self.as_written(f"insertelement {kind} poison, i{bits} {text}, i64 0")
        return self.varying(
            f"shufflevector {kind} {one}, {kind} poison, {vector(32)} zeroinitializer"
        )

    def do(self, instruction: str) -> str:
        if self.vectors.isdisjoint(re.findall(r"%v\d+", instruction)):
            return self.as_written(instruction)
        if found := _BINARY.fullmatch(instruction):
            op, bits, *operands = found.groups()
            left, right = (self.spread(text, bits) for text in operands)
            return self.varying(f"{op} {vector(bits)} {left}, {right}")
        if (found := _CAST.fullmatch(instruction)) and int(found[4] or 0) <= 64:
            to = f" to {vector(found[4])}" if found[4] else ""
            return self.varying(f"{found[1]} {vector(found[2])} {found[3]}{to}")
        raise Unsuited

    def select(self, condition: str, bits: int, yes: str, no: str) -> str:
        if yes == no or condition == "true":
            return yes
        if self.vectors.isdisjoint((condition, yes, no)):
            return super().select(condition, bits, yes, no)
        options = ", ".join(f"{vector(bits)} {self.spread(text, bits)}" for text in (yes, no))
        return self.varying(f"select {self.type_of(condition, 1)} {condition}, {options}")

    def intrinsic(self, name: str, bits: int, *args: str) -> str:
        if self.vectors.isdisjoint(arg.split()[1] for arg in args):
            return super().intrinsic(name, bits, *args)
        kind, words = vector(bits), [arg.split() for arg in args]
        pairs = [(t, text) if t == "i1" else (kind, self.spread(text, bits)) for t, text in words]
        return self.varying(self._call_of(f"{kind} @llvm.{name}.v{LANES}i{bits}", pairs))

    def _call_of(self, function: str, args: list[tuple[str, str]]) -> str:
        self.declarations.add(f"declare {function}({', '.join(kind for kind, _ in args)})")
        return f"call {function}({', '.join(map(' '.join, args))})"

    def reduced(self, name: str, text: str) -> str:
        function = f"i64 @llvm.vector.reduce.{name}.v{LANES}i64"
        return self.as_written(self._call_of(function, [(vector(), text)]))

    def mask_of(self, live: str) -> str:
        """Without AVX-512, a cast from bits would move each lane by itself."""
        bits = ", ".join(f"i64 {1 << lane}" for lane in range(LANES))
        own = self.varying(f"and {vector()} {self.spread(live)}, <{bits}>")
        return self.varying(f"icmp ne {vector()} {own}, zeroinitializer")

    def bits_of(self, mask: str) -> str:
        byte = self.as_written(f"bitcast {vector(1)} {self.spread(mask, 1)} to i{LANES}")
        return self.do(f"zext i{LANES} {byte} to i64")

    def any_of(self, mask: str) -> str:
        return self.do(f"icmp ne i64 {self.bits_of(mask)}, 0") if mask in self.vectors else mask

    def joined(self, scalars: list[str]) -> str:
        whole = "poison"
        for lane, text in enumerate(scalars):
            whole = self.varying(f"insertelement {vector()} {whole}, i64 {text}, i64 {lane}")
        return whole

    def lane_of(self, text: str, lane: int) -> str:
        return self.as_written(f"extractelement {vector()} {text}, i64 {lane}")

    def row(self, row: int | str) -> str:
        return self.do(f"getelementptr inbounds {vector()}, ptr %rows, i64 {row}")

    def read_row(self, row: int | str) -> str:
        return self.varying(f"load {vector()}, ptr {self.row(row)}, align {8 * LANES}")

    def read_lane(self, row: int | str, lane: int | str) -> str:
        at = self.do(f"getelementptr inbounds i64, ptr {self.row(row)}, i64 {lane}")
        return self.do(f"load i64, ptr {at}")

    def write_row(self, row: int | str, text: str) -> None:
        self.line(f"store {self.type_of(text, 64)} {text}, ptr {self.row(row)}, align {8 * LANES}")
