"""The arithmetic of the solver's own network, whose rows are short enough to stay in registers.

Nothing is fused or reordered, so that every CPU gets the same floats, and searches the same nodes.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from outplay.compiler.back.assembly import Assembly
from outplay.searches.simd import SHORT

ROW = f"<{SHORT} x float>"


def copy_short_row(out: Assembly) -> str:
    _store(out, "%to", _load(out, "%source"))
    out.answer([])
    return ", ptr %weights, i64 %to, i64 %source"


def follow_inputs(out: Assembly) -> str:
    out.line(f"%total = alloca {ROW}")
    with out.only_if(out.do("icmp ne i64 %changed, 0")):
        out.line(f"store {ROW} {_load(out, '%sums')}, ptr %total")
        with _each_bit(out, "%changed") as bit:
            is_set = out.do(f"trunc i64 {out.do(f'lshr i64 %inputs, {bit}')} to i1")
            sign = _spread(out, out.do(f"select i1 {is_set}, float 1.0, float -1.0"))
            row = _do(out, "fmul contract", sign, _load(out, out.do(f"add i64 %first, {bit}")))
            total = _do(out, "fadd contract", out.do(f"load {ROW}, ptr %total"), row)  # exact too
            out.line(f"store {ROW} {total}, ptr %total")
        _store(out, "%sums", out.do(f"load {ROW}, ptr %total"))
    out.answer([])
    return ", ptr %weights, i64 %sums, i64 %first, i64 %changed, i64 %inputs"


def short_output(out: Assembly) -> str:
    sums, width = _load(out, "%sums"), SHORT
    terms = _do(out, "fmul", _where_positive(out, sums, sums), _load(out, "%outputs"))
    while width > 1:
        whole, width = f"<{width} x float>", width // 2
        picks = (", ".join(f"i32 {at + n}" for n in range(width)) for at in (0, width))
        low, high = (
            out.do(f"shufflevector {whole} {terms}, {whole} poison, <{width} x i32> <{pick}>")
            for pick in picks
        )
        terms = out.do(f"fadd <{width} x float> {low}, {high}")
    total = out.do(f"fpext float {out.do(f'bitcast <1 x float> {terms} to float')} to double")
    out.answer([out.do(f"bitcast double {total} to i64")])
    return ", ptr %weights, i64 %sums, i64 %outputs"


def descend_short(out: Assembly) -> str:
    sums, outputs, step = _load(out, "%sums"), _load(out, "%outputs"), _given(out, "%step")
    slopes = _where_positive(out, _do(out, "fmul", outputs, step), sums)
    fired = _where_positive(out, sums, sums)
    _store(out, "%outputs", _do(out, "fadd", outputs, _do(out, "fmul", fired, step)))
    _store(out, "%sums", _do(out, "fadd", sums, _do(out, "fmul", slopes, _given(out, "%count"))))
    _store(out, "%slopes", slopes)
    out.answer([])
    return ", ptr %weights, i64 %sums, i64 %outputs, i64 %slopes, i64 %step, i64 %count"


def adjust_inputs(out: Assembly) -> str:
    with out.only_if(out.do("icmp ne i64 %inputs, 0")):
        slopes = _load(out, "%slopes")
        with _each_bit(out, "%inputs") as bit:
            row = out.do(f"add i64 %first, {bit}")
            _store(out, row, _do(out, "fadd", _load(out, row), slopes))
    out.answer([])
    return ", ptr %weights, i64 %slopes, i64 %first, i64 %inputs"


_ALL = copy_short_row, follow_inputs, short_output, descend_short, adjust_inputs
WRITERS = {one.__name__: one for one in _ALL}


@contextlib.contextmanager
def _each_bit(out: Assembly, bits: str) -> Iterator[str]:
    """Of a word that is not 0."""
    before, loop, after, left, rest = out.label, *(out.fresh() for _ in range(4))
    out.line(f"br label {loop}")
    out.start(loop[1:])
    out.line(f"{left} = phi i64 [{bits}, %{before}], [{rest}, {loop}]")
    yield out.intrinsic("cttz", 64, f"i64 {left}", "i1 true")
    out.line(f"{rest} = and i64 {left}, {out.do(f'add i64 {left}, -1')}")
    out.line(f"br i1 {out.do(f'icmp ne i64 {rest}, 0')}, label {loop}, label {after}")
    out.start(after[1:])


def _address(out: Assembly, row: str) -> str:
    return out.offset("%weights", out.do(f"mul i64 {row}, {4 * SHORT}"))


def _load(out: Assembly, row: str) -> str:
    return out.do(f"load {ROW}, ptr {_address(out, row)}, align 64")


def _store(out: Assembly, row: str, floats: str) -> None:
    out.line(f"store {ROW} {floats}, ptr {_address(out, row)}, align 64")


def _do(out: Assembly, operation: str, one: str, other: str) -> str:
    return out.do(f"{operation} {ROW} {one}, {other}")


def _where_positive(out: Assembly, floats: str, gate: str) -> str:
    is_open = _do(out, "fcmp ogt", gate, "zeroinitializer")
    return out.do(f"select <{SHORT} x i1> {is_open}, {ROW} {floats}, {ROW} zeroinitializer")


def _given(out: Assembly, bits: str) -> str:
    return _spread(
        out, out.do(f"fptrunc double {out.do(f'bitcast i64 {bits} to double')} to float")
    )


def _spread(out: Assembly, number: str) -> str:
    one = out.do(f"insertelement {ROW} poison, float {number}, i64 0")
    return out.do(f"shufflevector {ROW} {one}, {ROW} poison, <{SHORT} x i32> zeroinitializer")
