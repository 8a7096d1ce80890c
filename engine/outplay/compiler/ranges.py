"""Finds the range of every integer, so that each gets a machine type that cannot overflow.

Most ranges follow from the constants. One that keeps growing round a loop, or from move to move,
is capped: at 32 bits if it is a counter, and at the board's width if it was made by shifts or from
large numbers. A cap is a guess, so each one becomes a check in the code, which runs whatever later
steps conclude from the guess. If that check ever fails, the game is compiled again with wider caps.
"""

from __future__ import annotations

from typing import NamedTuple

from outplay.compiler import ir, texts
from outplay.compiler.graph import reachable
from outplay.compiler.ir import (
    EFFECTS,
    Block,
    Cell,
    End,
    Fault,
    Functions,
    Int,
    Op,
    Ranged,
    Refusal,
    Site,
    Var,
    Where,
    bits_for,
    whole_words,
)
from outplay.game.scores import MAX_PLY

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


def _shift_limit(amount: Int, caps: Caps) -> int:
    """The furthest that a left shift goes before it is taken for an overflow."""
    low, high = span(amount)
    return high if low == high else min(high, max(low, caps.board - 1))


def _corners(op: Op, a: Span, b: Span) -> Span:
    results = [ir.FOLDS[op](x, y) for x in a for y in b]
    return min(results), max(results)


def _bitwise(op: Op, a: Span, b: Span) -> Span:
    if a[0] == a[1] and b[0] == b[1]:
        return _corners(op, a, b)
    if op is Op.AND and (a[0] >= 0 or b[0] >= 0):
        return 0, min(high for low, high in (a, b) if low >= 0)
    low, high = rounded(min(a[0], b[0]), max(a[1], b[1]))
    return (low, high) if low == 0 else (min(low, ~high), max(high, ~low))


def comparison(op: Op, a: Span, b: Span) -> Span:
    if op not in (Op.EQ, Op.NE) or (a[0] == a[1] and b[0] == b[1]):
        low, high = _corners(op, a, b)
        return int(low), int(high)
    if a[1] < b[0] or b[1] < a[0]:
        return (int(op is Op.NE),) * 2
    return 0, 1


_WORD, _ADDRESS = (-1 << 63, (1 << 63) - 1), (0, ir.HEAP_BYTES)
_FIXED: dict[Op, Span] = {
    **dict.fromkeys((Op.ALLOCATE, Op.GROW, Op.ADDRESS, Op.COPY), _ADDRESS),
    **dict.fromkeys((Op.TEXT_BEGIN, Op.TEXT_ADD), _ADDRESS),
    **dict.fromkeys((Op.FLOAT, Op.TO_FLOAT, Op.JUDGED), _WORD),
    **dict.fromkeys((Op.FLOAT_TEST, Op.TEXT_EQUAL), (0, 1)),
    Op.TO_INT: (-1 << 53, 1 << 53),
    Op.TEXT_END: texts.ANY,
    Op.TEXT_AT: (1, 255),
    Op.TEXT_HASH: (0, texts.LONGEST),
}
# These are never counters.
_OF_BITS = {Op.FLOAT, Op.TO_FLOAT, Op.COMPARE_LANES, Op.TEXT_PART, Op.TEXT_SLICE, Op.TEXT_JOIN}
_OF_BITS |= {Op.TEXT_FLIP, Op.TEXT_END, Op.TEXT_OF_INT, Op.JUDGED}


def _of_text(op: Op, a: Span, b: Span, c: Span) -> Span:
    least, most = texts.lengths_of(*a)
    match op:
        case Op.TEXT_LENGTH:
            return least, most
        case Op.TEXT_FIND | Op.TEXT_COUNT:
            return 0, max(most, 1)
        case Op.TEXT_OF_INT:
            least, most = 1, max(len(str(end)) for end in a)
        case Op.TEXT_JOIN:
            more = texts.lengths_of(*b)
            least, most = least + more[0], most + more[1]
        case Op.TEXT_PART | Op.TEXT_SLICE:
            most = min(most, max(c[1], 0))
            least = min(most, max(c[0], 0))
    return ((1 << 8 * least) >> 8, (1 << 8 * most) - 1) if most <= texts.SHORT else texts.ANY


