"""What the searches with hidden information share: knowing a move by its hash."""

from __future__ import annotations

from outplay.game.views import OFFER_MASK, TURN
from outplay.searches.counters import Counted
from outplay.searches.nodes import poll_if_rung, weigh_outcomes
from outplay.searches.numbers import Randomised
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import RealWords, Words, sized

RULE_CALLS = "moves", "perform", "mover", "weight", "view", "choice"
ABSENT = -1


class Observing(Counted, Randomised):
    player: int  # whose knowledge it keeps to
    plies: int  # that have been played
    kept_words: int  # enough for one kept state
    odds: float  # of the move that `find_move` last found
    hashes: Words = sized(lambda s: s.capacity)  # per slot
    weights: RealWords = sized(lambda s: s.capacity)


def hash_at(s: Observing, node: Slot, slot: int) -> int:
    return int(s.choice(node, s.slot(slot)))


def hash_moves(s: Observing, node: Slot, first: int, count: int) -> int:
    """Fills in `hashes`, and returns the hash of the whole offer."""
    offer = 1
    for slot in range(first, first + count):
        s.hashes[slot] = move = hash_at(s, node, slot)
        offer += s.mixed(move, TURN) & OFFER_MASK
    return offer


def find_move(s: Observing, node: Slot, first: int, count: int, mover: int, wanted: int) -> int:
    """The slot of a listed move, or ABSENT. Leaves in `odds` how often a draw would give it."""
    poll_if_rung(s)
    is_weighed = s.has_weight and mover < 0
    total = weigh_outcomes(s, node, first, count, s.weights) if is_weighed else float(count)
    found, share, copies = ABSENT, 0.0, 0
    for slot in range(first, first + count):
        if hash_at(s, node, slot) == wanted:  # chance may list an outcome several times
            found, copies = slot, copies + 1
            if is_weighed:
                share += s.weights[slot]
    s.odds = (share if is_weighed else copies) / total
    return found if s.odds > 0 else ABSENT
