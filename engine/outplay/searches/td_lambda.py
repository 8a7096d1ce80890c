"""Learning a network by self-play, with TD(lambda).

Richard Sutton, "Learning to Predict by the Methods of Temporal Differences" (1988), as Gerald
Tesauro used it for backgammon. Each player takes the move that looks best at one ply, or with odds
of `epsilon` one at random. Recent positions are kept, and trained on in random batches. All the
threads write to the one network, with no lock.

A value here is in the network's own units: its distance from `middle`, in `spread`s.
"""

from __future__ import annotations

import math

from outplay.searches.counters import Counted
from outplay.searches.nnue import (
    BIAS,
    BLANK,
    CODING_FIELDS,
    Nnue,
    first_head,
    kept_at,
    output_of,
    own_value,
    squash,
    update_accumulator,
)
from outplay.searches.nodes import (
    enter_node,
    mover_at,
    next_free,
    poll_if_rung,
    sample_outcome,
)
from outplay.searches.numbers import Randomised, random_below, real_of, within_bounds
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.simd import ROW_WORDS
from outplay.searches.worker import HalfWords, RealWords, Words, lent, outlined, sized

LONGEST = 1 << 13  # plies of a game
BATCH = 256  # positions, for each step
MOST_ROWS = 1 << 15

# A record is a position: its head, the number of its inputs that are on, and their rows.
HEAD, ACTIVE, INPUTS = range(3)
# The ledger lasts from task to task.
WRITTEN, OWED, TOUCHED, STEPS = range(4)


class TdState(Counted, Randomised, Nnue):
    examples: HalfWords = lent()  # a ring of records
    targets: RealWords = lent()  # for each record, what each of its outputs should be
    record_count: int  # a power of 2
    record_size: int
    gradients: Words = lent()

    rate: float
    discount: float
    td_lambda: float
    opening: int  # random plies, at most
    epsilon: int  # random moves in 1,024
    longest: int

    ledger: Words = sized(lambda s: 4)
    is_touched: Words = sized(lambda s: MOST_ROWS)
    touched: Words = sized(lambda s: MOST_ROWS)  # the rows that have a gradient
    errors: Words = sized(lambda s: ROW_WORDS)  # of the accumulator
    weights: RealWords = sized(lambda s: s.capacity)  # per slot, of chance's outcomes

    # For each ply of the game so far
    places: Words = sized(lambda s: LONGEST + 1)  # of its record, or -1
    lambdas: RealWords = sized(lambda s: LONGEST + 1)  # the weight of the rest of the game
    bases: RealWords = sized(lambda s: LONGEST + 1)
    best_values: RealWords = sized(lambda s: (LONGEST + 1) * s.outputs)  # those of its best move
    returns: RealWords = sized(lambda s: s.outputs)


CHILDREN_A_REPLAY = 3  # a position earns one replay, and more the longer it took to play
AFTER_CHANCE = 4  # one in so many such positions is kept, as searches seldom stop at them


def self_play(s: TdState) -> None:
    """Goes on until a limit."""
    while True:
        set_td_targets(s, play_game(s))
        while s.ledger[OWED] >= BATCH:
            s.ledger[OWED] -= BATCH
            train(s)


@outlined
def play_game(s: TdState) -> int:
    """Returns the last ply, and leaves its values in `returns`."""
    node, first, ply, opening, was_chance = s.slot(0), 1, 0, random_below(s, s.opening + 1), False
    s.has_accumulators = False  # the weights have changed
    while True:
        enter_node(s, 0)
        count = s.moves(node, s.slot(first))
        mover = mover_at(s, node)
        s.bases[ply], s.lambdas[ply], s.places[ply] = base_of(s, node), 1.0, -1
        is_last = count == 0 or ply == s.longest
        if is_last or not was_chance or random_below(s, AFTER_CHANCE) == 0:
            s.places[ply] = record(s, node)
        if is_last:
            finish(s, node, count == 0)
            return ply
        if mover < 0:
            move = sample_outcome(s, node, first, count, s.weights)
            s.perform(s.slot(first + move), node)
        else:
            move = best_move(s, node, first, count, mover, ply)
            s.lambdas[ply] = s.td_lambda
            if opening > 0 or random_below(s, 1024) < s.epsilon:
                tried, opening = random_below(s, count), opening - 1
                move, s.lambdas[ply] = tried, s.td_lambda * int(tried == move)
        node, first, ply = s.slot(first + move), next_free(s, first, count), ply + 1
        was_chance = mover < 0