def span_of(var: Var, caps: Caps) -> Span:
    op = var.op
    if var.cell and op is Op.LOAD:
        return span(var.cell) if var.cell.low <= var.cell.high else (0, 0)
    if op in _FIXED:
        return _FIXED[op]
    a, b, c = (*map(span, var.args), (0, 0), (0, 0), (0, 0))[:3]
    if op is Op.TEXT_LENGTH and (cell := getattr(var.args[0], "cell", None)) and cell.length:
        return cell.length, cell.length
    if op.startswith("text"):
        return _of_text(op, a, b, c)
    if op in ir.COMPARISONS:
        return comparison(op, a, b)
    size = max(abs(a[0]), abs(a[1]))
    match op:
        case Op.ADD | Op.SUB | Op.MUL | Op.MIN | Op.MAX:
            return _corners(op, a, b)
        case Op.AND if a[0] > 0 and ir.lowest_bit_of(var):
            return 1, a[1]
        case Op.AND | Op.OR | Op.XOR:
            return _bitwise(op, a, b)
        case Op.SHL:
            limit = min(max(_shift_limit(var.args[1], caps), 0), WIDEST)
            return _corners(op, a, (min(max(b[0], 0), limit), limit))
        case Op.SHR:
            return _corners(op, a, (max(b[0], 0), max(b[1], 0)))
        case Op.SELECT if a[0] == a[1]:
            return b if a[0] else c
        case Op.SCAN:
            return 0, max(b[1], 0)
        case Op.SELECT:
            return min(b[0], c[0]), max(b[1], c[1])
        case Op.INDEX | Op.BELOW:
            return 0, max(b[1] - 1, 0)
        case Op.FLOORDIV if b[0] >= 0 and b[1] > 0:
            return _corners(op, a, (max(b[0], 1), b[1]))
        case Op.FLOORDIV:
            return -size, size
        case Op.MOD:
            high = max(b[1] - 1, 0)
            return min(b[0] + 1, 0), (min(high, a[1]) if a[0] >= 0 else high)
        case Op.FIT:
            return min(max(a[0], b[0]), c[0]), min(max(a[1], b[0]), c[0])
        case Op.NONZERO:
            return (1, max(a[1], 1)) if a[0] == 0 else a
        case Op.BIT_LENGTH if a[0] > 0:
            return a[0].bit_length(), a[1].bit_length()
        case Op.BIT_LENGTH | Op.BIT_COUNT:
            return 0, size.bit_length()
        case Op.ABS:
            return 0, size
        case Op.LANE:
            return 0, a[1] - 1
        case Op.COMPARE_LANES:
            return 0, var.about.lanes
        case Op.PLY:
            return 0, MAX_PLY + 1
    raise AssertionError(op)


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


def settle_function(blocks: list[Block], caps: Caps) -> None:
    place = {block: index for index, block in enumerate(blocks)}
    heads = {t for b in blocks for t in b.targets if place[t] <= place[b]}
    for block in blocks:
        for param in block.params:
            param.low, param.high, param.wide, param.changes, param.capped = 0, -1, False, 0, False
    users: dict[Int, list[Var | Block]] = {}
    stale: set[Var | Block] = {*blocks}  # values to work out again, and jumps to follow again
    for block in blocks:
        values = [var for var in block.ops if var.op not in ir.STATEMENTS]
        stale.update(values)
        for user in list[Var | Block]([*values, block]):
            for arg in user.args:
                users.setdefault(arg, []).append(user)
    looping = True
    while looping:
        looping = False
        for block in blocks:
            for var in filter(stale.__contains__, block.ops):
                stale.remove(var)
                before = var.low, var.high, var.wide
                evaluate(var, caps)
                if before != (var.low, var.high, var.wide):
                    stale.update(users.get(var, ()))
            if block in stale and block.end is End.JUMP:
                stale.remove(block)
                target = block.targets[0]
                for param, arg in zip(target.params, block.args, strict=True):
                    if _widen(param, *span(arg), is_wide(arg), caps, target in heads):
                        stale.update(users.get(param, ()))
                        stale.add(block)
                        looping |= place[target] <= place[block]


def evaluate(var: Var, caps: Caps) -> None:
    var.low, var.high = span_of(var, caps)
    bits = bits_for(var.low, var.high)
    if bits > WIDEST:
        raise Refusal("the numbers here grow far past 256 bits; mask them", var.where)
    if var.cell and var.op is Op.LOAD:
        var.wide = var.cell.wide
    elif var.op in _OF_BITS or var.op is Op.TO_INT:
        var.wide = var.op in _OF_BITS and bits >= COUNTER_BITS
    else:
        sources = var.args[:1] if var.op is Op.FIT else var.args
        var.wide = bits >= COUNTER_BITS and (var.op is Op.SHL or any(map(is_wide, sources)))


