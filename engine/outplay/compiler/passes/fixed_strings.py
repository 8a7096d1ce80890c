"""Takes a board that is one long string to keep its length, and checks that at each store.

The code that reads it then has no tests of its length, and its loops have known bounds.
"""

from __future__ import annotations

from outplay.compiler import texts
from outplay.compiler.ir import OUTGROWN, STORES, Cell, Fault, Functions, Home, Int, Op, Site, Var
from outplay.compiler.planning import Plan


def _pieces(value: Int) -> list[Int]:
    if isinstance(value, Var) and value.op is Op.TEXT_JOIN:
        return [piece for arg in value.args for piece in _pieces(arg)]
    return [value]


def _looks_resized(store: Var) -> bool:
    """As by `text + more`, `text[1:]` or `text[:at] + text[at + 1:]`."""
    pieces = _pieces(store.args[1])
    is_whole = [getattr(piece, "cell", None) is store.cell for piece in pieces]
    is_cut = [getattr(piece, "op", None) in (Op.TEXT_PART, Op.TEXT_SLICE) for piece in pieces]
    return all(is_cut) or (len(pieces) > 1 and any(is_whole))


def fix_lengths(functions: Functions, plan: Plan) -> bool:
    """Gives whether any cell is changed."""
    lengths: dict[Cell | None, int] = {
        cell: min(found)
        for cell, found in plan.lengths.items()
        if cell.home is Home.STATE and not cell.is_dropped and cell not in plan.blanks
        if min(found) == max(found) > texts.SHORT
    }
    blocks = [block for function in functions.values() for block in function]
    stores = [v for block in blocks for v in block.ops if v.op in STORES and v.cell in lengths]
    for store in filter(_looks_resized, stores):
        lengths.pop(store.cell, None)
    for block in blocks if lengths else ():
        ops, block.ops = block.ops, []
        for var in ops:
            if var.op in STORES and var.cell in lengths:
                length = Var(Op.TEXT_LENGTH, [var.args[1]], var.where)
                is_kept = Var(Op.EQ, [length, lengths[var.cell]], var.where)
                site = Site(Fault.NO_ROOM, var.where, OUTGROWN)
                block.ops += [length, is_kept, Var(Op.CHECK, [is_kept], var.where, site=site)]
            block.ops.append(var)
    for cell in filter(None, lengths):
        cell.length = lengths[cell]
    return bool(lengths)
