"""Keeping positions with their targets, and training the network on them."""

from __future__ import annotations

from outplay.searches.nnue import (
    BIAS,
    BLANK,
    CODING_FIELDS,
    first_head,
    kept_at,
    squash,
    update_accumulator,
)
from outplay.searches.nodes import poll_if_rung
from outplay.searches.numbers import random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.self_play.state import OWED, STEPS, TOUCHED, WRITTEN, SelfPlayState, learnt
from outplay.searches.worker import outlined

# A record is a position: its head, the number of its inputs that are on, and their rows.
HEAD, ACTIVE, INPUTS = range(3)

BATCH = 256  # positions, for each step
WARM_UP = 2000  # steps. Large ones at the start would switch most hidden units off for good.
DECAY = 0.08  # of the weights, beside the rate


@outlined
def record(s: SelfPlayState, node: Slot) -> int:
    """Its targets are the network's own values until the game is over, in case a limit comes."""
    update_accumulator(s, node)
    place = s.ledger[WRITTEN] & s.record_count - 1
    start, end = place * s.record_size, (place + 1) * s.record_size
    at = start + INPUTS
    for feature in range(s.feature_count):
        if s.coding[CODING_FIELDS * feature]:
            s.examples[at] = s.last_rows[kept_at(s, feature)]
            at += int(s.last_rows[kept_at(s, feature)] != BLANK and at + 1 < end)
            continue
        bits = s.values[feature]
        while bits and at + 1 < end:
            s.examples[at] = s.coding[CODING_FIELDS * feature + 1] + s.bit_length(bits & -bits) - 1
            at, bits = at + 1, bits & bits - 1
    s.examples[start + HEAD], s.examples[start + ACTIVE] = first_head(s), at - start - INPUTS
    for output in range(s.outputs):
        s.targets[place * s.outputs + output] = learnt(s, output)
    s.ledger[WRITTEN] += 1
    s.ledger[OWED] += 1
    return place


@outlined
def train(s: SelfPlayState) -> None:
    poll_if_rung(s)
    for _ in range(BATCH):
        accumulate_gradient(s, random_below(s, min(s.ledger[WRITTEN], s.record_count)))
    s.ledger[STEPS] += 1
    rate = s.rate * min(s.ledger[STEPS] / WARM_UP, 1.0)
    for place in range(s.ledger[TOUCHED]):
        s.adam_row(s.network, s.touched[place], s.gradients, rate, 1 - rate * DECAY)
        s.is_touched[s.touched[place]] = 0
    s.ledger[TOUCHED] = 0


def accumulate_gradient(s: SelfPlayState, place: int) -> None:
    """Adds one position to the gradient. As with cross-entropy, the squeeze's slope is left out."""
    start = place * s.record_size
    first, end = start + INPUTS, start + INPUTS + s.examples[start + ACTIVE]
    if s.symmetry_count > 1:  # the record stays turned, which is as good
        turned = random_below(s, s.symmetry_count) * s.row_count
        for at in range(first, end):
            s.examples[at] = s.symmetries[turned + s.examples[at]]
    s.copy_row(s.accumulator, 0, s.network, BIAS)
    s.gather_rows(s.accumulator, s.network, s.examples, first, end)
    s.copy_row(s.errors, 0, s.network, BLANK)
    for output in range(s.outputs):
        head = s.examples[start + HEAD] + output
        error = squash(s, s.relu_dot(s.accumulator, 0, s.network, head))
        error = max(-2.0, min(error - s.targets[place * s.outputs + output], 2.0))
        s.add_gated(s.errors, 0, s.network, head, error, s.accumulator)
        s.add_gated(s.gradients, gradient_of(s, head), s.accumulator, 0, error, s.accumulator)
    s.add_row(s.gradients, gradient_of(s, BIAS), s.errors, 0, 1.0)
    for at in range(first, end):
        gradient_of(s, s.examples[at])
    s.scatter_row(s.gradients, s.errors, s.examples, first, end)


def gradient_of(s: SelfPlayState, row: int) -> int:
    """Notes that the row has a gradient, and says where."""
    if not s.is_touched[row]:
        s.is_touched[row], s.touched[s.ledger[TOUCHED]] = 1, row
        s.ledger[TOUCHED] += 1
    return 3 * row
