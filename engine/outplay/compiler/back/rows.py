"""`searches.simd` in LLVM's vectors, which it cuts to whatever size the CPU has."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from outplay.compiler.back.assembly import Assembly
from outplay.searches.simd import COMPARED, HIDDEN

WIDTH, SUMS = 16, 4  # floats at once, and sums that are kept apart so as not to wait for each other
FLOATS = f"<{WIDTH} x float>"
MOMENTUM, MEMORY = 0.9, 0.999  # of Adam's two means
_PARTS = range(0, 4 * HIDDEN, 4 * WIDTH)


def copy_row(out: Assembly) -> str:
    _copy(out, ("%to", "%at"), ("%source", "%row"))
    out.answer([])
    return ", ptr %to, i64 %at, ptr %source, i64 %row"


def add_row(out: Assembly) -> str:
    factor = _spread(out, "%factor")
    for to, source in _each(out, ("%to", "%at"), ("%source", "%row")):
        _store(out, to, _add_product(out, _load(out, to), _load(out, source), factor))
    out.answer([])
    return ", ptr %to, i64 %at, ptr %source, i64 %row, i64 %factor"


def gather_rows(out: Assembly) -> str:
    """The totals are its own, so that they stay in registers."""
    out.line(f"%totals = alloca [{HIDDEN} x float], align 64")
    _copy(out, ("%totals", "0"), ("%to", "0"))
    with _listed(out) as row:
        for total, source in _each(out, ("%totals", "0"), ("%source", row)):
            _store(out, total, _do(out, "fadd", _load(out, total), _load(out, source)))
    _copy(out, ("%to", "0"), ("%totals", "0"))
    out.answer([])
    return ", ptr %to, ptr %source, ptr %listed, i64 %first, i64 %end"


def scatter_row(out: Assembly) -> str:
    parts = [_load(out, part) for (part,) in _each(out, ("%row", "0"))]
    with _listed(out) as row:
        slopes = _each(out, ("%slopes", out.do(f"mul i64 {row}, 3")))
        for (to,), part in zip(slopes, parts, strict=True):
            _store(out, to, _do(out, "fadd", _load(out, to), part))
    out.answer([])
    return ", ptr %slopes, ptr %row, ptr %listed, i64 %first, i64 %end"


def add_gated(out: Assembly) -> str:
    factor = _spread(out, "%factor")
    for to, source, gate in _each(out, ("%to", "%at"), ("%source", "%row"), ("%gate", "0")):
        passed = _gated(out, _load(out, source), _load(out, gate))
        _store(out, to, _add_product(out, _load(out, to), passed, factor))
    out.answer([])
    return ", ptr %to, i64 %at, ptr %source, i64 %row, i64 %factor, ptr %gate"


def relu_dot(out: Assembly) -> str:
    totals = ["zeroinitializer"] * SUMS
    for sums, weights in _each(out, ("%sums", "%at"), ("%weights", "%row")):
        fired = _gated(out, own := _load(out, sums), own)
        totals.append(_add_product(out, totals.pop(0), fired, _load(out, weights)))
    while len(totals) > 1:
        totals.append(_do(out, "fadd", totals.pop(0), totals.pop(0)))
    name = f"float @llvm.vector.reduce.fadd.v{WIDTH}f32"
    out.declarations.add(f"declare {name}(float, {FLOATS})")
    total = out.do(f"call reassoc {name}(float -0.0, {FLOATS} {totals[0]})")
    out.answer([out.do(f"bitcast double {out.do(f'fpext float {total} to double')} to i64")])
    return ", ptr %sums, i64 %at, ptr %weights, i64 %row"


def changes(out: Assembly) -> str:
    words = f"<{COMPARED} x i64>"
    one, other = (
        out.do(f"load {words}, ptr {out.offset(name, out.do(f'mul i64 {start}, 8'))}, align 8")
        for name, start in (("%one", "%at"), ("%other", "%start"))
    )
    differ = out.do(f"icmp ne {words} {one}, {other}")
    bits = out.do(f"bitcast <{COMPARED} x i1> {differ} to i{COMPARED}")
    out.answer([out.do(f"zext i{COMPARED} {bits} to i64")])
    return ", ptr %one, i64 %at, ptr %other, i64 %start"


def adam_row(out: Assembly) -> str:
    first, rate = out.do("mul i64 %row, 3"), _spread(out, "%rate")
    kept = _spread(out, "%kept")
    rows = [("%slopes", out.do(f"add i64 {first}, {n}")) for n in range(3)]
    root = f"{FLOATS} @llvm.sqrt.v{WIDTH}f32"
    out.declarations.add(f"declare {root}({FLOATS})")
    for weights, slopes, means, squares in _each(out, ("%weights", "%row"), *rows):
        slope = _load(out, slopes)
        mean = _follow(out, means, slope, MOMENTUM)
        square = _follow(out, squares, _do(out, "fmul", slope, slope), MEMORY)
        size = out.do(f"call afn {root}({FLOATS} {square})")
        step = _do(out, "fdiv arcp afn", _do(out, "fmul", mean, rate), size)
        _store(out, weights, _do(out, "fsub", _do(out, "fmul", _load(out, weights), kept), step))
        _store(out, slopes, "zeroinitializer")
    out.answer([])
    return ", ptr %weights, i64 %row, ptr %slopes, i64 %rate, i64 %kept"


# Each writes the primitive of its name, and returns the parameters.
_ALL = copy_row, add_row, gather_rows, scatter_row, add_gated, relu_dot, changes, adam_row
WRITERS = {one.__name__: one for one in _ALL}


@contextlib.contextmanager
def _listed(out: Assembly) -> Iterator[str]:
    out.line("br label %listing")
    out.start("listing")
    with out.repeated(out.do("sub i64 %end, %first")) as place:
        at = out.do(f"getelementptr i32, ptr %listed, i64 {out.do(f'add i64 %first, {place}')}")
        yield out.do(f"zext i32 {out.do(f'load i32, ptr {at}')} to i64")


def _copy(out: Assembly, to: tuple[str, str], source: tuple[str, str]) -> None:
    for one, other in _each(out, to, source):
        _store(out, one, _load(out, other))


def _each(out: Assembly, *rows: tuple[str, str]) -> Iterator[list[str]]:
    starts = [out.offset(array, out.do(f"mul i64 {row}, {4 * HIDDEN}")) for array, row in rows]
    return ([out.offset(start, part) for start in starts] for part in _PARTS)


def _load(out: Assembly, address: str) -> str:
    return out.do(f"load {FLOATS}, ptr {address}, align 64")


def _store(out: Assembly, address: str, floats: str) -> None:
    out.line(f"store {FLOATS} {floats}, ptr {address}, align 64")


def _do(out: Assembly, operation: str, one: str, other: str) -> str:
    return out.do(f"{operation} {FLOATS} {one}, {other}")


def _add_product(out: Assembly, total: str, one: str, other: str) -> str:
    return _do(out, "fadd contract", total, _do(out, "fmul contract", one, other))


def _gated(out: Assembly, floats: str, gate: str) -> str:
    is_open = _do(out, "fcmp ogt", gate, "zeroinitializer")
    return out.do(f"select <{WIDTH} x i1> {is_open}, {FLOATS} {floats}, {FLOATS} zeroinitializer")


def _spread(out: Assembly, number: str | float) -> str:
    """A float's bits, or a constant, in every lane."""
    wide = out.do(f"bitcast i64 {number} to double") if isinstance(number, str) else f"{number:e}"
    one = out.do(
        f"insertelement {FLOATS} poison, float {out.do(f'fptrunc double {wide} to float')}, i64 0"
    )
    return out.do(f"shufflevector {FLOATS} {one}, {FLOATS} poison, <{WIDTH} x i32> zeroinitializer")


def _follow(out: Assembly, address: str, news: str, kept: float) -> str:
    """A running mean. A trifle is added, as floats that fade away to nothing become very slow."""
    fresh = _add_product(out, _spread(out, 1e-16), news, _spread(out, 1 - kept))
    _store(out, address, mean := _add_product(out, fresh, _load(out, address), _spread(out, kept)))
    return mean
