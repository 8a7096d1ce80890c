"""One step of gradient descent, on positions that are drawn from the recent games."""

from __future__ import annotations

from outplay.kernel.network import BIAS, BLANK, squeezed
from outplay.kernel.nodes import heed_limits
from outplay.kernel.numbers import below
from outplay.kernel.worker import outlined
from outplay.searches.selfplay.learner import (
    ACTIVE,
    BATCH,
    HEAD,
    INPUTS,
    STEPS,
    TOUCHED,
    WRITTEN,
    Learner,
)

WARMING = 2000  # steps. Large ones at the start would switch most hidden units off for good.
DECAY = 0.08  # of the weights, beside the rate


@outlined
def train(s: Learner) -> None:
    heed_limits(s)
    for _ in range(BATCH):
        study(s, below(s, min(s.ledger[WRITTEN], s.record_count)))
    s.ledger[STEPS] += 1
    rate = s.rate * min(s.ledger[STEPS] / WARMING, 1.0)
    for place in range(s.ledger[TOUCHED]):
        s.descend_row(s.network, s.touched[place], s.slopes, rate, 1 - rate * DECAY)
        s.is_touched[s.touched[place]] = 0
    s.ledger[TOUCHED] = 0
    s.lessons += BATCH


def study(s: Learner, place: int) -> None:
    """Adds one position to the gradient. As with cross-entropy, the squeeze's slope is left out."""
    start = place * s.record_size
    first, end = start + INPUTS, start + INPUTS + s.examples[start + ACTIVE]
    s.copy_row(s.hidden, 0, s.network, BIAS)
    s.gather_rows(s.hidden, s.network, s.examples, first, end)
    s.copy_row(s.errors, 0, s.network, BLANK)
    for output in range(s.outputs):
        head = s.examples[start + HEAD] + output
        error = squeezed(s, s.fire(s.hidden, 0, s.network, head))
        error = max(-2.0, min(error - s.targets[place * s.outputs + output], 2.0))
        s.add_gated(s.errors, 0, s.network, head, error, s.hidden)
        s.add_gated(s.slopes, slope_of(s, head), s.hidden, 0, error, s.hidden)
    s.add_row(s.slopes, slope_of(s, BIAS), s.errors, 0, 1.0)
    for at in range(first, end):
        slope_of(s, s.examples[at])
    s.scatter_row(s.slopes, s.errors, s.examples, first, end)


def slope_of(s: Learner, row: int) -> int:
    """Notes that the row has a gradient, and says where."""
    if not s.is_touched[row]:
        s.is_touched[row], s.touched[s.ledger[TOUCHED]] = 1, row
        s.ledger[TOUCHED] += 1
    return 3 * row
