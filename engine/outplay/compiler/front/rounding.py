"""Floats whose last bits depend on the processor, such as NumPy's `@` and `exp` in `value()`.

They may reach the estimate. Where one reaches a comparison or a rounding, compiled code checks that
the outcome is not in doubt, and otherwise leaves the game to Python. Every such use gets a check as
it is translated, and `finish` takes away those that no inexact float can reach.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from outplay.compiler import graph
from outplay.compiler.floats import bits_of, float_of
from outplay.compiler.front.facts import Context
from outplay.compiler.front.pools import Field, Unit
from outplay.compiler.ir import STORES, Cell, Functions, Int, Op, Var

MARGIN = 256.0  # times the error that is expected
MOST_GAIN = 2.0**40
_WHOLE = ("floor", "ceil", "rint")


@dataclass
class Doubt:
    operands: tuple[Int, ...]
    window: Var  # the error so far, times a constant


@dataclass
class Rounding:
    error: Field  # of all the inexact floats of this call together
    sources: set[Int] = field(default_factory=set)
    checks: dict[Int, Doubt] = field(default_factory=dict)


def rounding_of(context: Context) -> Rounding:
    return context.once("rounding", lambda: Rounding(Field("rounding error")))


def finish(context: Context, rule_calls: list[Unit], functions: Functions) -> None:
    rounding = rounding_of(context)
    if not rounding.error.cells:
        return
    gains = _gains(rounding, functions)
    (cell,) = rounding.error.cells
    is_needed = False
    blocks = [block for blocks in functions.values() for block in blocks]
    for block in blocks:
        for var in [var for var in block.ops if var in rounding.checks]:
            doubt = rounding.checks[var]
            if gain := max(gains.get(operand, 0.0) for operand in doubt.operands):
                doubt.window.args[1] = bits_of(MARGIN * gain)
                is_needed = True
            else:
                block.ops.remove(var)
    if is_needed:
        for unit in rule_calls:
            if unit.gives_values:
                functions[unit.name][0].ops.insert(0, Var(Op.STORE, [0, 0], unit.where, cell))
    else:
        for block in blocks:
            block.ops = [var for var in block.ops if var.op not in STORES or var.cell is not cell]
    for name, own in functions.items():
        functions[name] = graph.simplified(own[0])


def _gains(rounding: Rounding, functions: Functions) -> dict[Int | Cell, float]:
    """For all that an inexact float reaches: what constants have multiplied it by on the way."""
    flows: list[tuple[Int | Cell, Var | Cell, float]] = []
    for block in (block for blocks in functions.values() for block in blocks):
        flows += [(arg, param, 1.0) for param, arg in block.passed()]
        for var in block.ops:
            if var.cell and var.cell not in rounding.error.cells:
                flow = (var.args[1], var.cell, 1.0) if var.op in STORES else (var.cell, var, 1.0)
                flows.append(flow)
            elif var.op is Op.SELECT or (var.op is Op.FLOAT and var.about not in _WHOLE):
                flows += [(arg, var, _factor(var)) for arg in var.args]
    gains: dict[Int | Cell, float] = dict.fromkeys(rounding.sources, 1.0)
    is_growing = True
    while is_growing:
        is_growing = False
        for source, target, factor in flows:
            gain = min(gains.get(source, 0.0) * factor, MOST_GAIN)
            if gain > gains.get(target, 0.0) and target not in rounding.sources:
                gains[target] = gain
                is_growing = True
    return gains


def _factor(var: Var) -> float:
    """It is 1 or a power of two above that, so that a loop soon reaches the limit."""
    sizes = [abs(float_of(arg)) for arg in var.args if isinstance(arg, int) and var.op is Op.FLOAT]
    size = sizes[0] if sizes and var.about == "fmul" else 1.0
    if var.about == "fdiv" and isinstance(var.args[1], int) and sizes[-1]:
        size = 1 / sizes[-1]
    return 2.0 ** math.ceil(math.log2(size)) if 1 < size < math.inf else 1.0
