"""The solver's tasks: null windows that close on the root's score."""

from outplay.game.scores import INFINITY, MAX_CODE, MAX_PLY, MAX_VALUE, finished
from outplay.searches.batches import next_move, write_row
from outplay.searches.nodes import list_moves
from outplay.searches.repetitions import NO_PLY
from outplay.searches.solver.goal_finding import MOST_WORDS, try_finding_goals
from outplay.searches.solver.null_window import candidate_moves, null_window, try_null_window
from outplay.searches.solver.state import (
    ANSWER_FIELDS,
    SolverState,
    attacker_wins,
    deadline_for,
    ended,
    hash_node,
    size_of,
)
from outplay.searches.solver.top import CHILD
from outplay.searches.worker import (
    ALL_MOVES,
    NO_LIMIT,
    OVER_BUDGET,
    OVERTAKEN,
    STOPPED,
    TOO_DEEP,
    catching,
    outlined,
)

PROVISIONAL_PASSES = 200  # a table too small to keep the wins could otherwise pass for ever
FIRST_ALLOWANCE_BITS = 16  # the first probes get more nodes the more plies are left, up to this
STRIDE = 4  # between the questions that find a margin
FIRST_GOALS, NODES_FOR_A_WORD = 1 << 12, 1 << 10  # of each cell's examples
# The nodes after which the critic learns, and is heeded. It would not repay a shorter solve.
TAUGHT_FROM, HEEDED_FROM = 1 << 17, 1 << 19
PROOF_SHARE = 32  # the full proof gets this many times the probes' nodes
CLOCKED_SHARE = 4  # or this many times fewer, where lines wander so far that a clock must end them


@outlined
def solve(s: SolverState) -> None:
    """Closes `low` and `high` on the root's score."""
    s.best = max(s.only, 0)
    s.begun_at, s.looked_at, s.has_goals = s.nodes, 0, False
    most = MAX_CODE if s.is_real else MAX_VALUE
    if not s.resumes:
        s.low, s.high = -INFINITY, ended(s, s.best_result if s.best_result else most, 0)
    if s.has_bounds:
        s.high = min(s.high, s.bounds(s.slot(0), 0)[1])

    # A quick end is far cheaper to find by asking for it than by asking who wins. So probes for
    # one take turns with the full proof, and get a fixed share of the nodes. The table keeps most
    # of what an abandoned turn has found.
    is_left = s.parallel and not s.repeats  # to the first thread, by those that join it
    reach = 0 if s.use_probes and s.quickest and s.best_result and not is_left else MAX_PLY
    plies_left = size_of(s, s.slot(0), 0) if s.has_plies_left else MAX_PLY
    allowance = 1 << min(plies_left, FIRST_ALLOWANCE_BITS) >> 3
    probed, stride = 0, INFINITY if s.quickest and s.best_result else STRIDE
    while is_open(s):
        while probed < allowance and reach < MAX_PLY and is_open(s):
            reach = next_reach(reach)
            probed += probe_for_end(s, reach)
        allowance = 4 * probed
        turn = probed // CLOCKED_SHARE if s.has_to_draw else PROOF_SHARE * probed
        s.budget = s.nodes + turn if reach < MAX_PLY else NO_LIMIT
        s.alarm = min(s.alarm, s.budget)
        reason, is_short = 0, False
        while is_open(s) and not reason:
            reason = try_narrowing(s, next_goal(s, stride, is_short))
            # Where positions repeat, a no says nothing more, and halving 64 bits would take long.
            is_short = s.is_real and s.repeats and not is_short
        s.budget = NO_LIMIT
        wandered = reason == TOO_DEEP and s.repeats and reach < MAX_PLY
        if reason and reason != OVER_BUDGET and not wandered:
            s.halt(reason)
    s.score = s.low if s.low >= 0 else s.high


def is_open(s: SolverState) -> bool:
    return s.low < s.high and not (s.weak and (s.low > 0 or s.high < 0))


def next_goal(s: SolverState, stride: int, is_short: bool) -> int:
    """Steps out from the draw, and halves the gap once past the score. Short steps cost least,
    as each starts from what the last left in the table, but far out they must grow."""
    reached = max(s.low, -s.high)
    step = 1 if is_short else min(max(stride, reached >> 4), (s.high - s.low + 1) >> 1)
    if s.low > 0:
        return s.low + step
    if s.high < 0:
        return s.high + 1 - step
    return min(s.high, 1)


def next_reach(reach: int) -> int:
    return reach + 2 + (reach >> 4 << 1)


def probe_for_end(s: SolverState, reach: int) -> int:
    """Asks whether either player can force a win within `reach` plies. Returns the nodes spent."""
    before, s.is_probing = s.nodes, True
    narrow(s, finished(s.best_result, reach - 1, s.threshold))
    narrow(s, finished(-s.best_result, reach, s.threshold) + 1)
    s.is_probing = False
    return s.nodes - before + 1


