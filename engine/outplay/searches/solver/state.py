"""The solver's registers, and what it keeps in the table.

Dropping every score that leans on a repetition would make a solve list all the paths of a graph
with cycles. But a null window asks only whether one player, the attacker, can force a result, and a
repetition merely assumes that the repeated position is no such win. So these scores are kept as
provisional entries, valid for one pass. If no assumption is refuted by the end of the pass, all of
them hold together. Otherwise the solver passes again, knowing more wins than before.
"""

from __future__ import annotations

from outplay.game.scores import MAX_PLY, PLY_BITS, UNSETTLED, finished, plies_of, value_of
from outplay.searches.abdada import Abdada
from outplay.searches.batches import Batched
from outplay.searches.counters import HITS, PROBES, tally
from outplay.searches.nnue import Nnue
from outplay.searches.repetitions import Repetitions, close_subtree, key_within, rewound, time_left
from outplay.searches.rule_calls import Slot
from outplay.searches.solver.costly import Costly, keep_if_costly
from outplay.searches.solver.critic import Critic
from outplay.searches.solver.goal_finding import GoalFinding
from outplay.searches.solver.top import Top
from outplay.searches.tablebase_index import ABSENT, TablebaseIndex, scored_at, tablebase_row
from outplay.searches.transposition import (
    NO_MOVE,
    bound_for,
    is_cutoff,
    make_entry,
    move_in,
    prefetch_bucket,
    probe,
    score_in,
    set_key,
    store,
)
from outplay.searches.worker import PLIES, Words, constant, sized

TABLED_FROM, NEAR_BELOW = 7, 12  # sizes of nodes
LARGE_WORK, MUCH_WORK = 16, 4096  # nodes
NO_CODE = -1
DOOMED = -1  # the size of a node that seems lost at once. Its key is the code of the winning move.
BATCH, ANSWER_FIELDS = 256, 5


class SolverState(
    Batched, Costly, Critic, GoalFinding, Top, Abdada, Repetitions, TablebaseIndex, Nnue
):
    weak: bool  # only who wins is wanted
    resumes: bool  # from the `low` and `high` that are given
    is_probing: bool  # for a quick end
    low: int  # what has been proven of the root's score so far
    high: int
    root_move: int
    deadline: int  # see `deadline_for`
    provisional: bool
    refuted: bool

    # For ordering
    begun_at: int  # the count of nodes when this root was
    looked_at: int  # for goals, in nodes since then
    misses: Words = sized(lambda s: 1)  # how often in a row no goals have been found
    refutation: int  # the code of the move that made the last node succeed, or NO_CODE
    mate_killers: Words = sized(lambda s: s.players)  # the code of the last move to win at once
    mate_odds: Words = sized(lambda s: PLIES)  # per ply: above 0 if there has often been one
    sameness: int  # how many orderings in a row found every child with as many moves

    # In place of `plies_left`, per ply
    sizes: Words = sized(lambda s: PLIES)  # 0 if it is large
    shortfalls: Words = sized(lambda s: PLIES)  # 256 times the average work short of MUCH_WORK

    # For threads
    path: Words = sized(lambda s: 2 * PLIES)  # per ply: a shared node's slot + 1 or 0; its alpha
    overtaken: int  # the ply of a node on that path which another thread has settled
    found: int  # the score of a shared node
    was_late: bool  # the last node tried more than one move

    # Per position of a batch: score, the move's place, nodes, depth, the move's first word.
    answers: Words = sized(lambda s: ANSWER_FIELDS * BATCH)

    @constant
    def near_below(self) -> int:
        pays = (self.has_plies_left or self.is_light) and self.is_tuned
        return NEAR_BELOW if self.use_near_table and pays else 0

    @constant
    def in_lanes(self) -> bool:
        """Without bounds nearly every child needs a slot, and lanes measured slower."""
        if self.has_priority and not self.has_lanes("priority"):
            return False
        return self.has_bounds and self.has_lanes("bounds")

    @constant
    def tries_refutations(self) -> bool:
        """In a race, the move that beats one of ours is often the place to play first."""
        return self.use_refutations and self.quickest

    @constant
    def has_mate_killers(self) -> bool:
        """A game's bounds show a win in one sooner than any move can."""
        return self.use_mate_killer and not self.has_bounds

    @constant
    def measures_work(self) -> bool:
        return self.is_tuned and not (self.has_plies_left or self.repeats)

    @constant
    def has_history(self) -> bool:
        return self.use_history and not self.has_priority


def ended(s: SolverState, value: int, ply: int) -> int:
    """The score of a game that ends at this ply."""
    return finished(value, ply, s.threshold) if s.quickest else value


def size_of(s: SolverState, node: Slot, ply: int) -> int:
    if s.has_plies_left:
        return s.plies_left(node)
    return s.sizes[ply] if s.sizes[ply] else MAX_PLY


def note_work(s: SolverState, ply: int, work: int) -> None:
    """Without `plies_left`, a node is taken to be as large as the last few hundred at its ply. The
    guess is slow to change, because each change strands entries in the other part of the table."""
    shortfall = s.shortfalls[ply] + MUCH_WORK - min(work, MUCH_WORK) - (s.shortfalls[ply] >> 8)
    s.shortfalls[ply], average = shortfall, MUCH_WORK - (shortfall >> 8)
    if average > LARGE_WORK:
        s.sizes[ply] = 0
    elif average < LARGE_WORK // 2:
        s.sizes[ply] = NEAR_BELOW - 1


