"""Alpha-beta with a null window, to the end of the game: is a node's score above alpha, or not?"""

from outplay.kernel.counters import TABLE_CUTOFFS, log_move, tally, tally_cutoff, tally_moves
from outplay.kernel.nodes import generate, require_room, visit
from outplay.kernel.ordering import learn, move_of, take_best
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import open_subtree, repeats_line
from outplay.kernel.sharing import has_news, mark, puts_off, spread_news
from outplay.kernel.table import NO_MOVE
from outplay.kernel.worker import OVERTAKEN, catching, outlined
from outplay.model.scores import INFINITY, MAX_MOVES, UNSETTLED
from outplay.searches.exact.making import make_child, prepare, too_late
from outplay.searches.exact.solver import (
    NO_CODE,
    Solver,
    alpha_for,
    consult,
    ended,
    identify,
    is_tabled,
    leans_on_line,
    recall,
    remember,
)
from outplay.searches.exact.surveying import promote, survey
from outplay.searches.exact.threads import is_shared, look_back

SURVEYED_FROM = 5  # a node's size
COPIED_REPLIES = 3  # after so many, no move is likely to succeed


@outlined
def prove(s: Solver, node: Slot, free: int, ply: int, alpha: int) -> int:
    """Bounds a node's score for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha    means  true <= r
        r > alpha     means  true >= r

    Plies in scores count from the root.
    """
    visit(s, ply)
    if s.copies_replies:
        s.reply = NO_CODE
    if s.repeats and repeats_line(s, node, ply):
        return 0

    # 1. The game may be over, or alpha may lie beyond the best result on the very next ply, or
    # a tablebase may hold the position.
    first, count = worth_trying(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    score = too_late(s, ply + 1, alpha)
    if s.has_labels and score == UNSETTLED:
        score = consult(s, node, ply)
    if score != UNSETTLED:
        return score

    # 2. The table may hold the answer, or at least the move that sufficed before.
    tabled = is_tabled(s, node) and count > 1
    hint = NO_MOVE
    if tabled:
        if s.interpreted:
            identify(s, node, ply)
        score, hint = recall(s, node, ply, alpha)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 3. Look for a move that scores above alpha.
    nodes, outer = s.nodes, open_subtree(s)
    tally_moves(s, ply, count)
    if node.size >= SURVEYED_FROM and count > 1:
        best, move = try_best_first(s, node, first, count, ply, alpha, hint)
    else:
        best, move = try_one_by_one(s, node, first, count, ply, alpha)
    if s.copies_replies:
        s.reply = s.move_code(s.slot(first + move)) if best > alpha else NO_CODE
    if ply == 0:
        s.root_move = first - free + move

    # 4. Remember what was found. A score that leans on the line shows only its side of alpha.
    leans = leans_on_line(s, outer, ply, best, alpha)
    if leans:
        best = alpha + int(best > alpha)
    if tabled:
        move = move if best > alpha else hint
        remember(s, node, ply, best, alpha, move, s.nodes - nodes + 1, leans)
        if best > alpha and s.was_late and is_shared(s, node, ply):
            spread_news(s)
    return best


def worth_trying(s: Solver, node: Slot, free: int, ply: int) -> tuple[int, int]:
    """The first slot of the moves to search, and their number."""
    if s.has_candidates and ply > 0:
        require_room(s, free)
        count = s.candidates(node, s.slot(free))
        if count:
            return free, count
    return generate(s, node, free, ply)


def try_one_by_one(
    s: Solver, node: Slot, first: int, count: int, ply: int, alpha: int
) -> tuple[int, int]:
    """The best score and move of a small node, which makes each child only when its turn comes."""
    best, best_move = -INFINITY, 0
    for move in range(count):
        child, nodes = s.slot(first + move), s.nodes
        score = make_child(s, node, child, ply, alpha, False)
        if score == UNSETTLED:
            prepare(s, child, ply)
            score = descend(s, child, first + count, ply, alpha)
        log_move(s, ply, move, score, s.nodes - nodes, alpha, alpha + 1)
        if score > alpha:
            tally_cutoff(s, ply, move + 1)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def try_best_first(
    s: Solver, node: Slot, first: int, count: int, ply: int, alpha: int, hint: int
) -> tuple[int, int]:
    """The best score and move of a large node, which is worth ordering well."""
    # Against a deadline in plies, the move that once sufficed is a worse guide than the game's own.
    trusted = MAX_MOVES if s.quickest and s.has_priority else hint
    waiting, best, best_move = survey(s, node, first, count, ply, alpha, trusted)
    tried = 0
    while waiting:
        ranked = take_best(s, first, waiting, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        if not is_shared(s, child, ply):
            score = descend(s, child, first + count, ply, alpha)
        elif tried and puts_off(s, child, ranked, first + waiting - 1):
            continue
        else:
            score = descend_shared(s, first + move, first + count, ply, alpha)
        learn(s, node, child, score > alpha, True)
        log_move(s, ply, move, score, s.nodes - nodes, alpha, alpha + 1)
        waiting -= 1
        tried += 1
        if score > best:
            best, best_move = score, move
            if score > alpha:
                break
        if s.copies_replies and tried <= COPIED_REPLIES and s.reply != NO_CODE and child.sign < 0:
            promote(s, first, waiting, s.reply)
        if not s.repeats and waiting and is_shared(s, node, ply):
            score, _ = recall(s, node, ply, alpha)  # another thread may have finished the node
            if score != UNSETTLED and ply > 0:
                return score, hint

    s.was_late = tried > 1
    if best > alpha:
        tally_cutoff(s, ply, tried)
    return best, best_move


def descend(s: Solver, child: Slot, free: int, ply: int, alpha: int) -> int:
    """The child's score for its parent."""
    if s.finishes and child.size < SURVEYED_FROM:
        return child.sign * finish(s, child, free, ply + 1, alpha_for(child, alpha))
    return child.sign * prove(s, child, free, ply + 1, alpha_for(child, alpha))


@outlined
def finish(s: Solver, node: Slot, free: int, ply: int, alpha: int) -> int:
    """`prove` for the last few plies, which repay no table, no queue and no thought."""
    visit(s, ply)
    first, count = worth_trying(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    tally_moves(s, ply, count)
    return try_one_by_one(s, node, first, count, ply, alpha)[0]


def descend_shared(s: Solver, slot: int, free: int, ply: int, alpha: int) -> int:
    """Marks the child for other threads, and leaves it as soon as one of them has settled it."""
    child = s.slot(slot)
    if not s.repeats and has_news(s):
        look_back(s, ply)
    s.path[2 * ply + 2], s.path[2 * ply + 3] = slot + 1, alpha_for(child, alpha)
    mark(s, child, True)
    reason = attempt(s, child, free, ply + 1, alpha_for(child, alpha))
    mark(s, child, False)
    s.path[2 * ply + 2] = 0
    if reason and not (reason == OVERTAKEN and s.overtaken == ply + 1):
        s.halt(reason)
    return child.sign * s.found


@catching
def attempt(s: Solver, node: Slot, free: int, ply: int, alpha: int) -> None:
    s.found = prove(s, node, free, ply, alpha)
