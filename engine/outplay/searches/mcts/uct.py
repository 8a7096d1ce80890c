"""UCT: select by upper confidence bounds, expand a leaf, play out, and backpropagate the rewards.

Levente Kocsis and Csaba Szepesvari, "Bandit Based Monte-Carlo Planning" (2006). It can blend in
RAVE (Sylvain Gelly and David Silver, 2007), and backs up proofs as MCTS-Solver does (Mark Winands
and others, 2008).
"""

from __future__ import annotations

import math

from outplay.game.contract import HISTORY_BITS
from outplay.searches.counters import tally_moves
from outplay.searches.mcts.expectimax import credit_expected, evaluate_block, neediest_outcome
from outplay.searches.mcts.playouts import code_for, play_out, record_move, step
from outplay.searches.mcts.rewards import (
    load_rewards,
    mark_settled,
    set_rewards,
    settled_child,
    solve_block,
    solve_by_bounds,
)
from outplay.searches.mcts.tree import (
    AMAF_SUM,
    AMAF_VISITS,
    AVERAGE,
    BONUS,
    CHILD,
    CODE,
    COLUMNS,
    COUNT,
    MEAN,
    MOVER,
    PLAYOUTS,
    REPLIES,
    ROOT,
    SCALE,
    SETTLED,
    SQUARE,
    SUM,
    TRUSTED,
    USED,
    VISITS,
    MctsState,
    column,
    is_trusted,
    size_for,
    start_block,
)
from outplay.searches.nodes import (
    enter_node,
    invariant,
    mover_at,
    next_free,
    poll_if_rung,
    weigh_outcomes,
)
from outplay.searches.numbers import random_below, rough_log
from outplay.searches.repetitions import is_repetition
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import outlined

UNTRIED = 1e200  # the mean of a move of which nothing is known
DEEPEST = 500
FORCED_SHARE = 1 / 8  # of a trusted block's playouts: all its moves have these equally
SLOWLY, QUICKLY = 1 / 256, 1 / 64  # the rates at which records follow new rewards


def run_playouts(s: MctsState) -> None:
    """Runs playouts until the root is settled, or a limit comes."""
    root = s.slot(0)
    if s.repeats and not s.has_chance:
        is_repetition(s, root, 0)
    if not s.tree[USED]:
        enter_node(s, 0)
        s.stats[AVERAGE] = s.stats[SQUARE] = s.stats[SCALE] = 0.0
        expand(s, ROOT, root, 1, s.moves(root, s.slot(1)), 0)
    while not s.tree[ROOT + SETTLED] and s.tree[ROOT + PLAYOUTS] < s.playouts:
        if s.tree[USED] > s.pause_at:
            return
        backpropagate(s, select_and_expand(s))


def select_and_expand(s: MctsState) -> int:
    """Goes down to a leaf, and leaves its rewards in `rewards`. Returns its ply."""
    node, block, first, ply, s.made_count = s.slot(0), ROOT, 1, 0, 0
    s.context = 0
    variance = s.stats[SQUARE] - s.stats[AVERAGE] * s.stats[AVERAGE]
    exploration = s.exploration * math.sqrt(max(variance, 0.25 if s.is_duel else 1e-24))
    count = s.moves(node, s.slot(first))
    while count == s.tree[block + COUNT]:  # only rules that draw random numbers could differ
        move = select(s, block, count, exploration)
        invariant(s, 0 <= move < count and block < s.tree[USED] <= s.room)
        s.path_blocks[ply], s.path_moves[ply], child = block, move, s.slot(first + move)
        record_move(s, s.tree[column(s, block, CODE) + move])
        ply += 1
        link = column(s, block, CHILD) + move
        if s.tree[link] and s.tree[s.tree[link] + SETTLED]:
            enter_node(s, ply)
            load_rewards(s, s.tree[link])
            return ply
        step(s, node, child)
        node, first = child, next_free(s, first, count)
        if s.repeats and not s.has_chance:
            is_repetition(s, node, ply)
        if not s.tree[link] and s.stats[column(s, block, VISITS) + move] < 1 + (count >> 3):
            break
        count = s.moves(node, s.slot(first))
        if not s.tree[link]:
            fits = s.tree[USED] + size_for(s, count) + count * size_for(s, 0) <= s.room
            if not (fits and count and ply < DEEPEST):
                break
            end = s.tree[USED]
            expand(s, end, node, first, count, ply)
            s.tree[link] = end
            if s.tree[end + SETTLED]:
                pass_proof_up(s, ply)
                enter_node(s, ply)
                load_rewards(s, end)
                return ply
        block = s.tree[link]
    enter_node(s, ply)
    play_out(s, node, first)
    return ply


