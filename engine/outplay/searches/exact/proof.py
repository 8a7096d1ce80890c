"""Alpha-beta with a null window, to the end of the game: is a node's score above alpha, or not?"""

from outplay.kernel.counters import TABLE_CUTOFFS, log_move, tally, tally_cutoff, tally_moves
from outplay.kernel.nodes import generate, play, require_room, visit
from outplay.kernel.ordering import enqueue, learn, move_of, rank, take_best
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import open_subtree, repeats_line
from outplay.kernel.sharing import SHARED_PLIES, mark, puts_off
from outplay.kernel.table import NO_MOVE, probe
from outplay.kernel.worker import outlined
from outplay.model.scores import INFINITY, MAX_MOVES, UNSETTLED
from outplay.searches.exact.solver import (
    Solver,
    ended,
    identify,
    is_tabled,
    leans_on_line,
    recall,
    remember,
    settled_by,
    size_of,
)

# A node is worth each of these from this size on.
SURVEYED_FROM, LOOK_AHEAD_FROM, SHARED_FROM = 5, 9, 12


@outlined
def prove(s: Solver, node: Slot, free: int, ply: int, alpha: int) -> int:
    """Bounds a node's score for its player, using the slots from `free` on.

    With `true` for the score that plain minimax gives, the result `r` keeps to:

        r <= alpha    means  true <= r
        r > alpha     means  true >= r

    Plies in scores count from the root.
    """
    visit(s, ply)
    if s.repeats and repeats_line(s, node, ply):
        return 0

    # 1. The game may be over, or alpha may lie beyond the best result on the very next ply.
    first, count = worth_trying(s, node, free, ply)
    if count == 0:
        return ended(s, s.result(node), ply)
    if s.best_result:
        limit = ended(s, s.best_result, ply + 1)
        if limit <= alpha:
            return limit
        if -limit > alpha:
            return -limit

    # 2. The table may hold the answer, or at least the move that sufficed before.
    tabled = is_tabled(s, node) and count > 1
    hint = NO_MOVE
    if tabled:
        score, hint = recall(s, node, ply, alpha)
        if score != UNSETTLED and ply > 0:
            tally(s, ply, TABLE_CUTOFFS, 1)
            return score

    # 3. Look for a move that scores above alpha.
    nodes, outer = s.nodes, open_subtree(s)
    tally_moves(s, ply, count)
    if node.size >= SURVEYED_FROM:
        best, move = try_best_first(s, node, first, count, ply, alpha, hint)
    else:
        best, move = try_one_by_one(s, node, first, count, ply, alpha)
    if ply == 0:
        s.root_move = first - free + move

    # 4. Remember what was found. A score that leans on the line shows only its side of alpha.
    leans = leans_on_line(s, outer, ply, best, alpha)
    if leans:
        best = alpha + int(best > alpha)
    if tabled:
        move = move if best > alpha else hint
        remember(s, node, ply, best, alpha, move, s.nodes - nodes + 1, leans)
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
    if s.learns:
        enqueue(s, node, first, count, NO_MOVE)
    best, best_move = -INFINITY, 0
    for tried in range(count):
        move = move_of(take_best(s, first, count - tried, tried)) if s.learns else tried
        child, nodes = s.slot(first + move), s.nodes
        score = make_child(s, node, child, ply, alpha, False)
        if score == UNSETTLED:
            score = descend(s, child, first + count, ply, alpha)
        learn(s, node, child, score > alpha)
        log_move(s, ply, move, score, s.nodes - nodes, score > alpha)
        if score > alpha:
            tally_cutoff(s, ply, tried + 1)
            return score, move
        if score > best:
            best, best_move = score, move
    return best, best_move


