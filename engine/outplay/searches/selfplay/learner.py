"""What one thread learns with. All the threads write to the one network, with no lock."""

from __future__ import annotations

from outplay.kernel.counters import Counted
from outplay.kernel.network import Networked
from outplay.kernel.numbers import Drawing
from outplay.kernel.rows import ROW_WORDS
from outplay.kernel.worker import HalfWords, RealWords, Words, lent, sized

LONGEST = 1 << 13  # plies of a game
BATCH = 256  # positions, for each step
MOST_ROWS = 1 << 15

# A record is a position: its head, the number of its inputs that are on, and their rows.
HEAD, ACTIVE, INPUTS = range(3)
# The ledger lasts from task to task.
WRITTEN, OWED, TOUCHED, STEPS = range(4)


class Learner(Counted, Drawing, Networked):
    examples: HalfWords = lent()  # a ring of records
    targets: RealWords = lent()  # for each record, what each of its outputs should be
    record_count: int  # a power of 2
    record_size: int
    slopes: Words = lent()

    rate: float
    discount: float
    patience: float  # the lambda of Sutton's TD
    opening: int  # random plies, at most
    slips: int  # random moves in 1,024
    longest: int
    lessons: int  # positions that have been trained on

    ledger: Words = sized(lambda s: 4)
    is_touched: Words = sized(lambda s: MOST_ROWS)
    touched: Words = sized(lambda s: MOST_ROWS)  # the rows that have a gradient
    errors: Words = sized(lambda s: ROW_WORDS)  # of the hidden sums
    weights: RealWords = sized(lambda s: s.capacity)  # per slot, of chance's outcomes

    # For each ply of the game so far
    places: Words = sized(lambda s: LONGEST + 1)  # of its record, or -1
    trusts: RealWords = sized(lambda s: LONGEST + 1)  # how far the rest of the game tells its value
    bases: RealWords = sized(lambda s: LONGEST + 1)
    hopes: RealWords = sized(lambda s: (LONGEST + 1) * s.outputs)  # those of its best move
    returns: RealWords = sized(lambda s: s.outputs)
