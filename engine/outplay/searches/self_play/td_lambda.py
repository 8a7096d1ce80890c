"""Playing a game, and giving its positions their targets by TD(lambda).

Richard Sutton, "Learning to Predict by the Methods of Temporal Differences" (1988).
"""

from __future__ import annotations

import math

from outplay.searches.nnue import own_values
from outplay.searches.nodes import enter_node, mover_at, next_free, sample_outcome
from outplay.searches.numbers import random_below
from outplay.searches.self_play.best_first import best_first
from outplay.searches.self_play.examples import BATCH, record, train
from outplay.searches.self_play.state import OWED, SelfPlayState, base_of, finish, learnt
from outplay.searches.worker import outlined

# After chance's move, one position in so many is kept, as searches seldom stop there.
AFTER_CHANCE, MID_DEAL = 3, 16


def self_play(s: SelfPlayState) -> None:
    """Goes on until a limit."""
    while True:
        set_td_targets(s, play_game(s))
        while s.ledger[OWED] >= BATCH:
            s.ledger[OWED] -= BATCH
            train(s)


@outlined
def play_game(s: SelfPlayState) -> int:
    """Returns the last ply, and leaves its values in `returns`."""
    node, first, ply, opening, was_chance = s.slot(0), 1, 0, random_below(s, s.opening + 1), False
    s.has_accumulators = False  # the weights have changed
    while True:
        enter_node(s, 0)
        count = s.moves(node, s.slot(first))
        mover = mover_at(s, node)
        s.lambdas[ply], s.places[ply] = 1.0, -1
        is_last = count == 0 or ply == s.longest
        one_in = 1 if is_last or not was_chance else MID_DEAL if mover < 0 else AFTER_CHANCE
        if random_below(s, one_in) == 0:
            s.places[ply] = record(s, node)
        elif mover >= 0 and s.may_add and s.is_additive:
            own_values(s, node)
        for output in range(s.outputs):
            s.bases[ply * s.outputs + output] = base_of(s, output)
        if is_last:
            for output in range(s.outputs):
                s.returns[output] = base_of(s, output) + learnt(s, output)
            if count == 0:
                finish(s, node)
            return ply
        if mover < 0:
            move = sample_outcome(s, node, first, count, s.weights)
            s.perform(s.slot(first + move), node)
        else:
            move, s.lambdas[ply] = best_first(s, node, first, count), s.td_lambda
            for output in range(s.outputs):
                s.best_values[ply * s.outputs + output] = s.means[move * s.outputs + output]
            if opening > 0 or random_below(s, 1024) < s.epsilon:
                tried, opening = random_below(s, count), opening - 1
                move, s.lambdas[ply] = tried, s.td_lambda * int(tried == move)
        node, first, ply = s.slot(first + move), next_free(s, first, count), ply + 1
        was_chance = mover < 0


def set_td_targets(s: SelfPlayState, last: int) -> None:
    """Gives each position a blend of its best move's value and of what came after."""
    for ply in range(last, -1, -1):
        for output in range(s.outputs):
            value, weight = s.returns[output], s.lambdas[ply]
            base = s.bases[ply * s.outputs + output]
            if weight < 1:
                value = weight * value + (1 - weight) * s.best_values[ply * s.outputs + output]
                value = base + s.discount * (value - base)
            s.returns[output] = value
            if s.places[ply] >= 0 and abs(value - base) < math.inf:
                s.targets[s.places[ply] * s.outputs + output] = value - base
