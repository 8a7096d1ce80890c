"""Information-set MCTS, with a tree for each player.

Peter Cowling, Edward Powley and Daniel Whitehouse, "Information Set Monte Carlo Tree Search"
(2012). Each simulation starts in one of a pool of *worlds*, which the searcher cannot tell from the
truth. A player chooses by the block that its key names, so it can act only on what it has seen.

    a world   | each player's key | a kept state |
    a block   | key | next in its chain | moves | visits | for each move: hash, visits, sum |

The trees of one thread share an array, in which the root's block comes first.
"""

from __future__ import annotations

import math

from outplay.searches.counters import OPENED, log_row, tally_moves
from outplay.searches.hidden.observing import ABSENT, RULE_CALLS, Observing, find_move, hash_moves
from outplay.searches.nodes import enter_node, next_free, poll_if_rung, sample_outcome
from outplay.searches.numbers import random_below, rough_log, within_bounds
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.worker import (
    BROKEN_INVARIANT,
    PLIES,
    RealWords,
    Shared,
    Words,
    lent,
    outlined,
    sized,
)

# The whole: the words in use; of the searcher's rewards, the mean, the mean square and the ends.
USED, AVERAGE, SQUARE, LOWEST, HIGHEST, ROOT = range(6)
KEY, NEXT, COUNT, PASSES, MOVES = range(5)
HASH, VISITS, SUM, FIELDS = range(4)

EXPLORATION = 0.7  # in standard deviations of the reward
# Of the rewards' range. A move that is always worth the same, such as a fold, would otherwise
# shrink the deviation, and so be tried still more.
LEAST_DEVIATION = 1 / 4
LONGEST = 1000  # plies of a simulation, after which the estimate is taken
LEFT = -1  # the key of a player who has left its tree


class IsmctsState(Observing):
    drawn: Words = lent()  # as `histories` leaves it
    worlds: Words = lent()  # their number, and then each
    tree: Words = lent()
    stats: RealWords = lent()  # the same memory
    room: int  # its words
    chains: Words = lent()  # the first block of each
    chain_mask: int
    playouts: Shared  # it stops once the root has had so many. A poll may lower it.
    is_judged: bool  # an evaluation takes the place of playing on

    player_keys: Words = sized(lambda s: s.players)
    rewards: RealWords = sized(lambda s: s.players)
    reward_sums: RealWords = sized(lambda s: s.players)  # since the caller cleared them
    path_moves: Words = sized(lambda s: PLIES)  # where each choice of a simulation is counted
    path_movers: Words = sized(lambda s: PLIES)


def world_at(s: IsmctsState, number: int) -> int:
    return 1 + number * (s.players + s.kept_words)


def add_world(s: IsmctsState) -> None:
    """The one in slot 0. Nobody remembers how it came about."""
    for player in range(s.players):
        s.player_keys[player] = 0
    observe(s, s.slot(0), s.player)
    keep_world(s, s.slot(0))


def add_histories(s: IsmctsState) -> None:
    """Makes a world of each that was drawn."""
    for number in range(s.drawn[0]):
        node, first = s.slot(0), 1
        for player in range(s.players):
            s.player_keys[player] = 0
        for ply in range(s.plies):
            count = s.moves(node, s.slot(first))
            mover, move = s.mover(node), s.drawn[1 + number * s.plies + ply]
            slot = find_move(s, node, first, count, mover, move)
            if slot == ABSENT:
                s.halt(BROKEN_INVARIANT)
            child = s.slot(slot)
            s.perform(child, node)
            if mover >= 0 and mover != s.player:
                s.player_keys[mover] = s.mixed(s.player_keys[mover], move)
            node, first = child, next_free(s, first, count)
            observe(s, node, s.player)
        keep_world(s, node)


def keep_world(s: IsmctsState, node: Slot) -> None:
    at = world_at(s, s.worlds[0])
    for player in range(s.players):
        s.worlds[at + player] = s.player_keys[player]
    s.keep(node, s.worlds, at + s.players)
    s.worlds[0] += 1


@outlined
def observe(s: IsmctsState, node: Slot, but: int) -> None:
    for player in range(s.players):
        if s.player_keys[player] != LEFT and player != but:
            s.player_keys[player] = s.mixed(s.player_keys[player], s.view(node, player))


def run_simulations(s: IsmctsState) -> None:
    while s.tree[ROOT + PASSES] < s.playouts:
        backpropagate(s, simulate(s))


