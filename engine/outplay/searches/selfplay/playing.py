"""Games in which each player takes the move that looks best, and now and then one at random.

A value here is in the network's own units: its distance from `middle`, in `spread`s.
"""

from __future__ import annotations

import math

from outplay.kernel.network import (
    BLANK,
    CODING_FIELDS,
    consider,
    first_head,
    kept_at,
    output_of,
    own_value,
    squeezed,
)
from outplay.kernel.nodes import visit
from outplay.kernel.numbers import below, real_of, within_bounds
from outplay.kernel.questions import Slot
from outplay.kernel.walking import mover_at, next_free, roll
from outplay.kernel.worker import outlined
from outplay.searches.selfplay.learner import ACTIVE, BATCH, HEAD, INPUTS, OWED, WRITTEN, Learner
from outplay.searches.selfplay.training import train

CHILDREN_A_REPLAY = 3  # a position earns one replay, and more the longer it took to play
AFTER_CHANCE = 4  # one in so many such positions is kept, as searches seldom stop at them


def practise(s: Learner) -> None:
    """Goes on until a limit."""
    while True:
        look_back(s, play(s))
        while s.ledger[OWED] >= BATCH:
            s.ledger[OWED] -= BATCH
            train(s)


@outlined
def play(s: Learner) -> int:
    """Returns the last ply, and leaves its values in `returns`."""
    node, first, ply, opening, was_chance = s.slot(0), 1, 0, below(s, s.opening + 1), False
    s.is_summed = False  # the weights have changed
    while True:
        visit(s, 0)
        count = s.moves(node, s.slot(first))
        mover = mover_at(s, node)
        s.bases[ply], s.trusts[ply], s.places[ply] = base_of(s, node), 1.0, -1
        is_last = count == 0 or ply == s.longest
        if is_last or not was_chance or below(s, AFTER_CHANCE) == 0:
            s.places[ply] = record(s, node)
        if is_last:
            finish(s, node, count == 0)
            return ply
        if mover < 0:
            move = roll(s, node, first, count, s.weights)
            s.perform(s.slot(first + move), node)
        else:
            move = best_move(s, node, first, count, mover, ply)
            s.trusts[ply] = s.patience
            if opening > 0 or below(s, 1024) < s.slips:
                tried, opening = below(s, count), opening - 1
                move, s.trusts[ply] = tried, s.patience * int(tried == move)
        node, first, ply = s.slot(first + move), next_free(s, first, count), ply + 1
        was_chance = mover < 0


def best_move(s: Learner, node: Slot, first: int, count: int, mover: int, ply: int) -> int:
    """The network judges finished games too, which spares asking whether each child is one."""
    best, most = 0, -math.inf
    output, sign = 0 if s.is_opposed else mover, -1 if s.is_opposed and mover else 1
    for move in range(count):
        child = s.slot(first + move)
        s.perform(child, node)
        consider(s, child)
        value = sign * estimated(s, child, output)
        if value > most:
            best, most = move, value
            for one in range(s.outputs):
                own = estimated(s, child, one) if s.outputs > 1 else sign * value
                s.hopes[ply * s.outputs + one] = own
    s.ledger[OWED] += count // CHILDREN_A_REPLAY
    return best


def base_of(s: Learner, node: Slot) -> float:
    return own_value(s, node) / s.spread if s.players == 1 else 0.0


def estimated(s: Learner, node: Slot, output: int) -> float:
    return base_of(s, node) + squeezed(s, output_of(s, output))


def finish(s: Learner, node: Slot, is_over: bool) -> None:
    if not is_over or s.players == 1:
        for output in range(s.outputs):
            s.returns[output] = base_of(s, node) if is_over else estimated(s, node, output)
        return
    if s.is_opposed:
        value = (
            s.worth(node) if s.has_chance else real_of(s, s.result(node)) * (1 - 2 * s.turn(node))
        )
        s.returns[0] = value
    elif s.has_chance:
        s.worths(node)
    else:
        s.all_values(node)
    for output in range(s.outputs):
        if not s.is_opposed:
            own = s.values[output]
            s.returns[output] = s.float_of(own) if s.has_chance else real_of(s, own)
        own_units = within_bounds((s.returns[output] - s.middle) / s.spread)
        bounded = squeezed(s, own_units) if s.has_margins else own_units
        s.returns[output] = max(-1.0, min(bounded, 1.0))


def record(s: Learner, node: Slot) -> int:
    """Its targets are the network's own values until the game is over, in case a limit comes."""
    consider(s, node)
    place = s.ledger[WRITTEN] & s.record_count - 1
    start, end = place * s.record_size, (place + 1) * s.record_size
    at = start + INPUTS
    for reading in range(s.reading_count):
        if s.coding[CODING_FIELDS * reading]:
            s.examples[at] = s.last_rows[kept_at(s, reading)]
            at += int(s.last_rows[kept_at(s, reading)] != BLANK and at + 1 < end)
            continue
        bits = s.values[reading]
        while bits and at + 1 < end:
            s.examples[at] = s.coding[CODING_FIELDS * reading + 1] + s.bit_length(bits & -bits) - 1
            at, bits = at + 1, bits & bits - 1
    s.examples[start + HEAD], s.examples[start + ACTIVE] = first_head(s), at - start - INPUTS
    for output in range(s.outputs):
        s.targets[place * s.outputs + output] = estimated(s, node, output) - base_of(s, node)
    s.ledger[WRITTEN] += 1
    s.ledger[OWED] += 1
    return place


def look_back(s: Learner, last: int) -> None:
    """Gives each position a blend of its best move's value and of what came after."""
    for ply in range(last, -1, -1):
        for output in range(s.outputs):
            value, base, trust = s.returns[output], s.bases[ply], s.trusts[ply]
            if trust < 1:
                value = trust * value + (1 - trust) * s.hopes[ply * s.outputs + output]
                value = base + s.discount * (value - base)
            s.returns[output] = value
            if s.places[ply] >= 0 and abs(value - base) < math.inf:
                s.targets[s.places[ply] * s.outputs + output] = value - base
