"""The tasks that start at the root, which is always in slot 0."""

from outplay.kernel.children import size_of
from outplay.kernel.counters import IDLE, IN_SEARCH, enter_phase
from outplay.kernel.cycles import NO_PLY
from outplay.kernel.maxn import maxn
from outplay.kernel.negamax import negamax
from outplay.kernel.nodes import ended, generate, visit
from outplay.kernel.table import identify
from outplay.kernel.worker import (
    LIST_MOVES,
    OVER_BUDGET,
    PERFT,
    SOLVE,
    SOLVE_BATCH,
    TOO_DEEP,
    Slot,
    Worker,
    outlined,
)
from outplay.model.scores import INFINITY, MAX_PLY, MAX_VALUE, finished

ANSWER_FIELDS = 5
NO_BUDGET = 1 << 62
PROVISIONAL_PASSES = 200  # a table too small to keep the wins could otherwise pass for ever

FIRST_ALLOWANCE_BITS = 16  # the first probes get more nodes the more plies are left, up to this
PROOF_SHARE = 32  # the full proof gets this many times the probes' nodes


def run(s: Worker) -> None:
    enter_phase(s, IN_SEARCH)
    s.budget = NO_BUDGET
    if s.task == LIST_MOVES:
        s.score = list_moves(s)
    elif s.solving and s.task == SOLVE_BATCH:
        solve_batch(s)
    elif not s.solving and s.task == PERFT:
        s.score = perft(s, s.slot(0), 1, 0, s.depth)
    elif s.solving and s.task == SOLVE:
        solve(s)
    else:
        s.score = search_root(s, s.alpha, s.beta)
        s.best = s.root_move
    enter_phase(s, IDLE)


@outlined
def list_moves(s: Worker) -> int:
    """Puts the root's moves in the slots from 1 on, as a search of it does, and counts them.

    A profile also asks what would be searched if the position stood at the ply `depth`.
    """
    return generate(s, s.slot(0), 1, s.depth if s.counting else 0)[1]


@outlined
def search_root(s: Worker, alpha: int, beta: int) -> int:
    """One search of the root. A move that reaches the score is left in `root_move`."""
    root = s.slot(0)
    s.root_move = max(s.only, 0)
    s.leans_on = NO_PLY
    if s.maxn:
        maxn(s, root, 1, 0, s.depth)
        return s.vectors[s.turn(root)]
    root.size = size_of(s, root, s.depth)
    identify(s, root, s.depth)
    score, passes = 0, 0
    while True:
        s.provisional = s.solving and s.repeats and passes < PROVISIONAL_PASSES
        s.refuted = False
        s.epoch += 1
        score = negamax(s, root, 1, 0, s.depth, alpha, beta)
        if not (s.provisional and s.refuted) or (score >= beta) == (beta > 0):
            return score
        passes += 1


@outlined
def narrow(s: Worker, beta: int) -> None:
    """Asks whether the root's score is at least `beta`, which moves `low` up or `high` down."""
    if not s.low < beta <= s.high:
        return
    score = search_root(s, beta - 1, beta)
    if score >= beta or s.low == -INFINITY:
        s.best = s.root_move
    if score >= beta:
        s.low = score
    else:
        s.high = score


@outlined
def solve(s: Worker) -> None:
    """Closes `low` and `high` on the root's score with null windows."""
    s.best = max(s.only, 0)
    s.low, s.high = -INFINITY, ended(s, s.best_result if s.best_result else MAX_VALUE, 0)
    if s.maxn:
        s.score = search_root(s, -INFINITY, INFINITY)
        s.best = s.root_move
        return
    if s.has_bounds:
        s.high = min(s.high, s.bounds(s.slot(0), 0)[1])

    # A quick end is far cheaper to find by asking for it than by asking who wins. So probes for
    # one take turns with the full proof, and get a fixed share of the nodes. The table keeps most
    # of what an abandoned turn has found.
    reach = 0 if s.use_probes and s.quickest and s.best_result else MAX_PLY
    allowance = 1 << min(size_of(s, s.slot(0), 0), FIRST_ALLOWANCE_BITS) >> 3
    probed, stride = 0, INFINITY if s.quickest and s.best_result else 1
    while is_open(s):
        while probed < allowance and reach < MAX_PLY and is_open(s):
            reach += 2 + (reach >> 4 << 1)
            probed += probe_for_end(s, reach)
        allowance = 4 * probed
        s.budget = s.nodes + PROOF_SHARE * probed if reach < MAX_PLY else NO_BUDGET
        s.alarm = min(s.alarm, s.budget)
        reason = 0
        while is_open(s) and not reason:
            knows_winner = s.low > 0 or s.high < 0
            reason = s.attempt(next_question(s, stride))
            if knows_winner and not reason:
                stride = min(2 * stride, INFINITY)
        s.budget = NO_BUDGET
        wandered = reason == TOO_DEEP and s.repeats and reach < MAX_PLY
        if reason and reason != OVER_BUDGET and not wandered:
            s.halt(reason)
    s.score = s.low if s.low >= 0 else s.high


def is_open(s: Worker) -> bool:
    return s.low < s.high and not (s.weak and (s.low > 0 or s.high < 0))


def next_question(s: Worker, stride: int) -> int:
    """Steps out from the draw in strides that double, and halves the gap once past the score."""
    step = min(stride, (s.high - s.low + 1) >> 1)
    if s.low > 0:
        return s.low + step
    if s.high < 0:
        return s.high + 1 - step
    return min(s.high, 1)


def probe_for_end(s: Worker, reach: int) -> int:
    """Asks whether either player can force a win within `reach` plies. Returns the nodes spent."""
    before = s.nodes
    narrow(s, finished(s.best_result, reach - 1))
    narrow(s, finished(-s.best_result, reach) + 1)
    return s.nodes - before + 1


def solve_batch(s: Worker) -> None:
    for index in range(s.batch_size):
        before = s.nodes
        s.load_root(index)
        s.age += 1
        s.deepest = 0
        if s.over(s.slot(0)):
            s.best = -1
        else:
            solve(s)
            if s.nodes == before:  # the bounds said it all, and the slots hold another's moves
                list_moves(s)
        s.answers[ANSWER_FIELDS * index] = s.score
        s.answers[ANSWER_FIELDS * index + 1] = s.best
        s.answers[ANSWER_FIELDS * index + 2] = s.nodes - before
        s.answers[ANSWER_FIELDS * index + 3] = s.deepest
        s.answers[ANSWER_FIELDS * index + 4] = s.move_word(1 + s.best)


@outlined
def perft(s: Worker, node: Slot, free: int, ply: int, depth: int) -> int:
    visit(s, ply)
    _, count = generate(s, node, free, ply)
    if depth == 1:
        return count
    total = 0
    for move in range(count):
        child = s.slot(free + move)
        s.perform(child, node)
        total += perft(s, child, free + count, ply + 1, depth - 1)
    return total
