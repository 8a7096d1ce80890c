"""Whole games with no Python between the moves: random ones, those of MCTS and those of PVS.

A game follows from its number and the seeds, so its moves need not be kept: it can be played again.
"""

from __future__ import annotations

from outplay.game.scores import INFINITY
from outplay.searches.mcts import MCTS
from outplay.searches.mcts.pv import chosen_in
from outplay.searches.mcts.rewards import set_rewards
from outplay.searches.mcts.tree import PLAYOUTS, ROOT, USED, MctsState, reuse_subtree
from outplay.searches.mcts.uct import run_playouts
from outplay.searches.nodes import enter_node, extend_trace, mover_at, require_room, sample_outcome
from outplay.searches.numbers import random_below
from outplay.searches.pvs import PVS
from outplay.searches.pvs.pvs import aspiration_search
from outplay.searches.pvs.state import PvsState, is_decided
from outplay.searches.search import Search
from outplay.searches.worker import TRACED_PLIES, RealWords, Words, constant, lent, outlined

# For each seat: the playouts that it adds for a move, and the most that its root may have; or the
# depth to which it searches. With none of them, it moves at random.
MORE, MOST, DEPTH, SEAT_FIELDS = range(4)
# For each game: its plies, a hash of its moves, and whether it reached the limit.
LENGTH, MARK, IS_CUT, GAME_FIELDS = range(4)
SEAT_SALT = 0x1E3779B97F4A7C15


class WholeGamesState(MctsState, PvsState):
    first_game: int
    games: int
    seed: int  # for the players
    dice_seed: int
    limit: int  # of the players' moves
    longest: int  # of all moves, which only chance without end would reach
    seats: Words = lent()
    kept: Words = lent()  # the start, and then the present position
    kept_words: int  # for each of those
    seats_trees: Words = lent()  # each `room` words long, or none if all move at random
    searches: bool

    endings: Words = lent()
    results: RealWords = lent()  # every player's value, for each game
    places: Words = lent()  # of the last game's moves, in their lists
    first_ply: int  # of those that are to be traced
    last_ply: int

    @constant
    def searchers(self) -> int:
        return self.players


def play_games(s: WholeGamesState) -> None:
    """Scores the number that it has played, which falls short if chance never ends."""
    s.keep(s.slot(0), s.kept, 0)
    for game in range(s.games):
        s.restore(s.slot(0), s.kept, 0)
        if s.searches:
            forget(s)
        if not play_game(s, game):
            s.score = game
            return
    s.score = s.games


def generator_for(s: WholeGamesState, seed: int, game: int) -> int:
    return 1 + (s.mixed(s.mixed(seed, s.first_game + game), seed) >> 3)


def play_game(s: WholeGamesState, game: int) -> bool:
    s.rng, dice = generator_for(s, s.seed, game), generator_for(s, s.dice_seed, game)
    node, ply, choices, mark = s.slot(0), 0, 0, 0
    count = s.moves(node, s.slot(1))
    while count and (choices < s.limit or mover_at(s, node) < 0):
        enter_node(s, 0)
        if ply == s.longest:
            return False
        mover = mover_at(s, node)
        if mover < 0:
            own, s.rng = s.rng, dice
            move = sample_outcome(s, node, 1, count, s.weights)
            s.rng, dice = own, s.rng
        elif s.searches and s.seats[SEAT_FIELDS * mover + MORE] and count > 1:
            move = sampled_move(s, mover)
        elif s.is_duel and s.searches and s.seats[SEAT_FIELDS * mover + DEPTH] and count > 1:
            move = deepened_move(s, mover)
        else:
            move = random_below(s, count)
        s.places[ply], mark = move, s.mixed(mark, move)
        advance(s, move)
        count, ply, choices = s.moves(node, s.slot(1)), ply + 1, choices + int(mover >= 0)
    at = GAME_FIELDS * game
    s.endings[at + LENGTH], s.endings[at + MARK], s.endings[at + IS_CUT] = ply, mark, int(count > 0)
    if not count:
        set_rewards(s, node, True)
    for player in range(s.players):
        value = s.rewards[player if s.has_chance else s.players + player]
        s.results[game * s.players + player] = 0.0 if count else value
    return True


def advance(s: WholeGamesState, move: int) -> None:
    """Makes one of the listed moves, and brings the position back to slot 0."""
    s.perform(s.slot(1 + move), s.slot(0))
    s.keep(s.slot(1 + move), s.kept, s.kept_words)
    s.restore(s.slot(0), s.kept, s.kept_words)


@outlined
def forget(s: WholeGamesState) -> None:
    for at in range(s.players * s.mast_words):
        s.mast[at] = 0.0
    for player in range(s.players):
        s.seats_trees[player * s.room + USED], s.usual[player] = 0, 0.0


@outlined
def sampled_move(s: WholeGamesState, mover: int) -> int:
    """Each seat keeps a tree and records of its own. The root's moves are left listed."""
    own, s.mast_at, s.tree[USED] = mover * s.room, mover * s.mast_words, 0
    for word in range(s.seats_trees[own + USED]):
        s.tree[word] = s.seats_trees[own + word]
    if s.tree[USED]:
        reuse_subtree(s)
    done = s.tree[ROOT + PLAYOUTS] if s.tree[USED] else 0
    at = SEAT_FIELDS * mover
    s.playouts = min(done + s.seats[at + MORE], s.seats[at + MOST])
    run_playouts(s)
    for word in range(s.tree[USED]):
        s.seats_trees[own + word] = s.tree[word]
    s.moves(s.slot(0), s.slot(1))
    return chosen_in(s, ROOT)


@outlined
def deepened_move(s: WholeGamesState, mover: int) -> int:
    """Neither seat sees the other's entries of the table. The root's moves are left listed."""
    s.salt, s.age, s.pv_move = s.salt ^ mover * SEAT_SALT, s.age + 1, -1
    for depth in range(1, s.seats[SEAT_FIELDS * mover + DEPTH] + 1):
        s.depth, s.guess, s.width = depth, 0, INFINITY
        aspiration_search(s)
        s.pv_move = s.best
        if is_decided(s.score, depth, s.threshold, s.quickest, s.best_result):
            break
    s.salt ^= mover * SEAT_SALT
    s.moves(s.slot(0), s.slot(1))
    return s.best


def trace_game(s: WholeGamesState) -> None:
    """The next few of the moves in `places`. Each task goes on from where the last left off."""
    if s.first_ply:
        s.restore(s.slot(0), s.kept, s.kept_words)
    at = 0
    for ply in range(s.first_ply, min(s.last_ply, s.first_ply + TRACED_PLIES)):
        if at and at + 1 + s.widest >= s.capacity:
            break
        require_room(s, at + 1)
        s.moves(s.slot(at), s.slot(at + 1))
        at = extend_trace(s, at, s.places[ply])
    s.keep(s.slot(at), s.kept, s.kept_words)


WHOLE_GAMES = Search(
    "whole_games",
    WholeGamesState,
    tasks=(play_games, trace_game),
    rule_calls=(*dict.fromkeys(MCTS.rule_calls + PVS.rule_calls),),
    is_exact=False,
)
