"""Division. Past one word, LLVM would call a library that Python may not have loaded."""

from __future__ import annotations

from outplay.compiler.back.assembly import Assembly

_LONG_DIVISION = """define internal {i} @divide.{i}({i} %a, {i} %b) noinline nounwind {{
entry:
    %both = or {i} %a, %b
    %small = icmp ult {i} %both, 18446744073709551616
    br i1 %small, label %word, label %start
word:
    %x = trunc {i} %a to i64
    %y = trunc {i} %b to i64
    %z = udiv i64 %x, %y
    %short = zext i64 %z to {i}
    ret {i} %short
start:
    %room = call {i} @llvm.ctlz.{i}({i} %b, i1 false)
    %top = shl {i} %b, %room
    br label %step
step:
    %rest = phi {i} [%a, %start], [%left, %step]
    %part = phi {i} [%top, %start], [%half, %step]
    %found = phi {i} [0, %start], [%quotient, %step]
    %goes = icmp uge {i} %rest, %part
    %less = sub {i} %rest, %part
    %left = select i1 %goes, {i} %less, {i} %rest
    %bit = zext i1 %goes to {i}
    %doubled = shl {i} %found, 1
    %quotient = or {i} %doubled, %bit
    %half = lshr {i} %part, 1
    %last = icmp eq {i} %part, %b
    br i1 %last, label %done, label %step
done:
    ret {i} %quotient
}}"""


def truncated_quotient(out: Assembly, bits: int, signed: bool, a: str, b: str) -> str:
    kind = f"i{bits}"
    if bits == 64:
        return out.do(f"{'s' if signed else 'u'}div i64 {a}, {b}")
    out.declarations.add(_LONG_DIVISION.format(i=kind))
    out.declarations.add(f"declare {kind} @llvm.ctlz.{kind}({kind}, i1)")
    x, y = (out.intrinsic("abs", bits, f"{kind} {n}", "i1 false") if signed else n for n in (a, b))
    size = out.do(f"call {kind} @divide.{kind}({kind} {x}, {kind} {y})")
    if not signed:
        return size
    opposed = out.do(f"icmp slt {kind} {out.do(f'xor {kind} {a}, {b}')}, 0")
    return out.select(opposed, bits, out.do(f"sub {kind} 0, {size}"), size)


def small_quotient(out: Assembly, dividend: str, most: int, divisor: int) -> str:
    """Of a number from 0 to `most`, which is below 2**30, by one short product."""
    shift = most.bit_length() + divisor.bit_length()
    return out.do(
        f"lshr i64 {out.do(f'mul i64 {dividend}, {(1 << shift) // divisor + 1}')}, {shift}"
    )