def select(s: MctsState, block: int, count: int, exploration: float) -> int:
    """Outside a duel the rewards have no known scale, so no bound can rule a move out for good."""
    if s.is_duel or not is_trusted(s, block):
        return best_ucb(s, block, count, exploration, False)
    if s.tree[block + MOVER] < 0:
        return neediest_outcome(s, block)
    visits, owed = column(s, block, VISITS), FORCED_SHARE * s.tree[block + PLAYOUTS] / count
    for move in range(count):
        if s.stats[visits + move] < owed and not settled_child(s, block, move):
            return move
    return best_ucb(s, block, count, exploration, s.has_chance)


def best_ucb(s: MctsState, block: int, count: int, exploration: float, only_open: bool) -> int:
    """The move with the highest upper confidence bound."""
    means, bonuses = column(s, block, MEAN), column(s, block, BONUS)
    bonus = exploration * math.sqrt(rough_log(s, s.tree[block + PLAYOUTS] + 2.0))
    best, most = 0, -math.inf
    for move in range(count):
        promise = s.stats[means + move] + bonus * s.stats[bonuses + move]
        if only_open and s.stats[bonuses + move] == 0 and settled_child(s, block, move):
            continue
        best, most = move if promise > most else best, max(promise, most)
    return best


@outlined
def expand(s: MctsState, block: int, node: Slot, first: int, count: int, ply: int) -> None:
    """Makes a block at the end of the tree, and one for each move whose result is plain at once."""
    mover, end = mover_at(s, node), block + size_for(s, count)
    start_block(s, block, count, mover, s.fingerprint(node)[1])
    tally_moves(s, ply, count)
    total = weigh_outcomes(s, node, first, count, s.weights) if mover < 0 else 0.0
    for move in range(count):
        poll_if_rung(s)
        child, at = s.slot(first + move), column(s, block, MEAN) + move
        for which in range(BONUS, CODE):
            s.stats[at + which * count] = 0.0
        for player in range(s.value_columns):
            s.stats[at + (COLUMNS + player) * count] = 0.0
        s.stats[at] = UNTRIED * (1 + random_below(s, 1 << 20) * 1e-9)
        s.tree[at + CODE * count] = code_for(s, max(mover, 0), child) if mover >= 0 else -1
        s.tree[at + CHILD * count] = 0
        if mover < 0:
            s.stats[at + AMAF_VISITS * count] = s.weights[first + move] / total
            update_outcome(s, at, count)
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
        solve_block(s, block)
    s.tree[USED] = end


def result_of(s: MctsState, node: Slot, ply: int) -> int:
    """If it needs no search, leaves the rewards and returns what SETTLED would hold."""
    if s.repeats and not s.has_chance and is_repetition(s, node, ply):
        for at in range(2 * s.players):
            s.rewards[at] = 0.0
        return 1
    if s.over(node):
        set_rewards(s, node, True)
        return 1
    return solve_by_bounds(s, node)


@outlined
def pass_proof_up(s: MctsState, ply: int) -> None:
    for above in range(ply - 1, -1, -1):
        solve_block(s, s.path_blocks[above])
        if not s.tree[s.path_blocks[above] + SETTLED]:
            return


