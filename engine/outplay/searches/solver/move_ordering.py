"""Putting a large node's children in order, and taking out those that prove to need no search.

Most of this is for a game with no hooks, whose order has to be learnt.
"""

from outplay.game.scores import UNSETTLED
from outplay.searches.counters import CHILD_CUTOFFS, CUT, FROM_TABLE, log_flagged, tally
from outplay.searches.move_ordering import (
    HISTORY_LIMIT,
    HISTORY_SHIFT,
    PRIORITY_SHIFT,
    blended_history,
    history_index,
    move_of,
)
from outplay.searches.nnue import output_of, update_accumulator
from outplay.searches.nodes import require_room
from outplay.searches.rule_calls import Slot
from outplay.searches.solver.children import prepare_child, queue_in_lanes, queue_one_by_one
from outplay.searches.solver.critic import opinion_of
from outplay.searches.solver.goals import (
    BLOCKS,
    PREVENTED,
    REPLY,
    REPLY_ADVANCES,
    effect_of,
    goal_score,
    lacking,
    record_of,
)
from outplay.searches.solver.state import (
    DOOMED,
    NEAR_BELOW,
    NO_CODE,
    SolverState,
    alpha_for,
    is_judged,
    is_tabled,
    tt_cutoff,
    usual_work,
)
from outplay.searches.transposition import probe
from outplay.searches.worker import outlined

ETC_FROM = 9  # a node's size
# Beside a child's history: the worth of each move that it has, of being the last refutation, and of
# seeming lost at once.
MOVE_WORTH, REFUTATION_WORTH, DOOMED_WORTH = HISTORY_LIMIT // 2, 8 * HISTORY_LIMIT, -1 << 26
OUTPUT_WORTH, MOST_OUTPUT = 10 * HISTORY_LIMIT, 64.0  # of a model's network
ASKED_FROM = 48  # nodes of work. Below that, a model costs more than it saves.
# Of the critic, and beside that, of a child with as many moves as its parent.
OPINION_WORTH, MOVES_WORTH = 15 * HISTORY_LIMIT, 5 * HISTORY_LIMIT
AMENDMENT, MOST_RANGE = 0.75, 1 << 26  # of the usual range of priorities, which must not overflow
MOBILITY_TRIES = 32  # orderings that may count the children's moves in vain


def order_children(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int, tt_move: int
) -> tuple[int, int, int]:
    """Queues the children. Returns how many wait, and the best score and move among the rest."""
    if s.in_lanes:
        waiting, best, move = queue_in_lanes(s, node, first, count, ply, alpha, tt_move)
    else:
        waiting, best, move = queue_one_by_one(s, node, first, count, ply, alpha, tt_move)
    if s.seeks_goals and s.has_goals:
        if score_by_goals(s, node, first, waiting, ply) < 2:
            return waiting, best, move
    elif s.has_history and waiting > 1:
        for place in range(first, first + waiting):
            child = s.slot(first + move_of(s.queue[place]))
            s.queue[place] += history_of(s, node, child) << HISTORY_SHIFT
    if s.has_history and waiting > 1 and node.size >= NEAR_BELOW:
        score_large(s, node, first, waiting, count, ply)
    if s.has_priority and s.heeds_critic and waiting > 1 and is_judged(s, ply):
        amend_priorities(s, first, waiting)
    if s.use_etc and s.is_tuned and waiting > 1 and node.size >= ETC_FROM:
        return enhanced_tt_cutoff(s, first, waiting, ply, alpha, best, move)
    return waiting, best, move


def history_of(s: SolverState, node: Slot, child: Slot) -> int:
    if not s.has_effects:
        return s.history[history_index(s, node, child)]
    child.effect = effect_of(s, node, child)
    return blended_history(s, node, child)


def score_by_goals(s: SolverState, node: Slot, first: int, waiting: int, ply: int) -> int:
    """Children that the goals say are lost at once are marked, and go to the back. They are still
    searched, but for next to nothing. Returns how many others there are."""
    player, forced, live = s.turn(node), NO_CODE, 0
    threats = lacking(s, ply, 1 - player)[0]
    for place in range(first, first + waiting):
        child = s.slot(first + move_of(s.queue[place]))
        child.effect = effect_of(s, node, child)
        cell = record_of(s, child)
        blocks = int(s.cells[cell + BLOCKS] & threats != 0)
        forced = max(forced, (s.cells[cell + PREVENTED] + 1) * blocks - 1)
    for place in range(first, first + waiting):
        child = s.slot(first + move_of(s.queue[place]))
        cell = record_of(s, child)
        code = forced if s.cells[cell + PREVENTED] != forced else NO_CODE
        code = s.cells[cell + REPLY] if s.cells[cell + REPLY_ADVANCES] & threats else code
        if code == NO_CODE or child.sign > 0:
            prepare_child(s, child, ply)
            worth = blended_history(s, node, child) + goal_score(s, player, cell, ply)
            live += 1
        else:
            child.size, child.key, worth = DOOMED, code, DOOMED_WORTH
        s.queue[place] += worth << HISTORY_SHIFT
    return live


