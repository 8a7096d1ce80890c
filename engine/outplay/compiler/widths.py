"""How many bits each integer is worked out in.

`(board << 9) & MASK` needs 73 bits in theory, and only the low 64 in fact.
"""

from __future__ import annotations

from outplay.compiler.ir import EFFECTS, Block, End, Int, Op, Var, bits_for, whole_words
from outplay.compiler.ranges import WIDEST, span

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
                for param, arg in zip(block.targets[0].params, block.args, strict=True):
                    need(arg, width(param))
            else:
                for arg in block.args:
                    need(arg, returned if block.end is End.RETURN else WIDEST)
            for var in filter(is_computed, reversed(block.ops)):
                for place, arg in enumerate(var.args):
                    need(arg, width(var) if place in _MODULAR.get(var.op, ()) else WIDEST)
