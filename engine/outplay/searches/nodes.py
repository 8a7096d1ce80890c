"""Arriving at a node, listing its moves and playing one."""

from __future__ import annotations

import math

from outplay.game.scores import MAX_PLY
from outplay.searches.counters import NODES, Counted, tally
from outplay.searches.numbers import Randomised, random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import (
    ALL_MOVES,
    BROKEN_INVARIANT,
    NO_WEIGHT,
    OUT_OF_STACK,
    OVER_BUDGET,
    STOPPED,
    TOO_DEEP,
    TOO_WIDE,
    RealWords,
    Worker,
    outlined,
)


def enter_node(s: Counted, ply: int) -> None:
    """Counts a node, and halts the search if it has reached a limit."""
    if s.nodes >= s.alarm or ply > s.deepest:
        check_limits(s, ply)
    s.nodes += 1
    tally(s, ply, NODES, 1)


def invariant(s: Worker, holds: bool) -> None:
    """An `assert` for a search that runs as Python. Compiled code leaves it out."""
    if s.interpreted and not holds:
        s.halt(BROKEN_INVARIANT)


def poll_if_rung(s: Worker) -> None:
    """For long work between nodes."""
    if s.alarm == 0:
        poll_limits(s, False)


@outlined
def check_limits(s: Worker, ply: int) -> None:
    if ply > MAX_PLY:
        s.halt(TOO_DEEP)
    if s.stack_left() < 0:
        s.halt(OUT_OF_STACK)
    s.deepest = max(s.deepest, ply)
    if s.nodes < s.alarm:
        return
    if s.nodes >= s.budget:
        s.halt(OVER_BUDGET)
    poll_limits(s, True)


@outlined
def poll_limits(s: Worker, is_arriving: bool) -> None:
    s.is_arriving = is_arriving
    if not s.poll():
        s.halt(STOPPED)
    s.is_arriving = False


def generate_moves(s: Worker, node: Slot, free: int, ply: int) -> tuple[int, int]:
    """Puts the moves to search into free slots, and returns the first slot and their number."""
    require_room(s, free)
    if ply == 0 and s.is_listed:
        return free, 1
    count = s.moves(node, s.slot(free))
    if ply == 0 and s.only != ALL_MOVES and s.only < count:
        return free + s.only, 1
    return free, count


def require_room(s: Worker, free: int) -> None:
    if free + s.widest >= s.capacity:  # the last slot is spare
        s.halt(TOO_WIDE)


def make_move(s: Worker, node: Slot, child: Slot) -> int:
    """Plays the child's move. Returns 1 if the same player moves again, otherwise -1."""
    turn = s.turn(node)
    s.perform(child, node)
    return 1 if s.turn(child) == turn else -1


def weigh_outcomes(s: Worker, node: Slot, first: int, count: int, weights: RealWords) -> float:
    """Puts the weight of each of chance's moves at its slot's place, and returns their sum."""
    total = 0.0
    for slot in range(first, first + count):
        weights[slot] = s.weight(node, s.slot(slot)) if s.has_weight else 1.0
        total += weights[slot]
    if not 0 < total < math.inf:
        s.halt(NO_WEIGHT)
    return total


def extend_trace(s: Worker, at: int, move: int) -> int:
    """Adds a move to the traced line, from those listed after this slot. Returns its own slot."""
    s.perform(s.slot(at + 1 + move), s.slot(at))
    s.trace[s.traced] = at + 1 + move
    s.traced += 1
    return at + 1 + move


@outlined
def list_moves(s: Worker) -> None:
    """A task of every search: puts the root's moves in the slots from 1 on, and counts them."""
    s.score = s.moves(s.slot(0), s.slot(1))


# Going down one line of play, with no way back.


FINE = 1 << 30


def mover_at(s: Worker, node: Slot) -> int:
    """Negative for chance."""
    return s.mover(node) if s.has_chance else s.turn(node)


def next_free(s: Worker, first: int, count: int) -> int:
    """Where to list the moves that follow those from `first`. Only the last three lists are
    needed, so compiled code goes round three stretches, whose starts stay in the CPU's cache."""
    if s.interpreted:
        require_room(s, first + count)
        return first + count
    stretch = s.capacity // 3 - 1
    return first + stretch if first <= 2 * stretch else 1


def sample_outcome(s: Randomised, node: Slot, first: int, count: int, weights: RealWords) -> int:
    """One of chance's outcomes."""
    if not s.has_weight:
        return random_below(s, count)
    left = weigh_outcomes(s, node, first, count, weights) * (random_below(s, FINE) + 0.5) / FINE
    move = 0
    while left > weights[first + move] and move < count - 1:
        left -= weights[first + move]
        move += 1
    return move
