"""Compares runs of a cell's integers with vector instructions, and gives a bit for each."""

from __future__ import annotations

from typing import NamedTuple

from outplay.compiler import ir
from outplay.compiler.back.assembly import Assembly, Number, constant
from outplay.compiler.ir import Comparison, bits_for, whole_words
from outplay.compiler.layout import OVERREAD


class Run(NamedTuple):
    first: str  # a pointer
    size: int  # bytes for each integer
    step: int  # and from one to the next, which is a multiple of that
    signed: bool


def compare_runs(
    out: Assembly, comparison: Comparison, operands: list[Number | Run], low: int, high: int
) -> Number:
    """The values of both operands lie from `low` to `high`."""
    test, wanted, _ = comparison
    is_float = test not in ir.COMPARISONS
    bits = 64 if is_float else max(1 << (bits_for(low, high) - 1).bit_length(), 8)
    widest = max([bits // 8, *(one.step for one in operands if isinstance(one, Run))])
    most = 1 << max(OVERREAD // widest, 1).bit_length() - 1  # so that none reads too far
    total = whole_words(wanted.bit_length())
    whole = "0"
    for start in range(0, wanted.bit_length(), most):
        if not (some := wanted >> start & (1 << most) - 1):
            continue
        count = min(max(1 << (some.bit_length() - 1).bit_length(), 8), most)
        kind = f"<{count} x i{bits}>"
        left, right = (_vector(out, one, start, count, bits) for one in operands)
        if is_float:
            doubles = f"<{count} x double>"
            left, right = (out.do(f"bitcast {kind} {v} to {doubles}") for v in (left, right))
            truths = out.do(f"fcmp {test} {doubles} {left}, {right}")
        else:
            sign = "" if test in (ir.Op.EQ, ir.Op.NE) else "s" if low < 0 else "u"
            truths = out.do(f"icmp {sign}{test} {kind} {left}, {right}")
        mask = Number(out.do(f"bitcast <{count} x i1> {truths} to i{count}"), count, False)
        moved = out.do(f"shl i{total} {out.resize(mask, total)}, {start}")
        whole = out.do(f"or i{total} {whole}, {moved}")
    return Number(out.do(f"and i{total} {whole}, {constant(wanted, total)}"), total, False)


def spread(out: Assembly, number: Number, count: int, bits: int) -> str:
    kind = f"<{count} x i{bits}>"
    one = out.do(f"insertelement {kind} poison, i{bits} {out.resize(number, bits)}, i64 0")
    return out.do(f"shufflevector {kind} {one}, {kind} poison, <{count} x i32> zeroinitializer")


def _vector(out: Assembly, operand: Number | Run, start: int, count: int, bits: int) -> str:
    kind = f"<{count} x i{bits}>"
    if isinstance(operand, Number):
        return spread(out, operand, count, bits)
    own, apart = 8 * operand.size, operand.step // operand.size
    lying = f"<{(count - 1) * apart + 1} x i{own}>"
    at = out.do(f"getelementptr i8, ptr {operand.first}, i64 {start * operand.step}")
    found = out.do(f"load {lying}, ptr {at}, align 1")
    if apart > 1:
        picks = ", ".join(f"i32 {lane * apart}" for lane in range(count))
        found = out.do(f"shufflevector {lying} {found}, {lying} poison, <{count} x i32> <{picks}>")
    if own == bits:
        return found
    change = "trunc" if bits < own else "sext" if operand.signed else "zext"
    return out.do(f"{change} <{count} x i{own}> {found} to {kind}")