def trusts_tt_move(s: SolverState, alpha: int) -> bool:
    """A move that sufficed for another window is a worse guide than the game's own order, or than
    goals. And one that only put off a loss says nothing of who wins."""
    if s.has_priority:
        return not (s.quickest or s.is_tuned)
    return not (s.is_tuned and s.quickest and (s.has_goals or -1 <= alpha <= 0))


def is_judged(s: SolverState, ply: int) -> bool:
    """Whether the children of a node at this ply are worth the critic's time."""
    return s.has_critic and s.teaches_critic and usual_work(s, ply) >= s.judged_from


def usual_work(s: SolverState, ply: int) -> int:
    return MUCH_WORK - (s.shortfalls[ply] >> 8)


def is_tabled(s: SolverState, node: Slot) -> bool:
    """Near the leaves, searching a node again is cheaper than fetching it from memory."""
    return s.use_table and node.size >= TABLED_FROM


def deadline_for(s: SolverState, alpha: int) -> int:
    """The ply by which `too_late` has ended every line of a window."""
    is_race = s.has_to_draw and s.best_result and abs(value_of(alpha, s.threshold)) == s.best_result
    return plies_of(alpha) + 2 if is_race else MAX_PLY


def hash_node(s: SolverState, node: Slot, ply: int) -> None:
    set_key(s, node, s.key(node) if s.has_key else key_within(s, node, s.deadline - ply))
    prefetch_bucket(s, node, 0)


def alpha_for(child: Slot, alpha: int) -> int:
    """The window turns over only if the turn does."""
    return alpha if child.sign > 0 else -alpha - 1


def banked(s: SolverState, node: Slot) -> int:
    """Entries leave this out, so that positions which differ only in it can share one."""
    return s.banked(node) if s.has_banked and not s.quickest else 0


def tt_cutoff(s: SolverState, node: Slot, ply: int, entry: int, alpha: int) -> int:
    """The entry's score if it shows which side of alpha the node is on, otherwise UNSETTLED."""
    score = score_in(s, ply, entry) + banked(s, node)
    if not is_cutoff(entry, score, alpha, alpha + 1):
        return UNSETTLED
    if s.has_to_draw and not attacker_wins(score, alpha):  # a clock may save him from a loss
        return max(score, 0) if alpha >= 0 else min(score, 0)
    return score


def tt_probe(s: SolverState, node: Slot, ply: int, alpha: int) -> tuple[int, int]:
    """The table's score for the node, or UNSETTLED, and the move to try first."""
    entry = probe(s, node, 0)
    tally(s, ply, PROBES, 1)
    if entry:
        tally(s, ply, HITS, 1)
        score = tt_cutoff(s, node, ply, entry, alpha)
        if score != UNSETTLED:
            return score, move_in(entry)
    if s.repeats and s.provisional and ply > 0:
        score = tt_cutoff(s, node, ply, probe(s, node, s.epoch << PLY_BITS), alpha)
        if score != UNSETTLED:
            s.leans_on = -1
            return score, NO_MOVE
    return UNSETTLED, move_in(entry)


def tablebase_probe(s: SolverState, node: Slot, ply: int, alpha: int) -> int:
    """The node's score in a tablebase, or a bound that settles it, or UNSETTLED."""
    row = tablebase_row(s, rewound(s, node)) if ply > 0 else ABSENT
    if row == ABSENT or (s.quickest and ply + s.rows[row] > MAX_PLY):
        return UNSETTLED
    value = scored_at(s, row + 1)
    # A tablebase ignores the clocks. And a loser who can lose by more may hold out for longer.
    is_sure = abs(value) == s.best_result and s.rows[row] < time_left(s, node)
    if s.has_to_draw and value and not is_sure:  # it lies between that score and a draw
        score = ended(s, value, ply + s.rows[row])
        low, high = min(score, 0), max(score, 0)
        return high if high <= alpha else low if low > alpha else UNSETTLED
    if s.merges and s.has_banked:
        value += s.banked(node) - scored_at(s, row + 2)
    return ended(s, value, ply + s.rows[row])


def attacker_wins(score: int, alpha: int) -> bool:
    return (score > alpha) == (alpha >= 0)


def leans_on_line(s: SolverState, outer: int, ply: int, score: int, alpha: int) -> bool:
    """Closes a node's subtree. A win for the attacker needs no draw, and so no assumption."""
    if s.repeats and attacker_wins(score, alpha):
        s.refuted = s.refuted or s.repeated[ply] != 0
        s.leans_on = outer
        return False
    return close_subtree(s, outer, ply)


def tt_store(
    s: SolverState, node: Slot, ply: int, score: int, alpha: int, move: int, work: int, leans: bool
) -> None:
    bound = 0 if leans and not s.provisional else bound_for(score, alpha, alpha + 1)
    variant = s.epoch << PLY_BITS if leans and s.provisional else 0
    entry = make_entry(s, ply, score - banked(s, node), bound, move, work)
    store(s, node, variant, ply, entry)
    if not leans:
        keep_if_costly(s, node, entry, work)
