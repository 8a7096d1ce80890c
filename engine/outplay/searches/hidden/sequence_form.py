"""A game of two opposed players in sequence form, and an estimate of its size.

Bernhard von Stengel, "Efficient Computation of Behavior Strategies" (1996). A *sequence* is a move
at an information set, or none at all: those of the two players are 0 and 1. Each finished game is
an *entry*, with each player's last sequence, its odds by chance alone, and what it pays the first.
"""

from __future__ import annotations

from outplay.game.scores import MAX_PLY
from outplay.searches.hidden.observing import RULE_CALLS, Observing, hash_moves
from outplay.searches.nodes import enter_node, next_free, require_room, weigh_outcomes
from outplay.searches.numbers import LARGEST, random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.worker import (
    OVER_BUDGET,
    UNDEFINED,
    HalfWords,
    RealWords,
    Words,
    catching,
    lent,
    outlined,
)

# An information set. Each comes after the one whose sequence is its PARENT.
KEY, NEXT, OWNER, PARENT, FIRST, COUNT, FIELDS = range(7)
PROBES = 64


class SequenceFormState(Observing):
    sets: Words = lent()
    chains: Words = lent()  # where the first set of each is, plus one
    chain_mask: int
    sequence_moves: Words = lent()  # the hash of each
    stamps: Words = lent()  # per sequence: the node that last took it
    entry_sequences: HalfWords = lent()  # in pairs
    entry_odds: RealWords = lent()
    entry_payoffs: RealWords = lent()  # times the odds
    set_count: int
    sequence_count: int
    entry_count: int
    room: int  # for sequences, and for entries. There are fewer sets than sequences.
    size_estimate: float


def estimate_size(s: SequenceFormState) -> None:
    """Of the number of finished games, by random ones. It is right on average.

    Donald Knuth, "Estimating the Efficiency of Backtrack Programs" (1975).
    """
    for _ in range(PROBES):
        node, first, size = s.slot(0), 1, 1.0
        for ply in range(MAX_PLY):
            enter_node(s, ply)
            count = s.moves(node, s.slot(first))
            if count == 0:
                break
            slot, possible = first + random_below(s, count), count
            if s.has_weight and s.mover(node) < 0:
                weigh_outcomes(s, node, first, count, s.weights)
                possible = 0
                for other in range(first, first + count):
                    possible += int(s.weights[other] > 0)
                    if s.weights[other] > 0 and random_below(s, possible) == 0:
                        slot = other
            size = min(size * possible, LARGEST)
            s.perform(s.slot(slot), node)
            node, first = s.slot(slot), next_free(s, first, count)
        s.size_estimate += size / PROBES


def build(s: SequenceFormState) -> None:
    """Scores 1 if there was room for it all."""
    s.sequence_count = 2
    halted = build_from_root(s)
    if halted and halted != OVER_BUDGET:
        s.halt(halted)
    s.score = int(not halted)


@catching
def build_from_root(s: SequenceFormState) -> None:
    add_lines(s, s.slot(0), 1, 0, 0, 0, 0, 1, 1.0)


@outlined
def add_lines(
    s: SequenceFormState,
    node: Slot,
    first: int,
    ply: int,
    first_key: int,
    second_key: int,
    first_sequence: int,
    second_sequence: int,
    odds: float,
) -> None:
    enter_node(s, ply)
    require_room(s, first)
    count = s.moves(node, s.slot(first))
    if count == 0:
        add_entry(s, first_sequence, second_sequence, odds, s.worth(node))
        return
    mover, free, stamp = s.mover(node), first + count, s.nodes
    one, two = s.mixed(first_key, s.view(node, 0)), s.mixed(second_key, s.view(node, 1))
    if mover < 0:
        share = odds / weigh_outcomes(s, node, first, count, s.weights)
        for slot in range(first, free):
            if s.weights[slot] > 0:
                child = s.slot(slot)
                s.perform(child, node)
                more = share * s.weights[slot]
                add_lines(s, child, free, ply + 1, one, two, first_sequence, second_sequence, more)
        return
    key = s.mixed(s.mixed(two if mover else one, mover), hash_moves(s, node, first, count))
    start = sequences_of(s, key, mover, second_sequence if mover else first_sequence, first, count)
    for slot in range(first, free):
        move = s.hashes[slot]
        taken = take_sequence(s, start, count, slot - first, move, stamp)
        child = s.slot(slot)
        s.perform(child, node)
        if mover:
            add_lines(s, child, free, ply + 1, one, s.mixed(key, move), first_sequence, taken, odds)
        else:
            add_lines(
                s, child, free, ply + 1, s.mixed(key, move), two, taken, second_sequence, odds
            )


def take_sequence(
    s: SequenceFormState, start: int, count: int, place: int, move: int, stamp: int
) -> int:
    """It is at the move's own place, unless this world lists the moves in another order."""
    for step in range(count):
        sequence = start + place + step - count * int(place + step >= count)
        if s.sequence_moves[sequence] == move and s.stamps[sequence] != stamp:
            s.stamps[sequence] = stamp
            return sequence
    return start


def add_entry(s: SequenceFormState, first: int, second: int, odds: float, payoff: float) -> None:
    if s.entry_count == s.room:
        s.halt(OVER_BUDGET)
    if abs(payoff) > LARGEST:
        s.halt(UNDEFINED)
    at = s.entry_count
    s.entry_sequences[2 * at], s.entry_sequences[2 * at + 1] = first, second
    s.entry_odds[at], s.entry_payoffs[at] = odds, odds * payoff
    s.entry_count += 1


def sequences_of(
    s: SequenceFormState, key: int, owner: int, parent: int, first: int, count: int
) -> int:
    """The first of those of an information set, which is made if it is new."""
    at = s.chains[key & s.chain_mask] - 1
    while at >= 0 and s.sets[at + KEY] != key:
        at = s.sets[at + NEXT] - 1
    if at >= 0:
        return s.sets[at + FIRST]
    at, start = FIELDS * s.set_count, s.sequence_count
    if start + count > s.room:
        s.halt(OVER_BUDGET)
    s.sets[at + KEY], s.sets[at + NEXT] = key, s.chains[key & s.chain_mask]
    s.sets[at + OWNER], s.sets[at + PARENT] = owner, parent
    s.sets[at + FIRST], s.sets[at + COUNT] = start, count
    s.chains[key & s.chain_mask] = at + 1
    for move in range(count):
        s.sequence_moves[start + move] = s.hashes[first + move]
    s.set_count += 1
    s.sequence_count += count
    return start


SEQUENCE_FORM = Search(
    "sequence_form", SequenceFormState, (estimate_size, build), (*RULE_CALLS, "over", "worth")
)