def best_move(s: TdState, node: Slot, first: int, count: int, mover: int, ply: int) -> int:
    """The network judges finished games too, which spares asking whether each child is one."""
    best, most = 0, -math.inf
    output, sign = 0 if s.is_opposed else mover, -1 if s.is_opposed and mover else 1
    for move in range(count):
        child = s.slot(first + move)
        s.perform(child, node)
        update_accumulator(s, child)
        value = sign * estimated(s, child, output)
        if value > most:
            best, most = move, value
            for one in range(s.outputs):
                own = estimated(s, child, one) if s.outputs > 1 else sign * value
                s.best_values[ply * s.outputs + one] = own
    s.ledger[OWED] += count // CHILDREN_A_REPLAY
    return best


def base_of(s: TdState, node: Slot) -> float:
    return own_value(s, node) / s.spread if s.players == 1 else 0.0


def estimated(s: TdState, node: Slot, output: int) -> float:
    return base_of(s, node) + squash(s, output_of(s, output))


def finish(s: TdState, node: Slot, is_over: bool) -> None:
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
        bounded = squash(s, own_units) if s.has_margins else own_units
        s.returns[output] = max(-1.0, min(bounded, 1.0))


def record(s: TdState, node: Slot) -> int:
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
        s.targets[place * s.outputs + output] = estimated(s, node, output) - base_of(s, node)
    s.ledger[WRITTEN] += 1
    s.ledger[OWED] += 1
    return place


def set_td_targets(s: TdState, last: int) -> None:
    """Gives each position a blend of its best move's value and of what came after."""
    for ply in range(last, -1, -1):
        for output in range(s.outputs):
            value, base, weight = s.returns[output], s.bases[ply], s.lambdas[ply]
            if weight < 1:
                value = weight * value + (1 - weight) * s.best_values[ply * s.outputs + output]
                value = base + s.discount * (value - base)
            s.returns[output] = value
            if s.places[ply] >= 0 and abs(value - base) < math.inf:
                s.targets[s.places[ply] * s.outputs + output] = value - base


WARM_UP = 2000  # steps. Large ones at the start would switch most hidden units off for good.
DECAY = 0.08  # of the weights, beside the rate


@outlined
def train(s: TdState) -> None:
    poll_if_rung(s)
    for _ in range(BATCH):
        accumulate_gradient(s, random_below(s, min(s.ledger[WRITTEN], s.record_count)))
    s.ledger[STEPS] += 1
    rate = s.rate * min(s.ledger[STEPS] / WARM_UP, 1.0)
    for place in range(s.ledger[TOUCHED]):
        s.adam_row(s.network, s.touched[place], s.gradients, rate, 1 - rate * DECAY)
        s.is_touched[s.touched[place]] = 0
    s.ledger[TOUCHED] = 0


def accumulate_gradient(s: TdState, place: int) -> None:
    """Adds one position to the gradient. As with cross-entropy, the squeeze's slope is left out."""
    start = place * s.record_size
    first, end = start + INPUTS, start + INPUTS + s.examples[start + ACTIVE]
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


def gradient_of(s: TdState, row: int) -> int:
    """Notes that the row has a gradient, and says where."""
    if not s.is_touched[row]:
        s.is_touched[row], s.touched[s.ledger[TOUCHED]] = 1, row
        s.ledger[TOUCHED] += 1
    return 3 * row


TD_LAMBDA = Search(
    "td_lambda",
    TdState,
    tasks=(self_play,),
    rule_calls=(
        *("moves", "perform", "turn", "mover", "over", "weight", "candidates", "features"),
        *("estimate", "result", "all_values", "worth", "worths"),
    ),
    threaded=(self_play,),
)