def score_large(s: SolverState, node: Slot, first: int, waiting: int, count: int, ply: int) -> None:
    """What only a large node repays: a network's word on its children, and leaving the opponent
    few moves. Those are seldom counted if they never differ."""
    counts = s.use_mobility and (s.sameness < MOBILITY_TRIES or s.sameness % MOBILITY_TRIES == 0)
    # Goal patterns order better than a model does, and mixing the two saves no time.
    asks = s.has_features and not s.has_goals and usual_work(s, ply) >= ASKED_FROM
    judges = is_judged(s, ply) and s.heeds_critic
    require_room(s, first + count)
    move_worth, last, changes = max(MOVE_WORTH, judges * MOVES_WORTH // count), 0, 0
    for place in range(first, first + waiting):
        child = s.slot(first + move_of(s.queue[place]))
        if s.seeks_goals and child.size == DOOMED:
            continue
        moves = s.moves(child, s.slot(first + count)) if counts else -1
        worth = move_worth * moves if counts else 0
        if judges:
            worth += int(opinion_of(s, child, moves) * OPINION_WORTH)
        s.queue[place] += child.sign * worth << HISTORY_SHIFT
        if asks:
            s.queue[place] += network_priority(s, node, child) << HISTORY_SHIFT
        last, changes = child.sign * moves, changes + int(child.sign * moves != last)
    s.sameness = 0 if changes > 1 and counts else s.sameness + 1


@outlined
def amend_priorities(s: SolverState, first: int, waiting: int) -> None:
    """Adds the critic's word to the game's, in whatever units the game has."""
    least = most = s.queue[first] >> PRIORITY_SHIFT
    for place in range(first, first + waiting):
        priority = s.queue[place] >> PRIORITY_SHIFT
        least, most = min(least, priority), max(most, priority)
    s.disagreement[0] += min(most - least, MOST_RANGE) - (s.disagreement[0] >> 6)
    worth = s.disagreement[0] * AMENDMENT * (1 << PRIORITY_SHIFT - HISTORY_SHIFT - 6)
    for place in range(first, first + waiting):
        child = s.slot(first + move_of(s.queue[place]))
        s.queue[place] += child.sign * int(opinion_of(s, child, -1) * worth) << HISTORY_SHIFT


def network_priority(s: SolverState, node: Slot, child: Slot) -> int:
    """A network's, in the units of the history."""
    update_accumulator(s, child)
    output = output_of(s, 0) * (1 - 2 * s.turn(node))
    return int(max(-MOST_OUTPUT, min(output, MOST_OUTPUT)) * OUTPUT_WORTH)


def promote_refutation(s: SolverState, first: int, waiting: int, code: int) -> None:
    """Moves up the child whose move is like the reply that beat its sibling."""
    for place in range(first, first + waiting):
        if s.move_code(s.slot(first + move_of(s.queue[place]))) == code:
            s.queue[place] += REFUTATION_WORTH << HISTORY_SHIFT


def enhanced_tt_cutoff(
    s: SolverState, first: int, waiting: int, ply: int, alpha: int, best: int, move: int
) -> tuple[int, int, int]:
    """ETC (Aske Plaat and others, 1996): takes out the children that the table settles."""
    kept = 0
    for place in range(first, first + waiting):
        ranked, score = s.queue[place], UNSETTLED
        child = s.slot(first + move_of(ranked))
        if is_tabled(s, child):
            score = tt_cutoff(s, child, ply + 1, probe(s, child, 0), alpha_for(child, alpha))
        if score == UNSETTLED:
            s.queue[first + kept] = ranked
            kept += 1
            continue
        score *= child.sign
        tally(s, ply, CHILD_CUTOFFS, 1)
        flags = FROM_TABLE | CUT * int(score > alpha)
        log_flagged(s, ply, move_of(ranked), score, 0, flags, alpha, alpha + 1)
        if score > alpha:
            return 0, score, move_of(ranked)
        if score > best:
            best, move = score, move_of(ranked)
    return kept, best, move
