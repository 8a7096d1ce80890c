"""What a profile counts. All of it is compiled out of an ordinary search."""

from __future__ import annotations

from outplay.kernel.worker import PLIES, Shared, Words, Worker, sized

# Each ply has one counter of each kind.
(
    NODES,
    EXPANDED,  # nodes whose moves were tried
    MOVES,  # the moves that those nodes had
    TRIED,  # those of them that got a score
    WASTED,  # those scored before another move of the same node cut off
    TRIED_HERE,  # by the node that is open at this ply
    CUTOFFS,
    FIRST_CUTOFFS,
    EXTENDED,  # nodes past the depth, searched because `quiet()` was false
    PROBES,
    HITS,
    TABLE_CUTOFFS,
    STORES,
    OVERWRITES,
    KINDS,
) = range(15)

# Values of `phase`. Those from FIRST_RULE on are the questions, in order.
IDLE, IN_SEARCH, IN_TABLE, FIRST_RULE = range(4)

# The log holds (ply, move, score, nodes, cut off) for each move searched at the top of the tree.
LOGGED_PLIES = 3
LOG_FIELDS = 5
LOG_SIZE = 1 << 18
NEW_PASS = -1  # in place of a ply: the root starts again, and any unfinished move is abandoned


class Counted(Worker):
    phase: Shared  # what is running, for the profiler's samples
    logged: int
    counters: Words = sized(lambda s: KINDS * PLIES if s.counting else 1)
    log: Words = sized(lambda s: LOG_FIELDS * LOG_SIZE if s.counting else 1)


def tally(s: Counted, ply: int, kind: int, amount: int) -> None:
    if s.counting:
        s.counters[ply * KINDS + kind] += amount
        if kind == EXPANDED:
            s.counters[ply * KINDS + TRIED_HERE] = 0
            if ply == 0 and s.logged < LOG_SIZE:
                s.log[s.logged * LOG_FIELDS] = NEW_PASS
                s.logged += 1


def tally_moves(s: Counted, ply: int, count: int) -> None:
    tally(s, ply, EXPANDED, 1)
    tally(s, ply, MOVES, count)


def tally_cutoff(s: Counted, ply: int, tried: int) -> None:
    tally(s, ply, CUTOFFS, 1)
    tally(s, ply, FIRST_CUTOFFS, int(tried <= 1))


def enter_phase(s: Counted, phase: int) -> None:
    if s.counting:
        s.phase = phase


def log_move(s: Counted, ply: int, move: int, score: int, nodes: int, cut: bool) -> None:
    if s.counting:
        row = ply * KINDS
        s.counters[row + TRIED] += 1
        s.counters[row + WASTED] += s.counters[row + TRIED_HERE] * int(cut)
        s.counters[row + TRIED_HERE] += 1
    log_row(s, ply, move, score, nodes, cut)


def log_row(s: Counted, ply: int, move: int, score: int, nodes: int, cut: bool) -> None:
    """The deepest plies give way first when the log runs short."""
    if s.counting and ply < LOGGED_PLIES and s.logged < LOG_SIZE >> ply:
        at = s.logged * LOG_FIELDS
        s.log[at] = ply
        s.log[at + 1] = move
        s.log[at + 2] = score
        s.log[at + 3] = nodes
        s.log[at + 4] = int(cut)
        s.logged += 1
