"""What a profile counts. All of it is compiled out of an ordinary search."""

from __future__ import annotations

from outplay.searches.worker import PLIES, Shared, Words, Worker, sized

# Each ply has one counter of each kind.
(
    NODES,
    EXPANDED,  # nodes whose moves were tried
    MOVES,  # the moves that those nodes had
    TRIED,  # those of them that got a score
    WASTED,  # those scored before another move of the same node cut off
    TRIED_HERE,  # by the node that is open at this ply
    FATE,  # of that node, as flags
    CUTOFFS,
    FIRST_CUTOFFS,
    EXTENDED,  # nodes past the depth, searched because `quiet()` was false
    PROBES,
    HITS,
    TABLE_CUTOFFS,
    CHILD_CUTOFFS,  # children that the table settled, which were therefore never visited
    STORES,
    OVERWRITES,
    WINS_IN_ONE,  # nodes of a solve with no bounds, settled by a move that wins on the spot
    KINDS,
) = range(18)

# Values of `phase`. Those from FIRST_RULE on are the rule calls, in order.
IDLE, IN_SEARCH, IN_TABLE, FIRST_RULE = range(4)
# In compiled rules the upper half holds the user's line, so that one read gives both, and a new
# phase begins with none:
#
#     | 1 + the line's number in the program, or 0   32 | phase 32 |
LINE_SHIFT = 32

# The log holds (ply, move, score, nodes, flags, alpha, beta) for each move searched at the top of
# the tree. With chance, the scores are the bits of floats.
LOG_FIELDS, LOG_SIZE = 7, 1 << 18
CUT, IS_FIRST = 1, 2  # flags of the move: it ended its node; it began it
OPENED, FROM_TABLE = 4, 8  # and of the node that it leads to


class Counted(Worker):
    phase: Shared  # what is running, for the profiler's samples
    logged: int
    logged_plies: int
    counters: Words = sized(lambda s: KINDS * PLIES if s.counting else 1)
    log: Words = sized(lambda s: LOG_FIELDS * LOG_SIZE if s.counting else 1)


def tally(s: Counted, ply: int, kind: int, amount: int) -> None:
    if s.counting:
        s.counters[ply * KINDS + kind] += amount
        if kind == EXPANDED:
            s.counters[ply * KINDS + TRIED_HERE] = 0
            s.counters[ply * KINDS + FATE] = OPENED
        elif kind == TABLE_CUTOFFS:
            s.counters[ply * KINDS + FATE] = FROM_TABLE
        elif kind == NODES:
            s.counters[ply * KINDS + FATE] = 0


def tally_moves(s: Counted, ply: int, count: int) -> None:
    tally(s, ply, EXPANDED, 1)
    tally(s, ply, MOVES, count)


def tally_cutoff(s: Counted, ply: int, tried: int) -> None:
    tally(s, ply, CUTOFFS, 1)
    tally(s, ply, FIRST_CUTOFFS, int(tried <= 1))


def enter_phase(s: Counted, phase: int) -> None:
    if s.counting:
        s.phase = phase


def log_move(
    s: Counted, ply: int, move: int, score: int, nodes: int, alpha: int, beta: int
) -> None:
    if s.counting:
        fate = s.counters[(ply + 1) * KINDS + FATE] if nodes else 0
        log_flagged(s, ply, move, score, nodes, fate | CUT * int(score >= beta), alpha, beta)


def log_reals(
    s: Counted, ply: int, move: int, value: float, nodes: int, alpha: float, beta: float, cut: bool
) -> None:
    if s.counting:
        flags = s.counters[(ply + 1) * KINDS + FATE] | CUT * int(cut)
        log_flagged(s, ply, move, s.bits_of(value), nodes, flags, s.bits_of(alpha), s.bits_of(beta))


def log_flagged(
    s: Counted, ply: int, move: int, score: int, nodes: int, flags: int, alpha: int, beta: int
) -> None:
    if s.counting:
        row = ply * KINDS
        flags |= IS_FIRST * int(s.counters[row + TRIED_HERE] == 0)
        s.counters[row + TRIED] += 1
        s.counters[row + WASTED] += s.counters[row + TRIED_HERE] * (flags & CUT)
        s.counters[row + TRIED_HERE] += 1
        log_row(s, ply, move, score, nodes, flags, alpha, beta)


def log_row(
    s: Counted, ply: int, move: int, score: int, nodes: int, flags: int, alpha: int, beta: int
) -> None:
    if ply < s.logged_plies and s.logged < room_at(ply, s.logged_plies):
        at = s.logged * LOG_FIELDS
        s.log[at], s.log[at + 1], s.log[at + 2], s.log[at + 3] = ply, move, score, nodes
        s.log[at + 4], s.log[at + 5], s.log[at + 6] = flags, alpha, beta
        s.logged += 1


def room_at(ply: int, plies: int) -> int:
    """The deepest plies give way first when the log runs short."""
    return LOG_SIZE - ply * (LOG_SIZE // max(plies, 1))