def simulate(s: IsmctsState) -> int:
    """Leaves the rewards in `rewards`, and returns the number of choices that were in a tree."""
    at, node, first = world_at(s, random_below(s, s.worlds[0])), s.slot(0), 1
    for player in range(s.players):
        s.player_keys[player] = s.worlds[at + player]
    s.restore(node, s.worlds, at + s.players)
    variance = s.stats[SQUARE] - s.stats[AVERAGE] * s.stats[AVERAGE]
    least = LEAST_DEVIATION * (s.stats[HIGHEST] - s.stats[LOWEST])
    exploration = EXPLORATION * max(math.sqrt(max(variance, 1e-24)), least)
    choices, inside, depth = 0, s.players, 0
    for ply in range(LONGEST):
        poll_if_rung(s)
        if s.is_judged and s.player_keys[s.player] == LEFT and s.quiet(node):
            break
        count = s.moves(node, s.slot(first))
        if count == 0:
            break
        mover = s.mover(node)
        if mover < 0:
            slot = first + sample_outcome(s, node, first, count, s.weights)
        elif s.player_keys[mover] == LEFT:
            slot = first + random_below(s, count)
        else:
            slot, counted_at = choose(s, node, first, count, mover, ply, exploration)
            if counted_at:
                s.path_moves[choices], s.path_movers[choices] = counted_at, mover
                choices, depth = choices + 1, ply + 1
            inside -= int(s.player_keys[mover] == LEFT)
        s.perform(s.slot(slot), node)
        node, first = s.slot(slot), next_free(s, first, count)
        if inside:
            observe(s, node, LEFT)
    enter_node(s, depth)
    set_rewards(s, node)
    return choices


@outlined
def choose(
    s: IsmctsState, node: Slot, first: int, count: int, mover: int, ply: int, exploration: float
) -> tuple[int, int]:
    """The slot of a player's move, and where its block counts that move, or else 0."""
    key = s.mixed(s.player_keys[mover], hash_moves(s, node, first, count))
    block = block_for(s, key, first, count, mover, ply) if ply else ROOT
    s.player_keys[mover] = LEFT
    if not block:
        return first + random_below(s, count), 0
    at = best_ucb(s, block, exploration)
    s.tree[block + PASSES] += int(block != ROOT)
    if s.stats[at + VISITS]:
        s.player_keys[mover] = s.mixed(key, s.tree[at + HASH])
    for slot in range(first, first + count):
        if s.hashes[slot] == s.tree[at + HASH]:
            return slot, at
    return first, 0


def block_for(s: IsmctsState, key: int, first: int, count: int, mover: int, ply: int) -> int:
    """It is made if there is room, half of which is the searcher's alone."""
    block = s.chains[key & s.chain_mask]
    while block and s.tree[block + KEY] != key:
        block = s.tree[block + NEXT]
    end = s.tree[USED] + MOVES + FIELDS * count
    if block or end > (s.room if mover == s.player else s.room // 2):
        return block
    block, s.tree[USED] = s.tree[USED], end
    s.tree[block + KEY], s.tree[block + NEXT] = key, s.chains[key & s.chain_mask]
    s.tree[block + COUNT], s.tree[block + PASSES] = count, 0
    s.chains[key & s.chain_mask] = block
    tally_moves(s, ply, count)
    for move in range(count):
        at = block + MOVES + FIELDS * move
        s.tree[at + HASH], s.stats[at + VISITS], s.stats[at + SUM] = (
            s.hashes[first + move],
            0.0,
            0.0,
        )
    return block


def best_ucb(s: IsmctsState, block: int, exploration: float) -> int:
    """Where the move with the highest upper confidence bound is. Untried ones come first."""
    count, best, most = s.tree[block + COUNT], 0, -math.inf
    bonus = exploration * math.sqrt(rough_log(s, s.tree[block + PASSES] + 2.0))
    move = random_below(s, count)
    for _ in range(count):
        at = block + MOVES + FIELDS * move
        visits = s.stats[at + VISITS]
        if visits == 0:
            return at
        promise = (s.stats[at + SUM] + bonus * math.sqrt(visits)) / visits
        best, most = at if promise > most else best, max(promise, most)
        move = move + 1 if move + 1 < count else 0
    return best


def set_rewards(s: IsmctsState, node: Slot) -> None:
    if s.is_opposed:
        s.rewards[0] = within_bounds(s.worth(node))
        if s.players == 2:
            s.rewards[1] = -s.rewards[0]
    else:
        s.worths(node)
        for player in range(s.players):
            s.rewards[player] = within_bounds(s.float_of(s.values[player]))


def backpropagate(s: IsmctsState, choices: int) -> None:
    s.tree[ROOT + PASSES] += 1
    reward, rate = s.rewards[s.player], 1 / s.tree[ROOT + PASSES]
    s.stats[LOWEST] = reward if rate == 1 else min(s.stats[LOWEST], reward)
    s.stats[HIGHEST] = reward if rate == 1 else max(s.stats[HIGHEST], reward)
    s.stats[AVERAGE] += (reward - s.stats[AVERAGE]) * rate
    s.stats[SQUARE] += (reward * reward - s.stats[SQUARE]) * rate
    for player in range(s.players):
        s.reward_sums[player] += s.rewards[player]
    for choice in range(choices):
        at = s.path_moves[choice]
        s.stats[at + VISITS] += 1.0
        s.stats[at + SUM] += s.rewards[s.path_movers[choice]]


def log_root(s: IsmctsState) -> None:
    """For a profile."""
    if s.counting:
        for move in range(s.tree[ROOT + COUNT]):
            visits = int(s.stats[ROOT + MOVES + FIELDS * move + VISITS])
            if visits:
                log_row(s, 0, move, 0, visits, OPENED, 0, 0)


ISMCTS = Search(
    "ismcts",
    IsmctsState,
    tasks=(run_simulations, add_world, add_histories, log_root),
    rule_calls=(*RULE_CALLS, "over", "quiet", "worth", "worths"),
    threaded=(run_simulations,),
)
