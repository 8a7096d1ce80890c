"""Finds the range of every integer, so that each gets a machine type that cannot overflow.

Most ranges follow from the constants. One that keeps growing round a loop, or from move to move,
is capped: at 32 bits if it is a counter, and at the board's width if it was made by shifts or from
large numbers. Whatever flows into it is then checked at run time. If that check ever fails, the
game is compiled again with wider caps.
"""

from __future__ import annotations

from typing import NamedTuple

from outplay.compiler import ir
from outplay.compiler.ir import Block, Cell, Int, Ranged, Refusal, Var, bits_for, whole_words
from outplay.kernel.scores import MAX_PLY

COUNTER_BITS = 32
WIDEST = 1536  # of any intermediate result
EXACT_ROUNDS, ROUNDED_ROUNDS = 3, 8

Span = tuple[int, int]


class Caps(NamedTuple):
    board: int  # bits
    counter: int


def span(value: Int | Ranged) -> Span:
    return (value, value) if isinstance(value, int) else (value.low, value.high)


def is_wide(value: Int) -> bool:
    return abs(value) >> COUNTER_BITS - 1 > 0 if isinstance(value, int) else value.wide


def rounded(low: int, high: int) -> Span:
    """The range widened to powers of two, and to hold zero."""
    return (0 if low >= 0 else -1 << (~low).bit_length()), (1 << max(high, 0).bit_length()) - 1


def shift_limit(amount: Int, caps: Caps) -> int:
    """The furthest that a left shift goes before it is taken for an overflow."""
    low, high = span(amount)
    return high if low == high else min(high, max(low, caps.board - 1))


def _corners(op: str, a: Span, b: Span) -> Span:
    results = [ir.FOLDS[op](x, y) for x in a for y in b]
    return min(results), max(results)


def _bitwise(op: str, a: Span, b: Span) -> Span:
    if op == "and" and (a[0] >= 0 or b[0] >= 0):
        return 0, min(high for low, high in (a, b) if low >= 0)
    low, high = rounded(min(a[0], b[0]), max(a[1], b[1]))
    return (low, high) if low == 0 else (min(low, ~high), max(high, ~low))


def _comparison(op: str, a: Span, b: Span) -> Span:
    if op not in ("eq", "ne"):
        low, high = _corners(op, a, b)
        return int(low), int(high)
    if a[1] < b[0] or b[1] < a[0]:
        return (int(op == "ne"),) * 2
    return 0, 1


def _negates(negative: Int, value: Int) -> bool:
    return isinstance(negative, Var) and negative.op == "sub" and negative.args == [0, value]


def _result(var: Var, caps: Caps) -> Span:
    op = var.op
    if op == "load":
        return span(var.detail) if var.detail.low <= var.detail.high else (0, 0)
    if op == "ply":
        return 0, MAX_PLY + 1
    a, b, c = (*map(span, var.args), (0, 0), (0, 0))[:3]
    size = max(abs(a[0]), abs(a[1]))
    if a[0] == a[1] and b[0] == b[1] and op in ("and", "or", "xor", *ir.COMPARISONS):
        return (int(ir.FOLDS[op](a[0], b[0])),) * 2
    if op == "nonzero":
        return (1, max(a[1], 1)) if a[0] == 0 else a
    if op == "and" and a[0] > 0 and _negates(var.args[1], var.args[0]):
        return 1, a[1]
    if op == "bit_length" and a[0] > 0:
        return a[0].bit_length(), a[1].bit_length()
    if op in ("add", "sub", "mul", "min", "max"):
        return _corners(op, a, b)
    if op in ("and", "or", "xor"):
        return _bitwise(op, a, b)
    if op in ir.COMPARISONS:
        return _comparison(op, a, b)
    if op == "shl":
        limit = min(max(shift_limit(var.args[1], caps), 0), WIDEST)
        return _corners(op, a, (min(max(b[0], 0), limit), limit))
    if op == "shr":
        return _corners(op, a, (max(b[0], 0), max(b[1], 0)))
    if op == "floordiv":
        if b[0] >= 0 and b[1] > 0:
            return _corners(op, a, (max(b[0], 1), b[1]))
        return -size, size
    if op == "mod":
        high = max(b[1] - 1, 0)
        return min(b[0] + 1, 0), (min(high, a[1]) if a[0] >= 0 else high)
    if op in ("index", "below"):
        return 0, max(b[1] - 1, 0)
    if op == "select":
        return min(b[0], c[0]), max(b[1], c[1])
    return 0, size if op == "abs" else size.bit_length()


