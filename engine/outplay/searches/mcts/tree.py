"""The tree, which lies in one array and outlasts the call.

After a few words about the whole come the *blocks*, each later than its parent. A block is a
position: a head, every player's reward and value if it is settled, and columns with a word for each
move. Each thread has a tree of its own.
"""

from __future__ import annotations

from outplay.game.contract import HISTORY_BITS
from outplay.searches.counters import Counted
from outplay.searches.nnue import Nnue
from outplay.searches.nodes import poll_if_rung
from outplay.searches.numbers import Randomised
from outplay.searches.repetitions import Repetitions
from outplay.searches.worker import PLIES, RealWords, Shared, Words, constant, lent, sized

# The whole: the words in use, and running means of the root player's reward, of its square and of
# the size of an estimate.
USED, AVERAGE, SQUARE, SCALE, ROOT = range(5)

# A block's head. PLAYOUTS have passed through it. SETTLED is 0 until its result is known, and then
# one more than the plies to the end. LINK serves `reuse_subtree`.
COUNT, MOVER, CHECK, PLAYOUTS, SETTLED, LINK, REWARDS = range(7)

# Its columns. A move's upper confidence bound is MEAN plus a multiple of BONUS. AMAF_VISITS counts
# the playouts in which the player made the same move at any later time ("all moves as first"). For
# chance, it holds the outcome's weight. Then come more like SUM, for the players' values.
MEAN, BONUS, VISITS, SUM, AMAF_VISITS, AMAF_SUM, CODE, CHILD, COLUMNS = range(9)

REPLIES = 1 << 15  # records of a move by what the move before it changed
TRUSTED = 32  # playouts, whose mean says more than a guess does


class MctsState(Counted, Repetitions, Randomised, Nnue):
    tree: Words = lent()
    stats: RealWords = lent()  # the same memory
    room: int  # its words
    pause_at: int  # words in use, past which the caller is to give it more room

    # The style of search
    exploration: float  # how much the bonus counts for, in standard deviations of the reward
    rave_equivalence: float  # the most visits that a move's record at later times may count for
    playout_plies: int  # plies of a playout, after which the estimate is taken
    greedy_percent: int  # the percentage of a playout's moves that are chosen by their records
    mast_weight: float  # how much a move's record anywhere counts, beside its record as a reply

    playouts: Shared  # it stops once the root has had so many. A poll may lower it.
    floor: float  # the first player wants no less than this reward, and no more than `ceiling`
    ceiling: float

    # Of the last playout: the rewards, and then the values, which are in the game's own units.
    rewards: RealWords = sized(lambda s: 2 * s.players)
    expected: RealWords = sized(lambda s: s.players)  # what it passes up, in a game with chance
    path_blocks: Words = sized(lambda s: PLIES)  # per ply of the descent
    path_moves: Words = sized(lambda s: PLIES)  # the move that was taken there
    weights: RealWords = sized(lambda s: s.capacity)  # per slot
    queue: Words = sized(lambda s: s.capacity)
    # By player and move: when it was last made, and by how much the reward then beats the usual.
    made_at: Words = sized(lambda s: s.players << HISTORY_BITS)
    mast: RealWords = sized(lambda s: s.searchers * s.mast_words)  # the replies' records come first
    mast_at: int  # where those of the present searcher begin
    usual: RealWords = sized(lambda s: s.players)
    context: int  # what the last move changed
    made: Words = sized(lambda s: 2 * PLIES)  # the last playout's moves
    contexts: Words = sized(lambda s: 2 * PLIES)  # and the context of each
    made_count: int
    clock: Words = sized(lambda s: 1)

    @constant
    def is_duel(self) -> bool:
        return self.is_opposed and self.players == 2 and not self.has_chance

    @constant
    def mast_words(self) -> int:
        return REPLIES + (self.players << HISTORY_BITS)

    @constant
    def searchers(self) -> int:
        return 1

    @constant
    def value_columns(self) -> int:
        return 1 if self.is_duel else self.players


def size_for(s: MctsState, count: int) -> int:
    return REWARDS + 2 * s.players + (COLUMNS + s.value_columns) * count


def column(s: MctsState, block: int, which: int) -> int:
    return block + REWARDS + 2 * s.players + which * s.tree[block + COUNT]


def is_trusted(s: MctsState, block: int) -> bool:
    """Whether it has had enough playouts to be judged by its moves, one by one."""
    choices = s.tree[block + COUNT] if s.tree[block + MOVER] >= 0 else 1
    return s.tree[block + PLAYOUTS] >= TRUSTED * choices


def start_block(s: MctsState, block: int, count: int, mover: int, check: int) -> None:
    s.tree[block + COUNT], s.tree[block + MOVER], s.tree[block + CHECK] = count, mover, check
    s.tree[block + PLAYOUTS] = s.tree[block + SETTLED] = s.tree[block + LINK] = 0


def reuse_subtree(s: MctsState) -> None:
    """Keeps only what lies under the position in slot 0, and slides that to the front."""
    wanted, end = s.fingerprint(s.slot(0))[1], s.tree[USED]
    block, to, s.tree[USED] = ROOT, ROOT, 0  # a halt leaves no tree
    while block < end:
        poll_if_rung(s)
        count, link = s.tree[block + COUNT], s.tree[block + LINK]
        size = size_for(s, count)
        if link or (to == ROOT and count and s.tree[block + CHECK] == wanted):
            for word in range(size):
                s.tree[to + word] = s.tree[block + word]
            if link:
                s.tree[link], s.tree[to + LINK] = to, 0
            children = column(s, to, CHILD)
            for at in range(children, children + count):
                if s.tree[at]:
                    s.tree[s.tree[at] + LINK] = at
            to += size
        block += size
    s.tree[USED] = to if to > ROOT else 0