def backpropagate(s: MctsState, plies: int) -> None:
    reward = s.rewards[s.tree[ROOT + MOVER]]
    rate = 1 / min(s.tree[ROOT + PLAYOUTS] + 1.0, 1024.0)
    s.stats[AVERAGE] += (reward - s.stats[AVERAGE]) * rate
    s.stats[SQUARE] += (reward * reward - s.stats[SQUARE]) * rate
    for player in range(s.players):
        s.usual[player] += (s.rewards[player] - s.usual[player]) * SLOWLY
    start = s.clock[0] + 1
    s.clock[0] += s.made_count
    if s.rave_equivalence > 0 or s.greedy_percent:
        update_mast(s, start)
    for player in range(s.players if s.has_chance else 0):
        s.expected[player] = s.rewards[player]
    is_whole = False
    for ply in range(plies - 1, -1, -1):
        block, move = s.path_blocks[ply], s.path_moves[ply]
        s.tree[block + PLAYOUTS] += 1
        s.stats[column(s, block, VISITS) + move] += 1.0
        if s.has_chance:
            credit_expected(s, block, move, is_whole)
            is_whole = ply > 0 and is_trusted(s, block)
            if is_whole:
                evaluate_block(s, block)
        else:
            s.stats[column(s, block, SUM) + move] += s.rewards[s.tree[block + MOVER]]
            for player in range(s.value_columns):
                s.stats[column(s, block, COLUMNS + player) + move] += s.rewards[s.players + player]
        update_move(s, block, move, start + ply)


def update_move(s: MctsState, block: int, move: int, since: int) -> None:
    """Brings the promise of a move that has been made up to date."""
    count, mover = s.tree[block + COUNT], s.tree[block + MOVER]
    at = column(s, block, MEAN) + move
    visits = s.stats[at + VISITS * count]
    if mover < 0:
        update_outcome(s, at, count)
        return
    if s.rave_equivalence > 0:
        update_rave(s, block, move, since, s.rewards[mover])
    if not (uses_rave(s, visits) or settled_child(s, block, move)):
        s.stats[at] = s.stats[at + SUM * count] / visits
        s.stats[at + BONUS * count] = 1 / math.sqrt(visits)


def uses_rave(s: MctsState, visits: float) -> bool:
    """With chance, the playouts overstate what is rare, and so a move's own value soon decides."""
    return s.rave_equivalence > 0 and not (s.has_chance and visits >= TRUSTED)


def update_mast(s: MctsState, start: int) -> None:
    for ply in range(s.made_count):
        code = s.made[ply]
        if code >= 0:
            s.made_at[code] = start + ply
            if s.greedy_percent:
                gain = s.rewards[code >> HISTORY_BITS] - s.usual[code >> HISTORY_BITS]
                anywhere = s.mast_at + REPLIES + code
                reply = s.mast_at + ((code + s.contexts[ply]) & REPLIES - 1)
                s.mast[anywhere] += (gain - s.mast[anywhere]) * SLOWLY
                s.mast[reply] += (gain - s.mast[reply]) * QUICKLY


def update_rave(s: MctsState, block: int, taken: int, since: int, reward: float) -> None:
    """RAVE: a move that was made later is some guide to making it now."""
    means, count = column(s, block, MEAN), s.tree[block + COUNT]
    for move in range(count):
        at = means + move
        if s.has_chance and not uses_rave(s, s.stats[at + VISITS * count]):
            continue
        if s.made_at[s.tree[at + CODE * count]] >= since and not settled_child(s, block, move):
            seen, visits = s.stats[at + AMAF_VISITS * count] + 1, s.stats[at + VISITS * count]
            total = s.stats[at + AMAF_SUM * count] + reward
            s.stats[at + AMAF_VISITS * count], s.stats[at + AMAF_SUM * count] = seen, total
            both = seen + s.rave_equivalence
            blend = s.stats[at + SUM * count] * both + total * s.rave_equivalence
            s.stats[at] = blend / (visits * both + seen * s.rave_equivalence)
            if move == taken or seen == 1:
                s.stats[at + BONUS * count] = 1 / math.sqrt(visits + 1)


def update_outcome(s: MctsState, at: int, count: int) -> None:
    """Outcomes take turns by their weights, which varies less than drawing them would."""
    turns = s.stats[at + VISITS * count] + (random_below(s, 1024) + 1) / 1025
    s.stats[at] = s.stats[at + AMAF_VISITS * count] / turns
