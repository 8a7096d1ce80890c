"""The order in which NumPy lays out a new array's axes: like those of the arrays it is made from.

It decides whether `ravel` and `reshape` give a view, and the order in which floats are added.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from outplay.compiler.ir import Int, Op, Var

if TYPE_CHECKING:
    from outplay.compiler.front.kinds.arrays import Array
    from outplay.compiler.front.machine import Machine


def _is_closer(m: Machine, stride: Int, other: Int) -> bool:
    is_multiple = isinstance(stride, Var) and stride.op is Op.MUL and other in stride.args
    if other in (1, -1) or stride is other or is_multiple:
        return False
    sizes = (abs(one) if isinstance(one, int) else m.emit(Op.ABS, one) for one in (stride, other))
    return m.decide(m.emit(Op.LT, *sizes))


def order_like(m: Machine, models: list[Array], ndim: int, joins: bool = False) -> list[int]:
    """The axes, outermost first. Two change places only if all the models that have both agree.

    `concatenate` sorts them from the outermost, and everything else from the innermost.
    """
    rows: list[list[Int]] = [
        [*[0] * (ndim - len(model.shape)), *(0 if n == 1 else step for n, step in model.axes())]
        for model in models
    ]
    order: list[int] = []
    for axis in range(ndim) if joins else reversed(range(ndim)):
        place = len(order)
        for earlier in reversed(range(len(order))):
            outer, inner = (order[earlier], axis) if joins else (axis, order[earlier])
            pairs = [(row[outer], row[inner]) for row in rows if row[outer] != 0 != row[inner]]
            if not all(_is_closer(m, *pair) for pair in pairs):
                break
            place = earlier if pairs else place
        order.insert(place, axis)
    return order if joins else order[::-1]
