"""Moves the comparison of a whole board out of the loops that leave the board alone.

LLVM will not, where only some rounds make it: it cannot tell that the load is harmless.
"""

from __future__ import annotations

from outplay.compiler import graph
from outplay.compiler.ir import STORES, Block, Cell, Home, Int, Op, Var

_HARMLESS = {Op.COMPARE_LANES, Op.LANE, Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.SELECT}
_HARMLESS |= {Op.EQ, Op.NE, Op.TO_FLOAT, Op.BELOW}
MASK = "mask"  # what an operation is about that makes one in some other way


def _is_mask(var: Var) -> bool:
    return var.op is Op.COMPARE_LANES or var.about is MASK


def hoist_masks(blocks: list[Block]) -> None:
    if any(_is_mask(var) for block in blocks for var in block.ops):
        for before, body in graph.loop_bodies(blocks):
            ops = [var for block in body for var in block.ops]
            if len(before) == 1 and all(var.op is not Op.CALL for var in ops):
                inside = {*ops, *(param for block in body for param in block.params)}
                moved = _invariant_masks(ops, inside)
                before[0].ops += [var for var in ops if var in moved]
                for block in body:
                    block.ops = [var for var in block.ops if var not in moved]


def _invariant_masks(ops: list[Var], inside: set[Var]) -> set[Int]:
    """With all that they are made from."""
    written = {var.cell for var in ops if var.op in STORES}
    for var in ops:
        is_harmless = var.op in _HARMLESS or var.about is MASK or _is_safe_load(var, written)
        if is_harmless and inside.isdisjoint(var.args):
            inside.remove(var)
    needed: set[Int] = {var for var in ops if _is_mask(var) and var not in inside}
    for var in reversed(ops):
        needed.update(var.args if var in needed else ())
    return needed


def _is_safe_load(var: Var, written: set[Cell | None]) -> bool:
    if var.op is not Op.LOAD or not var.cell or var.cell in written or var.cell.home is Home.HEAP:
        return False
    return isinstance(index := var.args[0], int) or index.op is Op.LANE
