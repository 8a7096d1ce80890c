"""What the end of a playout is worth to each player, and what is proven by the ends in the tree.

With chance a reward is the value itself. Without, any win outranks any estimate: an estimate is
squeezed to within 1 of 0, and a result lies a little beyond, the further the larger it is.
"""

from __future__ import annotations

from outplay.game.scores import FINISHED, REAL_FINISHED, plies_of, value_of
from outplay.searches.evaluator import network_rewards
from outplay.searches.mcts.tree import (
    AMAF_VISITS,
    BONUS,
    CHILD,
    COUNT,
    MEAN,
    MOVER,
    REWARDS,
    SCALE,
    SETTLED,
    MctsState,
    column,
)
from outplay.searches.numbers import real_of, rough_log, within_bounds
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import outlined

MARGIN_WORTH = 0.02  # for each doubling
HOPELESS = -1e200  # the mean of a move that is never to be tried again


def set_rewards(s: MctsState, node: Slot, is_over: bool) -> None:
    """Leaves the position's rewards in `rewards`."""
    if not is_over and network_rewards(s, node, s.rewards):
        return
    if s.is_opposed and s.has_chance:
        oppose(s, 0, within_bounds(s.worth(node)), 0.0)
    elif s.is_opposed:
        value = s.result(node) if is_over else s.estimate(node)
        oppose(s, s.turn(node), reward_for(s, value, is_over), real_of(s, value))
    elif s.has_chance:
        s.worths(node)
        for player in range(s.players):
            s.rewards[player] = within_bounds(s.float_of(s.values[player]))
    else:
        s.all_values(node)
        for player in range(s.players):
            s.rewards[player] = reward_for(s, s.values[player], is_over)
            s.rewards[s.players + player] = real_of(s, s.values[player])


def oppose(s: MctsState, player: int, reward: float, value: float) -> None:
    s.rewards[player], s.rewards[s.players + player] = reward, value
    if s.players == 2:
        s.rewards[1 - player], s.rewards[3 - player] = -reward, -value


def reward_for(s: MctsState, value: int, is_over: bool) -> float:
    size = abs(real_of(s, value))
    if is_over:
        size = 1 + MARGIN_WORTH * rough_log(s, 0.5 + 0.5 * size) + MARGIN_WORTH * int(size < 1)
    elif value:
        scale = s.stats[SCALE]
        s.stats[SCALE] = scale + (min(size, 8 * scale) - scale) / 512 if scale else size
        size /= size + s.stats[SCALE]
    return size if value > 0 else -size if value else 0.0


def solve_by_bounds(s: MctsState, node: Slot) -> int:
    """If the bounds show who wins, leaves the rewards and returns what SETTLED would hold."""
    if not (s.has_bounds and s.quickest and s.is_duel):
        return 0
    low, high = s.bounds(node, 0)
    if low <= 0 <= high and low != high:
        return 0
    bound = low if low > 0 else high
    value = real_of(s, value_of(bound, REAL_FINISHED if s.is_real else FINISHED)) if bound else 0.0
    oppose(s, s.turn(node), float(int(low > 0) - int(high < 0)), value)
    return 1 + plies_of(bound)


def mark_settled(s: MctsState, block: int, settled: int) -> None:
    """Gives a block the rewards that stand in `rewards`."""
    s.tree[block + SETTLED] = settled
    for at in range(2 * s.players):
        s.stats[block + REWARDS + at] = s.rewards[at]


def load_rewards(s: MctsState, block: int) -> None:
    for at in range(2 * s.players):
        s.rewards[at] = s.stats[block + REWARDS + at]


def settled_child(s: MctsState, block: int, move: int) -> int:
    """The block that a move leads to if it is settled, and otherwise 0."""
    child = s.tree[column(s, block, CHILD) + move]
    return child if child and s.tree[child + SETTLED] else 0


def worth_to(s: MctsState, child: int, player: int) -> float:
    """A settled block's reward, by which a quick win and a slow loss come first."""
    reward = s.stats[child + REWARDS + player]
    return reward if s.has_chance else reward * (1 - 1e-12 * s.tree[child + SETTLED])


@outlined
def solve_block(s: MctsState, block: int) -> None:
    """Settles a block if all its moves are settled, or if one of them is good enough."""
    count, mover = s.tree[block + COUNT], s.tree[block + MOVER]
    if mover < 0:
        solve_chance_block(s, block)
        return
    best, is_open = 0, False
    for move in range(count):
        child = settled_child(s, block, move)
        if not child:
            is_open = True
            continue
        reward = s.stats[child + REWARDS + mover]
        s.stats[column(s, block, MEAN) + move] = HOPELESS if s.is_duel and reward < 0 else reward
        s.stats[column(s, block, BONUS) + move] = 0.0
        if not best or worth_to(s, child, mover) > worth_to(s, best, mover):
            best = child
    enough = -s.floor if mover and s.is_opposed else s.ceiling
    if best and (not is_open or s.stats[best + REWARDS + mover] >= enough):
        load_rewards(s, best)
        mark_settled(s, block, s.tree[best + SETTLED] + 1)


def solve_chance_block(s: MctsState, block: int) -> None:
    count, weights = s.tree[block + COUNT], column(s, block, AMAF_VISITS)
    for move in range(count):
        if s.stats[weights + move] > 0 and not settled_child(s, block, move):
            return
    for player in range(s.players):
        total = 0.0
        for move in range(count):
            if s.stats[weights + move] > 0:
                child = settled_child(s, block, move)
                total += s.stats[weights + move] * s.stats[child + REWARDS + player]
        s.rewards[player] = total
    mark_settled(s, block, 1)
