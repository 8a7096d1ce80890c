"""What an unfinished position is worth: the game's own `value()`, or a network's in its place.

An evaluation that is a function has become the `value()` of a game that wraps the user's.
"""

from __future__ import annotations

from outplay.searches.move_ordering import as_priority
from outplay.searches.nnue import Nnue, network_code, network_value, update_accumulator
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import RealWords


def evaluate(s: Nnue, node: Slot) -> int:
    """For the player to move, where players are opposed."""
    if not s.has_model:
        return s.estimate(node)
    update_accumulator(s, node)
    return network_code(s, s.turn(node))


def evaluate_all(s: Nnue, node: Slot, is_over: bool) -> None:
    """Leaves every player's score in `values`."""
    if not s.has_model or is_over:
        s.all_values(node)
        return
    update_accumulator(s, node)
    for player in range(s.players):
        s.values[player] = network_code(s, player)


def expected_value(s: Nnue, node: Slot, floor: float, ceiling: float) -> float:
    """The first player's, in a game with chance whose values lie within these bounds."""
    if not s.has_model or s.over(node):
        return s.worth(node)
    update_accumulator(s, node)
    return max(floor, min(network_value(s, 0), ceiling))


def expected_values(s: Nnue, node: Slot) -> None:
    """Leaves the bits of every player's in `values`."""
    if not s.has_model or s.over(node):
        s.worths(node)
        return
    update_accumulator(s, node)
    for player in range(s.players):
        s.values[player] = s.bits_of(network_value(s, player))


def network_rewards(s: Nnue, node: Slot, rewards: RealWords) -> bool:
    """Whether there is a network. Without chance, its rewards lie within 1 of 0. Values follow."""
    if not s.has_model:
        return False
    update_accumulator(s, node)
    for player in range(s.players):
        value = network_value(s, player)
        most = abs(s.middle) + s.spread + abs(value) * int(s.has_margins)
        rewards[player] = value if s.has_chance else value / most
        rewards[s.players + player] = value
    return True


def child_priority(s: Nnue, child: Slot) -> int:
    """A network's opinion outranks the game's `move_priority`, which outranks its estimate."""
    if s.has_priority and not s.has_model:
        return s.priority(child)
    return as_priority(s, child.sign * evaluate(s, child))
