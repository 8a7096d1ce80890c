"""Growing the tree: down by the most promising moves, out by a playout, and back with rewards."""

from __future__ import annotations

import math

from outplay.kernel.counters import tally_moves
from outplay.kernel.nodes import heed_limits, visit, weigh_outcomes
from outplay.kernel.numbers import below, rough_log
from outplay.kernel.questions import Slot
from outplay.kernel.repetitions import repeats_line
from outplay.kernel.walking import mover_at, next_free
from outplay.kernel.worker import outlined
from outplay.model.contract import HISTORY_BITS
from outplay.searches.montecarlo.expectimax import credit_expected, evaluate_block, neediest_outcome
from outplay.searches.montecarlo.playouts import code_for, note, play_out, step
from outplay.searches.montecarlo.rewards import (
    foresee,
    judge,
    mark_settled,
    recall_rewards,
    review,
    settled_child,
)
from outplay.searches.montecarlo.tree import (
    AVERAGE,
    CHILD,
    CODE,
    COLUMNS,
    COUNT,
    DOUBT,
    MEAN,
    MOVER,
    PLAYOUTS,
    REPLIES,
    ROOT,
    SCALE,
    SEEN,
    SEEN_SUM,
    SETTLED,
    SQUARE,
    SUM,
    TRUSTED,
    USED,
    VISITS,
    Sampler,
    column,
    is_trusted,
    size_for,
    start_block,
)

UNTRIED = 1e200  # the mean of a move of which nothing is known
DEEPEST = 500
FORCED_SHARE = 1 / 8  # of a trusted block's playouts: all its moves have these equally
SLOWLY, QUICKLY = 1 / 256, 1 / 64  # the rates at which records follow new rewards


def sample(s: Sampler) -> None:
    """Runs playouts until the root is settled, or a limit comes."""
    root = s.slot(0)
    if s.repeats and not s.has_chance:
        repeats_line(s, root, 0)
    if not s.tree[USED]:
        visit(s, 0)
        s.tallies[AVERAGE] = s.tallies[SQUARE] = s.tallies[SCALE] = 0.0
        grow(s, ROOT, root, 1, s.moves(root, s.slot(1)), 0)
    while not s.tree[ROOT + SETTLED] and s.tree[ROOT + PLAYOUTS] < s.playouts:
        if s.tree[USED] > s.pause_at:
            return
        back_up(s, descend(s))


def descend(s: Sampler) -> int:
    """Goes down to a leaf, and leaves its rewards in `rewards`. Returns its ply."""
    node, block, first, ply, s.made_count = s.slot(0), ROOT, 1, 0, 0
    s.context = 0
    variance = s.tallies[SQUARE] - s.tallies[AVERAGE] * s.tallies[AVERAGE]
    boldness = s.boldness * math.sqrt(max(variance, 0.25 if s.is_duel else 1e-24))
    count = s.moves(node, s.slot(first))
    while count == s.tree[block + COUNT]:  # only rules that draw random numbers could differ
        move = select(s, block, count, boldness)
        s.blocks[ply], s.turnings[ply], child = block, move, s.slot(first + move)
        note(s, s.tree[column(s, block, CODE) + move])
        ply += 1
        link = column(s, block, CHILD) + move
        if s.tree[link] and s.tree[s.tree[link] + SETTLED]:
            visit(s, ply)
            recall_rewards(s, s.tree[link])
            return ply
        step(s, node, child)
        node, first = child, next_free(s, first, count)
        if s.repeats and not s.has_chance:
            repeats_line(s, node, ply)
        if not s.tree[link] and s.tallies[column(s, block, VISITS) + move] < 1 + (count >> 3):
            break
        count = s.moves(node, s.slot(first))
        if not s.tree[link]:
            fits = s.tree[USED] + size_for(s, count) + count * size_for(s, 0) <= s.room
            if not (fits and count and ply < DEEPEST):
                break
            end = s.tree[USED]
            grow(s, end, node, first, count, ply)
            s.tree[link] = end
            if s.tree[end + SETTLED]:
                pass_proof_up(s, ply)
                visit(s, ply)
                recall_rewards(s, end)
                return ply
        block = s.tree[link]
    visit(s, ply)
    play_out(s, node, first)
    return ply


