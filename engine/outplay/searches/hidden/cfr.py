"""Discounted counterfactual regret minimisation, on a game in sequence form. It calls no rules.

Noam Brown and Tuomas Sandholm, "Solving Imperfect-Information Games via Discounted Regret
Minimization" (2019), with their exponents of 3/2, 0 and 2, and with alternating updates.

A *plan* gives each sequence the probability that its player would make all its moves. The
*gradient* is what each sequence earns at once, against the other player's plan.
"""

from __future__ import annotations

import math

from outplay.searches.hidden.sequence_form import COUNT, FIELDS, FIRST, OWNER, PARENT
from outplay.searches.nodes import poll_if_rung
from outplay.searches.search import Search
from outplay.searches.worker import HalfWords, RealWords, Words, Worker, lent, outlined


class CfrState(Worker):
    sets: Words = lent()
    entry_sequences: HalfWords = lent()
    entry_payoffs: RealWords = lent()
    set_count: int
    sequence_count: int
    entry_count: int

    # Per sequence
    regrets: RealWords = lent()
    behaviour: RealWords = lent()  # the probability of its move, by the regrets
    plan: RealWords = lent()
    plan_sums: RealWords = lent()  # the average plan, times the sum of its weights
    gradient: RealWords = lent()  # a row for each thread, all of which are 0 between uses

    player: int
    iteration: int  # those that are done
    last_iteration: int
    gradient_row: int
    gradient_rows: int
    first_entry: int
    best_values: RealWords = lent()  # by player, against the average plan. Then the first's by it.


def iterate(s: CfrState) -> None:
    while s.iteration < s.last_iteration:
        for player in range(2):
            poll_if_rung(s)
            add_gradient(s, player, s.plan, 0, s.entry_count, 0)
            update(s, player)
        s.iteration += 1


def add_part(s: CfrState) -> None:
    """One thread's share of a player's gradient."""
    start = s.gradient_row * s.sequence_count
    add_gradient(s, s.player, s.plan, s.first_entry, s.entry_count, start)


def update_from_parts(s: CfrState) -> None:
    for start in range(s.sequence_count, s.gradient_rows * s.sequence_count, s.sequence_count):
        for sequence in range(s.sequence_count):
            s.gradient[sequence] += s.gradient[start + sequence]
            s.gradient[start + sequence] = 0.0
    update(s, s.player)


@outlined
def add_gradient(s: CfrState, player: int, plan: RealWords, first: int, end: int, at: int) -> None:
    sign = -1.0 if player else 1.0
    for entry in range(first, end):
        own, other = (
            s.entry_sequences[2 * entry + player],
            s.entry_sequences[2 * entry + 1 - player],
        )
        s.gradient[at + own] += sign * s.entry_payoffs[entry] * plan[other]


@outlined
def update(s: CfrState, player: int) -> None:
    """Adds to a player's regrets, from the last moves back, and then makes its new plan."""
    count = s.iteration + 1.0
    discount = 1 - 1 / (count * math.sqrt(count) + 1)
    for at in range(FIELDS * (s.set_count - 1), -1, -FIELDS):
        if s.sets[at + OWNER] != player:
            continue
        first, moves = s.sets[at + FIRST], s.sets[at + COUNT]
        value, total = 0.0, 0.0
        for sequence in range(first, first + moves):
            value += s.behaviour[sequence] * s.gradient[sequence]
        s.gradient[s.sets[at + PARENT]] += value
        for sequence in range(first, first + moves):
            regret = s.regrets[sequence] + s.gradient[sequence] - value
            regret = regret * discount if regret > 0 else regret * 0.5 if regret < -1e-200 else 0.0
            s.regrets[sequence], s.gradient[sequence] = regret, 0.0
            total += max(regret, 0.0)
        for sequence in range(first, first + moves):
            s.behaviour[sequence] = max(s.regrets[sequence], 0.0) / total if total else 1 / moves
    s.gradient[player] = 0.0
    make_plan(s, player, count * count)


def make_plan(s: CfrState, player: int, weight: float) -> None:
    s.plan[player] = 1.0
    s.plan_sums[player] += weight
    for at in range(0, FIELDS * s.set_count, FIELDS):
        if s.sets[at + OWNER] == player:
            reach = s.plan[s.sets[at + PARENT]]
            for sequence in range(s.sets[at + FIRST], s.sets[at + FIRST] + s.sets[at + COUNT]):
                s.plan[sequence] = reach * s.behaviour[sequence]
                s.plan_sums[sequence] += weight * s.plan[sequence]


def begin(s: CfrState) -> None:
    """With every move as likely as the others."""
    for at in range(0, FIELDS * s.set_count, FIELDS):
        for sequence in range(s.sets[at + FIRST], s.sets[at + FIRST] + s.sets[at + COUNT]):
            s.behaviour[sequence] = 1 / s.sets[at + COUNT]
    for player in range(2):
        make_plan(s, player, 1.0)


def respond(s: CfrState) -> None:
    """Finds the `best_values`."""
    for player in range(2):
        add_gradient(s, player, s.plan_sums, 0, s.entry_count, 0)
        if player == 0:
            total = 0.0
            for sequence in range(s.sequence_count):
                total += s.gradient[sequence] * s.plan_sums[sequence]
            s.best_values[2] = total / (s.plan_sums[0] * s.plan_sums[1])
        for at in range(FIELDS * (s.set_count - 1), -1, -FIELDS):
            if s.sets[at + OWNER] == player:
                best = -math.inf
                for sequence in range(s.sets[at + FIRST], s.sets[at + FIRST] + s.sets[at + COUNT]):
                    best, s.gradient[sequence] = max(best, s.gradient[sequence]), 0.0
                s.gradient[s.sets[at + PARENT]] += best
        s.best_values[player] = s.gradient[player] / s.plan_sums[1 - player]
        s.gradient[player] = 0.0


def average(s: CfrState) -> None:
    """Makes the average plan the `behaviour`. Where it never leads, the last behaviour stands."""
    for at in range(0, FIELDS * s.set_count, FIELDS):
        first, total = s.sets[at + FIRST], 0.0
        for sequence in range(first, first + s.sets[at + COUNT]):
            total += s.plan_sums[sequence]
        for sequence in range(first, first + s.sets[at + COUNT] if total else first):
            s.behaviour[sequence] = s.plan_sums[sequence] / total


def expect(s: CfrState) -> None:
    """Leaves in `gradient` what each sequence earns to the end, if its player goes on by its
    `behaviour`. With odds for payoffs, that is how likely it is to be faced."""
    for player in range(2):
        add_gradient(s, player, s.plan_sums, 0, s.entry_count, 0)
    for at in range(FIELDS * (s.set_count - 1), -1, -FIELDS):
        for sequence in range(s.sets[at + FIRST], s.sets[at + FIRST] + s.sets[at + COUNT]):
            s.gradient[s.sets[at + PARENT]] += s.behaviour[sequence] * s.gradient[sequence]


CFR = Search(
    "cfr",
    CfrState,
    (iterate, add_part, update_from_parts, begin, respond, average, expect),
    ("moves",),
    threaded=(add_part,),
)