def _widen(target: Ranged, low: int, high: int, wide: bool, caps: Caps, cyclic: bool) -> bool:
    """Makes room in `target` for a range. Returns whether it changed."""
    before = target.low, target.high, target.wide
    if target.low <= target.high:
        low, high = min(low, target.low), max(high, target.high)
    target.wide |= wide
    if cyclic and (low, high) != before[:2]:
        target.changes += 1
        target.capped |= target.changes > ROUNDED_ROUNDS or bits_for(low, high) > caps.board + 64
        if target.changes > EXACT_ROUNDS:
            low, high = rounded(low, high)
    if target.capped:
        bits = caps.board if target.wide else min(caps.counter, caps.board)
        signed = (1 << bits - 1) - 1
        low, high = (~signed, signed) if low < 0 else (0, 2 * signed + 1 if target.wide else signed)
    target.low, target.high = low, high
    return (low, high, target.wide) != before


def _settle_function(blocks: list[Block], caps: Caps) -> None:
    place = {block: index for index, block in enumerate(blocks)}
    heads = {t for b in blocks for t in b.targets if place[t] <= place[b]}
    for block in blocks:
        for param in block.params:
            param.low, param.high, param.wide, param.changes, param.capped = 0, -1, False, 0, False
    looping = True
    while looping:
        looping = False
        for block in blocks:
            for var in block.ops:
                if var.op not in ("store", "check"):
                    _evaluate(var, caps)
            if block.end == "jump":
                target = block.targets[0]
                for param, arg in zip(target.params, block.args, strict=True):
                    grew = _widen(param, *span(arg), is_wide(arg), caps, target in heads)
                    looping |= grew and place[target] <= place[block]


def _evaluate(var: Var, caps: Caps) -> None:
    var.low, var.high = _result(var, caps)
    bits = bits_for(var.low, var.high)
    if bits > WIDEST:
        raise Refusal("the numbers here grow far past 256 bits; mask them", var.where)
    if var.op == "load":
        var.wide = var.detail.wide
    else:
        var.wide = bits >= COUNTER_BITS and (var.op == "shl" or any(map(is_wide, var.args)))


def seed(cell: Cell, low: int, high: int) -> None:
    """Starts a cell's range from what it holds before the search."""
    cell.low, cell.high, cell.wide = low, high, is_wide(low) or is_wide(high)


def settle(functions: dict[str, list[Block]], caps: Caps) -> None:
    """Fills in every range, then every demand."""
    growing = True
    while growing:
        growing = False
        for blocks in functions.values():
            _settle_function(blocks, caps)
            stored: dict[Cell, list[Int]] = {}
            for var in (var for block in blocks for var in block.ops if var.op == "store"):
                stored.setdefault(var.detail, []).append(var.args[1])
            for cell, values in stored.items():
                low, high = min(span(v)[0] for v in values), max(span(v)[1] for v in values)
                growing |= _widen(cell, low, high, any(map(is_wide, values)), caps, True)
    for name, blocks in functions.items():
        _find_demands(blocks, WIDEST if name == "key" else 64)


def width(value: Int) -> int:
    """The bits in which a value is worked out. Fewer than it needs, if only those are used."""
    needed = whole_words(bits_for(*span(value)))
    return needed if isinstance(value, int) else min(needed, value.demand)


# The low bits of these results depend only on the low bits of these arguments.
_MODULAR = {"add": (0, 1), "sub": (0, 1), "mul": (0, 1), "shl": (0,), "select": (1, 2)}
_MODULAR |= dict.fromkeys(("and", "or", "xor"), (0, 1))


def fits(value: Int, target: Ranged) -> bool:
    low, high = span(value)
    return target.low <= low and high <= target.high


def _find_demands(blocks: list[Block], returned: int) -> None:
    """`(board << 9) & MASK` needs 73 bits in theory, and only the low 64 in fact."""
    changed = True

    def need(value: Int, bits: int) -> None:
        nonlocal changed
        if isinstance(value, Var) and bits > value.demand:
            value.demand, changed = bits, True

    while changed:
        changed = False
        for block in reversed(blocks):
            if block.end == "jump":
                for param, arg in zip(block.targets[0].params, block.args, strict=True):
                    if param.demand:
                        need(arg, width(param) if fits(arg, param) else WIDEST)
            else:
                for arg in block.args:
                    need(arg, returned if block.end == "return" else WIDEST)
            for var in reversed(block.ops):
                if var.op in ("store", "check", "index") or (var.demand and var.low != var.high):
                    for place, arg in enumerate(var.args):
                        need(arg, width(var) if place in _MODULAR.get(var.op, ()) else WIDEST)