def select(s: Sampler, block: int, count: int, boldness: float) -> int:
    """Outside a duel the rewards have no known scale, so no bound can rule a move out for good."""
    if s.is_duel or not is_trusted(s, block):
        return most_promising(s, block, count, boldness, False)
    if s.tree[block + MOVER] < 0:
        return neediest_outcome(s, block)
    visits, owed = column(s, block, VISITS), FORCED_SHARE * s.tree[block + PLAYOUTS] / count
    for move in range(count):
        if s.tallies[visits + move] < owed and not settled_child(s, block, move):
            return move
    return most_promising(s, block, count, boldness, s.has_chance)


def most_promising(s: Sampler, block: int, count: int, boldness: float, only_open: bool) -> int:
    """The upper confidence bound of Kocsis and Szepesvári's UCT."""
    means, doubts = column(s, block, MEAN), column(s, block, DOUBT)
    bonus = boldness * math.sqrt(rough_log(s, s.tree[block + PLAYOUTS] + 2.0))
    best, most = 0, -math.inf
    for move in range(count):
        promise = s.tallies[means + move] + bonus * s.tallies[doubts + move]
        if only_open and s.tallies[doubts + move] == 0 and settled_child(s, block, move):
            continue
        best, most = move if promise > most else best, max(promise, most)
    return best


@outlined
def grow(s: Sampler, block: int, node: Slot, first: int, count: int, ply: int) -> None:
    """Makes a block at the end of the tree, and one for each move whose result is plain at once."""
    mover, end = mover_at(s, node), block + size_for(s, count)
    start_block(s, block, count, mover, s.fingerprint(node)[1])
    tally_moves(s, ply, count)
    total = weigh_outcomes(s, node, first, count, s.weights) if mover < 0 else 0.0
    for move in range(count):
        heed_limits(s)
        child, at = s.slot(first + move), column(s, block, MEAN) + move
        for which in range(DOUBT, CODE):
            s.tallies[at + which * count] = 0.0
        for player in range(s.players if s.has_chance else 0):
            s.tallies[at + (COLUMNS + player) * count] = 0.0
        s.tallies[at] = UNTRIED * (1 + below(s, 1 << 20) * 1e-9)
        s.tree[at + CODE * count] = code_for(s, max(mover, 0), child) if mover >= 0 else -1
        s.tree[at + CHILD * count] = 0
        if mover < 0:
            s.tallies[at + SEEN * count] = s.weights[first + move] / total
            appraise_outcome(s, at, count)
            if s.weights[first + move] == 0:
                continue
        step(s, node, child)
        settled = result_of(s, child, ply + 1)
        if settled:
            start_block(s, end, 0, 0, 0)
            mark_settled(s, end, settled)
            s.tree[at + CHILD * count] = end
            end += size_for(s, 0)
    if end > block + size_for(s, count):
        review(s, block)
    s.tree[USED] = end


def result_of(s: Sampler, node: Slot, ply: int) -> int:
    """If it needs no search, leaves the rewards and returns what SETTLED would hold."""
    if s.repeats and not s.has_chance and repeats_line(s, node, ply):
        for player in range(s.players):
            s.rewards[player] = 0.0
        return 1
    if s.over(node):
        judge(s, node, True)
        return 1
    return foresee(s, node)


@outlined
def pass_proof_up(s: Sampler, ply: int) -> None:
    for above in range(ply - 1, -1, -1):
        review(s, s.blocks[above])
        if not s.tree[s.blocks[above] + SETTLED]:
            return


