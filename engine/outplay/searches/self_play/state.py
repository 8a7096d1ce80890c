"""What a thread of self-play works on, and values in the network's own units."""

from __future__ import annotations

from outplay.game.scores import MAX_MOVES
from outplay.searches.counters import Counted
from outplay.searches.nnue import Nnue, output_of, own_values, squash
from outplay.searches.numbers import Randomised, within_bounds
from outplay.searches.rule_calls import Slot
from outplay.searches.simd import ROW_WORDS
from outplay.searches.worker import HalfWords, RealWords, Words, lent, sized

LONGEST = 1 << 13  # plies of a game
MOST_ROWS = 1 << 15
# One move's tree grows until it has so many. Larger ones leave time for too few games.
NODES, MOST_EXPANSIONS = 56, 56
MOST_NODES = NODES + MAX_MOVES

# The ledger lasts from task to task.
WRITTEN, OWED, TOUCHED, STEPS = range(4)


class SelfPlayState(Counted, Randomised, Nnue):
    examples: HalfWords = lent()  # a ring of records
    targets: RealWords = lent()  # for each record, what each of its outputs should be
    record_count: int  # a power of 2
    record_size: int
    gradients: Words = lent()
    symmetries: HalfWords = lent()  # for each, the row that stands for every row
    symmetry_count: int
    row_count: int

    rate: float
    discount: float
    td_lambda: float
    opening: int  # random plies, at most
    epsilon: int  # random moves in 1,024
    longest: int
    children_a_replay: int  # a position earns one replay, and more the longer it took to play

    ledger: Words = sized(lambda s: 4)
    is_touched: Words = sized(lambda s: MOST_ROWS)
    touched: Words = sized(lambda s: MOST_ROWS)  # the rows that have a gradient
    errors: Words = sized(lambda s: ROW_WORDS)  # of the accumulator
    weights: RealWords = sized(lambda s: s.capacity)  # per slot, of chance's outcomes

    # For each ply of the game so far
    places: Words = sized(lambda s: LONGEST + 1)  # of its record, or -1
    lambdas: RealWords = sized(lambda s: LONGEST + 1)  # the weight of the rest of the game
    bases: RealWords = sized(lambda s: (LONGEST + 1) * s.outputs)
    best_values: RealWords = sized(lambda s: (LONGEST + 1) * s.outputs)  # those of its best move
    returns: RealWords = sized(lambda s: s.outputs)

    # For each node of one move's tree
    means: RealWords = sized(lambda s: MOST_NODES * s.outputs)
    first_children: Words = sized(lambda s: MOST_NODES)
    widths: Words = sized(lambda s: MOST_NODES)  # their number, which is 0 for a leaf
    movers: Words = sized(lambda s: MOST_NODES)
    is_open: Words = sized(lambda s: MOST_NODES)  # whether it has a leaf that is worth expanding
    path: Words = sized(lambda s: MOST_EXPANSIONS)
    # For each that has been expanded
    expanded_nodes: Words = sized(lambda s: MOST_EXPANSIONS)
    grown_places: Words = sized(lambda s: MOST_EXPANSIONS)
    grown_bases: RealWords = sized(lambda s: MOST_EXPANSIONS * s.outputs)


def base_of(s: SelfPlayState, output: int) -> float:
    """What the network adds to, in the position that the accumulator is at."""
    return s.so_far[output] / s.spread if s.may_add and s.is_additive else 0.0


def learnt(s: SelfPlayState, output: int) -> float:
    return squash(s, output_of(s, output))


def finish(s: SelfPlayState, node: Slot) -> None:
    """Leaves a finished game's values in `returns`."""
    own_values(s, node)
    for output in range(s.outputs):
        own_units = within_bounds((s.so_far[output] - s.middle) / s.spread)
        if not (s.may_add and s.is_additive):
            own_units = max(-1.0, min(squash(s, own_units) if s.has_margins else own_units, 1.0))
        s.returns[output] = own_units
