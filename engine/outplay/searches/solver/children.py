"""Making a node's children, one by one or in lanes, and settling those that need no search."""

from outplay.game.scores import INFINITY, UNSETTLED
from outplay.searches.counters import WINS_IN_ONE, log_move, tally, tally_cutoff, tally_moves
from outplay.searches.move_ordering import rank
from outplay.searches.nodes import make_move
from outplay.searches.rule_calls import Slot
from outplay.searches.simd import BOUNDS, LANES, PRIORITY, TURN, lanes_for
from outplay.searches.solver.state import DOOMED, SolverState, ended, hash_node, is_tabled, size_of

TURNS, LOWS, HIGHS, PRIORITIES = range(4)  # rows
MATE_WORTH, MOST_MATE_ODDS = 8, 64  # in tries of a mate killer


def make_child(
    s: SolverState, node: Slot, child: Slot, ply: int, alpha: int, is_ordering: bool
) -> int:
    """Plays the child's move. Returns its score if that needs no search, otherwise UNSETTLED."""
    child.sign = make_move(s, node, child)
    if s.has_bounds:
        low, high = s.bounds(child, ply + 1)
        if child.sign < 0:
            low, high = -high, -low
        return high if high <= alpha else low if low > alpha else UNSETTLED
    if not is_ordering:
        return UNSETTLED
    if s.over(child):
        score = child.sign * ended(s, s.result(child), ply + 1)
        tally(s, ply, WINS_IN_ONE, int(score > max(alpha, 0)))
        return score
    return mate_distance_bound(s, ply + 2, alpha)


def mate_distance_bound(s: SolverState, ply: int, alpha: int) -> int:
    """A bound, if alpha lies beyond the best result at this ply, before which the game goes on."""
    limit = ended(s, s.best_result, ply) if s.best_result else INFINITY
    return limit if limit <= alpha else -limit if s.best_result and -limit > alpha else UNSETTLED


def prepare_child(s: SolverState, child: Slot, ply: int) -> None:
    child.size = size_of(s, child, ply + 1)
    if is_tabled(s, child) and not s.interpreted:  # which gains nothing from an early fetch
        hash_node(s, child, ply + 1)


def queue_one_by_one(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int, tt_move: int
) -> tuple[int, int, int]:
    """Returns how many children wait, and the best score and move among the rest."""
    waiting, best, best_move = 0, -INFINITY, 0
    for move in range(count):
        child = s.slot(first + move)
        score = make_child(s, node, child, ply, alpha, True)
        if score == UNSETTLED:
            if not (s.seeks_goals and s.has_goals):
                prepare_child(s, child, ply)
            priority = s.priority(child) if s.has_priority else 0
            s.queue[first + waiting] = rank(s, priority, 0, move, tt_move)
            waiting += 1
            continue
        log_move(s, ply, move, score, 0, alpha, alpha + 1)
        if score > alpha:
            if s.has_mate_killers and score > 0:
                note_mate(s, node, child, ply)
            return 0, score, move
        if score > best:
            best, best_move = score, move
    return waiting, best, best_move


def note_mate(s: SolverState, node: Slot, child: Slot, ply: int) -> None:
    s.mate_killers[s.turn(node)] = s.move_code(child)
    s.mate_odds[ply] = min(s.mate_odds[ply] + MATE_WORTH, MOST_MATE_ODDS)


def try_mate_killer(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int
) -> int:
    """The score of the move that last won at once, if it does so here too. Otherwise UNSETTLED.

    In a race most nodes follow a move that ignores a threat. This settles them before the table is
    read or another child is made.
    """
    s.mate_odds[ply] -= int(node.size != DOOMED)
    code, found = node.key if node.size == DOOMED else s.mate_killers[s.turn(node)], -1
    for move in range(count):
        found = move if s.move_code(s.slot(first + move)) == code else found
    if found < 0:
        return UNSETTLED
    child = s.slot(first + found)
    score = make_child(s, node, child, ply, alpha, True)
    if score <= alpha:
        return UNSETTLED
    if node.size != DOOMED:
        note_mate(s, node, child, ply)
    tally_moves(s, ply, count)
    log_move(s, ply, found, score, 0, alpha, alpha + 1)
    tally_cutoff(s, ply, 0)
    if s.tries_refutations:
        s.refutation = code
    return score


def queue_in_lanes(
    s: SolverState, node: Slot, first: int, count: int, ply: int, alpha: int, tt_move: int
) -> tuple[int, int, int]:
    """The same, several children at a time."""
    waiting, best, best_move, start, turn = 0, -INFINITY, 0, 0, s.turn(node)
    while start < count:
        live = lanes_for(count - start)
        s.perform_each(node, s.slot(first + start), live)
        unsettled, score, lane = bound_lanes(s, node, start, live, ply, alpha)
        if score > alpha:
            return 0, score, start + lane
        if score > best:
            best, best_move = score, start + lane
        if s.has_priority and unsettled:
            s.ask_each(PRIORITY, unsettled, ply + 1, PRIORITIES)
        while unsettled:
            lane, unsettled = s.first_lane(unsettled), unsettled & unsettled - 1
            child = s.slot(first + start + lane)
            s.adopt(child, lane)
            child.sign = 1 if s.turn(child) == turn else -1
            prepare_child(s, child, ply)
            priority = s.in_lane(PRIORITIES, lane) if s.has_priority else 0
            s.queue[first + waiting] = rank(s, priority, 0, start + lane, tt_move)
            waiting += 1
        start += LANES
    return waiting, best, best_move


def bound_lanes(
    s: SolverState, node: Slot, start: int, live: int, ply: int, alpha: int
) -> tuple[int, int, int]:
    """The lanes that need a search, and the first score above alpha or else the best, with its
    lane. Only the root needs to know which lane falls least short."""
    s.ask_each(TURN, live, ply + 1, TURNS)
    again = live & (s.above(TURNS, 0) ^ (s.turn(node) - 1))
    turned = live ^ again
    s.ask_each(BOUNDS, live, ply + 1, LOWS)
    cuts = again & s.above(LOWS, alpha) | turned & ~s.above(HIGHS, -alpha - 1)
    if cuts:
        lane = s.first_lane(cuts)
        score = s.in_lane(LOWS, lane) if again >> lane & 1 else -s.in_lane(HIGHS, lane)
        log_move(s, ply, start + lane, score, 0, alpha, alpha + 1)
        return 0, score, lane
    unsettled = again & s.above(HIGHS, alpha) | turned & ~s.above(LOWS, -alpha - 1)
    best, best_lane = s.largest(LOWS, turned & ~unsettled, -1), LANES
    if again:
        best = max(best, s.largest(HIGHS, again & ~unsettled, 1))
    settled = live ^ unsettled if ply == 0 or s.counting else 0
    while settled:
        lane, settled = s.first_lane(settled), settled & settled - 1
        score = s.in_lane(HIGHS, lane) if again >> lane & 1 else -s.in_lane(LOWS, lane)
        log_move(s, ply, start + lane, score, 0, alpha, alpha + 1)
        best_lane = min(best_lane, lane) if score == best else best_lane
    return unsettled, best, best_lane & LANES - 1
