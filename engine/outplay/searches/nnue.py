"""An efficiently updatable neural network (NNUE) inside a search, after Yu Nasu (2018).

The accumulator follows the search from one position to the next that is evaluated, most often a
sibling or a grandchild. Only the rows of the features that differ are added and taken away. Each
player to move has an accumulator, because many games swap the players' boards at every turn.
"""

from __future__ import annotations

import math

from outplay.game.scores import code_of
from outplay.searches.numbers import real_of, within_bounds
from outplay.searches.rule_calls import Slot
from outplay.searches.simd import COMPARED, ROW_WORDS
from outplay.searches.worker import (
    MOST_FEATURES,
    RealWords,
    Words,
    Worker,
    constant,
    lent,
    outlined,
    sized,
)

BLANK, BIAS, FIRST_HEAD = range(3)  # rows. The inputs' follow the heads.
CODING_FIELDS = 2
KEPT_FEATURES = MOST_FEATURES + COMPARED
NO_FEATURE = -1 << 63


class Nnue(Worker):
    network: Words = lent()
    # For each feature: 0 and the row of its first bit; or else the number of its levels and the
    # place of a list of them, which their rows follow.
    coding: Words = lent()
    feature_count: int
    middle: float
    spread: float
    has_margins: bool
    is_additive: bool  # it gives what is still to be added to `value()`

    side: int  # whose accumulator is in use: 0 for chance, and then the players
    has_accumulators: bool
    so_far: RealWords = sized(lambda s: s.outputs)  # that `value()`, where the accumulator is
    accumulator: Words = sized(lambda s: ROW_WORDS * s.sides)
    last_features: Words = sized(lambda s: KEPT_FEATURES * s.sides)
    last_rows: Words = sized(lambda s: KEPT_FEATURES * s.sides)

    @constant
    def sides(self) -> int:
        return self.players + 1 if self.has_features else 1

    @constant
    def outputs(self) -> int:
        return 1 if self.is_opposed else self.players

    @constant
    def may_add(self) -> bool:
        return self.players == 1 or self.has_chance or not self.is_opposed


@outlined
def update_accumulator(s: Nnue, node: Slot) -> None:
    """Brings the accumulator to this position."""
    if s.may_add and s.is_additive:
        own_values(s, node)
    s.features(node)
    s.side = 1 + (max(s.mover(node), -1) if s.has_chance else s.turn(node))
    if not s.has_accumulators:
        reset_accumulators(s)
    for start in range(0, s.feature_count, COMPARED):
        changed = s.changes(s.values, start, s.last_features, kept_at(s, start))
        changed &= (1 << min(s.feature_count - start, COMPARED)) - 1
        while changed:
            update_feature(s, start + s.bit_length(changed & -changed) - 1)
            changed &= changed - 1


def kept_at(s: Nnue, feature: int) -> int:
    return KEPT_FEATURES * s.side + feature


def reset_accumulators(s: Nnue) -> None:
    for side in range(s.sides):
        s.copy_row(s.accumulator, side, s.network, BIAS)
        for at in range(s.feature_count):
            s.last_features[KEPT_FEATURES * side + at] = (
                NO_FEATURE if s.coding[CODING_FIELDS * at] else 0
            )
            s.last_rows[KEPT_FEATURES * side + at] = BLANK
    s.has_accumulators = True


def update_feature(s: Nnue, place: int) -> None:
    feature, count, at = s.values[place], s.coding[CODING_FIELDS * place], kept_at(s, place)
    first, flipped = s.coding[CODING_FIELDS * place + 1], feature ^ s.last_features[at]
    s.last_features[at] = feature
    if count:
        row = s.coding[level_of(s, first, count, feature) + count]
        if s.last_rows[at] != BLANK:
            s.add_row(s.accumulator, s.side, s.network, s.last_rows[at], -1.0)
        if row != BLANK:
            s.add_row(s.accumulator, s.side, s.network, row, 1.0)
        s.last_rows[at] = row
        return
    while flipped:
        bit = s.bit_length(flipped & -flipped) - 1
        s.add_row(s.accumulator, s.side, s.network, first + bit, 2.0 * (feature >> bit & 1) - 1.0)
        flipped &= flipped - 1


def level_of(s: Nnue, first: int, count: int, feature: int) -> int:
    """The place of the last level that the feature reaches."""
    while count > 1:
        half = count >> 1
        first += half * int(s.coding[first + half] <= feature)
        count -= half
    return first


def first_head(s: Nnue) -> int:
    return FIRST_HEAD + s.side * s.outputs


def output_of(s: Nnue, output: int) -> float:
    """In the position that the accumulator is at."""
    return s.relu_dot(s.accumulator, s.side, s.network, first_head(s) + output)


def squash(s: Nnue, output: float) -> float:
    """What is learnt. Unless it adds, it lies between -1 and 1, so who wins counts for most."""
    return output if s.may_add and s.is_additive else output / math.sqrt(1 + output * output)


def own_values(s: Nnue, node: Slot) -> None:
    """Leaves `value()` in `so_far`: every player's, or the first's where they are opposed."""
    if s.is_opposed and s.has_chance:
        s.so_far[0] = within_bounds(s.worth(node))
    elif s.is_opposed:
        s.so_far[0] = real_of(s, s.estimate(node)) * (1 - 2 * s.turn(node))
    elif s.has_chance:
        s.worths(node)
        for player in range(s.players):
            s.so_far[player] = within_bounds(s.float_of(s.values[player]))
    else:
        s.all_values(node)
        for player in range(s.players):
            s.so_far[player] = real_of(s, s.values[player])


def network_value(s: Nnue, player: int) -> float:
    """A player's value in the position that the accumulator is at."""
    own = 0 if s.is_opposed else player
    base, output = s.so_far[own] if s.may_add and s.is_additive else s.middle, output_of(s, own)
    value = base + s.spread * (output if s.has_margins else squash(s, output))
    return -value if s.is_opposed and player else value


def network_code(s: Nnue, player: int) -> int:
    return code_of(s.bits_of(network_value(s, player)))