def try_best_first(
    s: Solver, node: Slot, first: int, count: int, ply: int, alpha: int, hint: int
) -> tuple[int, int]:
    """The best score and move of a large node, which is worth ordering well."""
    waiting, best, best_move = survey(s, node, first, count, ply, alpha, hint)
    if s.use_lookahead and waiting > 1 and node.size >= LOOK_AHEAD_FROM:
        score, move = look_ahead(s, first, waiting, ply, alpha)
        if score != UNSETTLED:
            waiting, best, best_move = 0, score, move

    tried = 0
    while waiting and best <= alpha:
        ranked = take_best(s, first, waiting, tried)
        move = move_of(ranked)
        child, nodes = s.slot(first + move), s.nodes
        shared = is_shared(s, child, ply)
        if shared:
            if tried and puts_off(s, child, ranked, first + waiting - 1):
                continue
            mark(s, child, True)
        score = descend(s, child, first + count, ply, alpha)
        if shared:
            mark(s, child, False)
        learn(s, node, child, score > alpha)
        log_move(s, ply, move, score, s.nodes - nodes, score > alpha)
        waiting -= 1
        tried += 1
        if score > best:
            best, best_move = score, move
        if not s.repeats and waiting and best <= alpha and is_shared(s, node, ply):
            score, _ = recall(s, node, ply, alpha)  # another thread may have finished the node
            if score != UNSETTLED and ply > 0:
                return score, hint

    if best > alpha:
        tally_cutoff(s, ply, tried)
    return best, best_move


def survey(
    s: Solver, node: Slot, first: int, count: int, ply: int, alpha: int, hint: int
) -> tuple[int, int, int]:
    """Makes every child, and queues those that need a search.

    Returns how many wait, and the best score and move among the rest.
    """
    # Against a deadline in plies, the move that once sufficed is a worse guide than the game's own.
    if s.quickest and s.has_priority:
        hint = MAX_MOVES
    waiting, best, best_move = 0, -INFINITY, 0
    for move in range(count):
        child = s.slot(first + move)
        score = make_child(s, node, child, ply, alpha, True)
        if score == UNSETTLED:
            priority = s.priority(child) if s.has_priority else 0
            s.queue[first + waiting] = rank(s, node, child, priority, move, hint)
            waiting += 1
            continue
        log_move(s, ply, move, score, 0, score > alpha)
        if score > alpha:
            return 0, score, move
        if score > best:
            best, best_move = score, move
    return waiting, best, best_move


def make_child(s: Solver, node: Slot, child: Slot, ply: int, alpha: int, surveying: bool) -> int:
    """Plays the child's move. Returns its score if that needs no search, otherwise UNSETTLED."""
    sign = play(s, node, child)
    if s.has_bounds:
        low, high = s.bounds(child, ply + 1)
        if sign < 0:
            low, high = -high, -low
        if high <= alpha:
            return high
        if low > alpha:
            return low
    elif surveying and s.over(child):
        return sign * ended(s, s.result(child), ply + 1)
    child.sign = sign
    child.size = size_of(s, child)
    if is_tabled(s, child):
        identify(s, child)
    return UNSETTLED


def look_ahead(s: Solver, first: int, waiting: int, ply: int, alpha: int) -> tuple[int, int]:
    """A score above alpha that the table already holds for a child, and the move to it."""
    for place in range(first, first + waiting):
        move = move_of(s.queue[place])
        child = s.slot(first + move)
        if is_tabled(s, child):
            score = settled_by(s, child, ply + 1, probe(s, child, 0), alpha_for(child, alpha))
            if score != UNSETTLED and child.sign * score > alpha:
                log_move(s, ply, move, child.sign * score, 0, True)
                return child.sign * score, move
    return UNSETTLED, 0


def descend(s: Solver, child: Slot, free: int, ply: int, alpha: int) -> int:
    """The child's score for its parent."""
    return child.sign * prove(s, child, free, ply + 1, alpha_for(child, alpha))


def alpha_for(child: Slot, alpha: int) -> int:
    """The window turns over only if the turn does."""
    return alpha if child.sign > 0 else -alpha - 1


def is_shared(s: Solver, node: Slot, ply: int) -> bool:
    large = node.size >= SHARED_FROM and (s.has_plies_left or ply < SHARED_PLIES)
    return s.parallel and s.use_table and large