def back_up(s: Sampler, plies: int) -> None:
    reward = s.rewards[s.tree[ROOT + MOVER]]
    rate = 1 / min(s.tree[ROOT + PLAYOUTS] + 1.0, 1024.0)
    s.tallies[AVERAGE] += (reward - s.tallies[AVERAGE]) * rate
    s.tallies[SQUARE] += (reward * reward - s.tallies[SQUARE]) * rate
    for player in range(s.players):
        s.reward_sums[player] += s.rewards[player]
        s.usual[player] += (s.rewards[player] - s.usual[player]) * SLOWLY
    start = s.clock[0] + 1
    s.clock[0] += s.made_count
    if s.kinship > 0 or s.greed:
        keep_records(s, start)
    for player in range(s.players if s.has_chance else 0):
        s.expected[player] = s.rewards[player]
    is_whole = False
    for ply in range(plies - 1, -1, -1):
        block, move = s.blocks[ply], s.turnings[ply]
        s.tree[block + PLAYOUTS] += 1
        s.tallies[column(s, block, VISITS) + move] += 1.0
        if s.has_chance:
            credit_expected(s, block, move, is_whole)
            is_whole = ply > 0 and is_trusted(s, block)
            if is_whole:
                evaluate_block(s, block)
        else:
            s.tallies[column(s, block, SUM) + move] += s.rewards[s.tree[block + MOVER]]
        appraise(s, block, move, start + ply)


def appraise(s: Sampler, block: int, move: int, since: int) -> None:
    """Brings the promise of a move that has been made up to date."""
    count, mover = s.tree[block + COUNT], s.tree[block + MOVER]
    at = column(s, block, MEAN) + move
    visits = s.tallies[at + VISITS * count]
    if mover < 0:
        appraise_outcome(s, at, count)
        return
    if s.kinship > 0:
        credit_kin(s, block, move, since, s.rewards[mover])
    if not (heeds_kin(s, visits) or settled_child(s, block, move)):
        s.tallies[at] = s.tallies[at + SUM * count] / visits
        s.tallies[at + DOUBT * count] = 1 / math.sqrt(visits)


def heeds_kin(s: Sampler, visits: float) -> bool:
    """With chance, the playouts overstate what is rare, and so a move's own value soon decides."""
    return s.kinship > 0 and not (s.has_chance and visits >= TRUSTED)


def keep_records(s: Sampler, start: int) -> None:
    for ply in range(s.made_count):
        code = s.made[ply]
        if code >= 0:
            s.made_at[code] = start + ply
            if s.greed:
                gain = s.rewards[code >> HISTORY_BITS] - s.usual[code >> HISTORY_BITS]
                at = (code + s.contexts[ply]) & REPLIES - 1
                s.merits[code] += (gain - s.merits[code]) * SLOWLY
                s.replies[at] += (gain - s.replies[at]) * QUICKLY


def credit_kin(s: Sampler, block: int, taken: int, since: int, reward: float) -> None:
    """Gelly and Silver's RAVE: a move that was made later is some guide to making it now."""
    means, count = column(s, block, MEAN), s.tree[block + COUNT]
    for move in range(count):
        at = means + move
        if s.has_chance and not heeds_kin(s, s.tallies[at + VISITS * count]):
            continue
        if s.made_at[s.tree[at + CODE * count]] >= since and not settled_child(s, block, move):
            seen, visits = s.tallies[at + SEEN * count] + 1, s.tallies[at + VISITS * count]
            total = s.tallies[at + SEEN_SUM * count] + reward
            s.tallies[at + SEEN * count], s.tallies[at + SEEN_SUM * count] = seen, total
            both = seen + s.kinship
            blend = s.tallies[at + SUM * count] * both + total * s.kinship
            s.tallies[at] = blend / (visits * both + seen * s.kinship)
            if move == taken or seen == 1:
                s.tallies[at + DOUBT * count] = 1 / math.sqrt(visits + 1)


def appraise_outcome(s: Sampler, at: int, count: int) -> None:
    """Outcomes take turns by their weights, which varies less than drawing them would."""
    turns = s.tallies[at + VISITS * count] + (below(s, 1024) + 1) / 1025
    s.tallies[at] = s.tallies[at + SEEN * count] / turns