@catching
def try_narrowing(s: SolverState, goal: int) -> None:
    narrow(s, goal)


@outlined
def narrow(s: SolverState, goal: int) -> None:
    """Asks whether the root's score reaches the goal, which moves `low` up or `high` down."""
    if not s.low < goal <= s.high:
        return
    score = null_window_root(s, goal - 1)
    if score >= goal or s.low == -INFINITY:
        s.best = s.root_move
    if score >= goal:
        s.low = score
    else:
        s.high = score


@outlined
def null_window_root(s: SolverState, alpha: int) -> int:
    """A move that reaches the score is left in `root_move`.

    The first moves matter most, and are chosen when least has been learnt. So a long search starts
    again now and then, which the table makes cheap. A window on a distance would teach the critic
    something else each time, and so does without it.
    """
    if not (s.seeks_goals or s.has_critic):
        return one_window(s, alpha)
    budget, is_taught = s.budget, s.has_critic and (-1 <= alpha <= 0 or not s.quickest)
    while True:
        spent = s.nodes - s.begun_at
        s.teaches_critic = is_taught and spent >= TAUGHT_FROM
        s.heeds_critic = is_taught and spent >= HEEDED_FROM
        if s.seeks_goals and spent >= goals_due(s):
            look_for_goals(s, spent)
        due = goals_due(s) if s.seeks_goals else NO_LIMIT
        if is_taught:
            due = min(due, max(4 * spent, TAUGHT_FROM))
        s.budget = min(budget, s.begun_at + due)
        s.alarm = min(s.alarm, s.budget)
        reason = try_window(s, alpha)
        s.budget = budget
        if not reason:
            return s.found
        if reason != OVER_BUDGET or s.nodes >= budget:
            s.halt(reason)


def goals_due(s: SolverState) -> int:
    """The nodes after which to look again: seldom in a game that has had none, and never once
    they have been found from as many examples as there is room for."""
    if s.has_goals and s.column_words == MOST_WORDS:
        return NO_LIMIT
    return max(FIRST_GOALS << s.misses[0], 4 * s.looked_at)


def look_for_goals(s: SolverState, spent: int) -> None:
    """A fault in the rules is left for the search to meet, if it ever does."""
    s.looked_at, s.frames[CHILD] = spent, 0
    if try_finding_goals(s, spent // NODES_FOR_A_WORD) == STOPPED:
        s.halt(STOPPED)
    s.misses[0] = 0 if s.has_goals else min(s.misses[0] + 3, 32)


@catching
def try_window(s: SolverState, alpha: int) -> None:
    s.found = one_window(s, alpha)


@outlined
def one_window(s: SolverState, alpha: int) -> int:
    root = s.slot(0)
    s.root_move, s.leans_on = max(s.only, 0), NO_PLY
    s.alpha, s.asked_at, s.frames[CHILD] = alpha, s.nodes, 0
    root.size = size_of(s, root, 0)
    s.deadline = deadline_for(s, alpha)
    hash_node(s, root, 0)
    # If another thread settles the root first, this one starts again, to find the move.
    if s.parallel and not s.repeats and s.only == ALL_MOVES:
        s.path[0], s.path[1] = 1, alpha
        reason = try_null_window(s, root, 1, 0, alpha)
        s.path[0] = 0
        if not reason:
            return s.found
        if reason != OVERTAKEN:
            s.halt(reason)
    passes = 0
    while True:
        s.provisional, s.refuted = s.repeats and passes < PROVISIONAL_PASSES, False
        s.epoch += 1
        score = null_window(s, root, 1, 0, alpha)
        if not (s.provisional and s.refuted) or attacker_wins(score, alpha):
            return score
        passes += 1


def try_root(s: SolverState) -> None:
    """One null window, just above `alpha`."""
    s.score = null_window_root(s, s.alpha)
    s.best = s.root_move


def solve_batch(s: SolverState) -> None:
    for index in range(s.batch_size):
        before = s.nodes
        s.load_root(index)
        s.age += 1
        s.deepest = 0
        score, s.best = 0, -1
        if not s.over(s.slot(0)):
            solve(s)
            score = s.score
            if s.nodes == before:  # the bounds said it all, and the slots hold another's moves
                list_moves(s)
        s.answers[ANSWER_FIELDS * index] = score
        s.answers[ANSWER_FIELDS * index + 1] = s.best
        s.answers[ANSWER_FIELDS * index + 2] = s.nodes - before
        s.answers[ANSWER_FIELDS * index + 3] = s.deepest
        s.answers[ANSWER_FIELDS * index + 4] = s.move_word(1 + s.best, 0)


def solve_each_move(s: SolverState) -> None:
    while next_move(s):
        solve(s)
        write_row(s, s.score, True)


def list_candidates(s: SolverState) -> None:
    """For a profile: lists the moves that would be searched if the root stood deeper."""
    if s.counting:
        s.score = candidate_moves(s, s.slot(0), 1, 1)[1]