def seed(cell: Cell, low: int, high: int) -> None:
    """Starts a cell's range from what it holds before the search."""
    cell.low, cell.high, cell.wide = low, high, is_wide(low) or is_wide(high)


def settle(
    functions: Functions, cells: list[Cell], caps: Caps, changed: list[str] | None = None
) -> None:
    """Fills in every range, or those that some `changed` functions bear on. `check_caps` must
    follow."""
    seeds = {cell: span(cell) for cell in cells if cell.low <= cell.high}
    uses = {
        name: [v for b in blocks for v in b.ops if v.cell] for name, blocks in functions.items()
    }
    reads = {name: {v.cell for v in found if v.op is Op.LOAD} for name, found in uses.items()}
    waiting = list(functions if changed is None else changed)
    while waiting:
        name = waiting.pop(0)
        settle_function(functions[name], caps)
        stored: dict[Cell, list[Int]] = {}
        for var in uses[name]:
            if var.cell and var.op in ir.STORES:
                stored.setdefault(var.cell, []).append(var.args[1])
        for cell, values in stored.items():
            before = *span(cell), cell.wide
            low, high = min(span(v)[0] for v in values), max(span(v)[1] for v in values)
            _widen(cell, low, high, any(map(is_wide, values)), caps, True)
            if cell in seeds:  # no cap shuts out the position that the search starts from
                cell.low, cell.high = min(cell.low, seeds[cell][0]), max(cell.high, seeds[cell][1])
            if before != (*span(cell), cell.wide):
                waiting += [n for n in functions if cell in reads[n] and n not in waiting]


def reached(blocks: list[Block]) -> list[Block]:
    """Without those behind a branch that its range shows is never taken."""

    def taken(block: Block) -> list[Block]:
        low, high = span(block.args[0]) if block.end is End.BRANCH else (0, 1)
        return block.targets[low == high == 0 : 1 if low > 0 else None]

    return [*reachable(blocks[0], taken)]


def check_caps(block: Block, caps: Caps) -> None:
    """Adds the checks that make the capped ranges true."""
    ops, block.ops = block.ops, []

    def check(value: Int, target: Ranged, where: Where) -> None:
        site = Site(Fault.BOARD_OVERFLOW if target.wide else Fault.COUNTER_OVERFLOW, where)
        for op, end in ((Op.GE, target.low), (Op.LE, target.high)):
            if comparison(op, span(value), (end, end)) != (1, 1):
                inside = Var(op, [value, end], where, low=0, high=1)
                block.ops += [inside, Var(Op.CHECK, [inside], where, site=site)]

    for var in ops:
        if var.cell and var.op in ir.STORES:
            check(var.args[1], var.cell, var.where)
        elif var.op is Op.SHL and span(var.args[1])[1] > (limit := _shift_limit(var.args[1], caps)):
            amount = var.args[1]
            check(amount, Ranged(low=span(amount)[0], high=limit, wide=True), var.where)
            block.ops.append(Var(Op.BELOW, [amount, limit + 1], var.where, low=0, high=limit))
            var.args[1] = block.ops[-1]
        block.ops.append(var)
    for param, arg in block.passed():
        check(arg, param, param.where)


# How many bits each integer is worked out in.
#
# `(board << 9) & MASK` needs 73 bits in theory, and only the low 64 in fact.


# The low bits of these results depend only on the low bits of these arguments.
_MODULAR: dict[Op, tuple[int, ...]] = {Op.SHL: (0,), Op.SELECT: (1, 2)}
_MODULAR |= dict.fromkeys((Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR), (0, 1))


def width(value: Int) -> int:
    needed = whole_words(bits_for(*span(value)))
    return needed if isinstance(value, int) else min(needed, value.demand)


def is_computed(var: Var) -> bool:
    return var.op in EFFECTS or (var.demand > 0 and var.low != var.high)


def find_demands(blocks: list[Block], returned: int) -> None:
    """Fills in every demand, given how many bits of the function's results are used."""
    changed = True

    def need(value: Int, bits: int) -> None:
        nonlocal changed
        if isinstance(value, Var) and bits > value.demand:
            value.demand, changed = bits, True

    while changed:
        changed = False
        for block in reversed(blocks):
            if block.end is End.JUMP:
                for param, arg in block.passed():
                    need(arg, width(param))
            else:
                for arg in block.args:
                    need(arg, returned if block.end is End.RETURN else WIDEST)
            for var in filter(is_computed, reversed(block.ops)):
                for place, arg in enumerate(var.args):
                    need(arg, width(var) if place in _MODULAR.get(var.op, ()) else WIDEST)
