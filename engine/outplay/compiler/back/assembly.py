"""A small writer of LLVM's assembly text."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# What every function of a kernel returns: a fault, or 0 and up to three results.
ANSWER = "{i64, i64, i64, i64}"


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
