"""How threads divide one tree: ABDADA (Jean-Christophe Weill, "The ABDADA Distributed Minimax
Search Algorithm", 1996).

Every thread searches the same root on the same table. A thread marks the large nodes that it is
inside, and the others defer those until they have searched the siblings, by when the answer is
usually in the table. The marks only change the order of moves, so a lost or stale one costs time
and nothing else.
"""

from __future__ import annotations

from outplay.searches.move_ordering import PLACE_MASK, MoveOrdering
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import SharedWords

BUSY_SIZE = 1 << 14
BUSY_WORDS = BUSY_SIZE + 8  # the marks, and a count of news
SHARED_PLIES = 20  # where nothing else shows how large a node is
DEFERRED = -(1 << 62)


class Abdada(MoveOrdering):
    busy: SharedWords
    heard: int  # the count of news when this thread last looked


def is_busy(s: Abdada, child: Slot) -> bool:
    return s.busy[child.key & (BUSY_SIZE - 1)] == child.check


def defers(s: Abdada, child: Slot, ranked: int, last: int) -> bool:
    """If another thread is inside the child, sends it to the back of the queue, but only once."""
    if ranked <= DEFERRED + PLACE_MASK or not is_busy(s, child):
        return False
    s.queue[last] = DEFERRED + (ranked & PLACE_MASK)
    return True


def mark_busy(s: Abdada, child: Slot, inside: bool) -> None:
    s.busy[child.key & (BUSY_SIZE - 1)] = child.check if inside else 0


def spread_news(s: Abdada) -> None:
    """Says that a node has been settled, in which other threads may still be at work."""
    s.heard = s.busy[BUSY_SIZE] + 1 if s.heard == s.busy[BUSY_SIZE] else s.heard
    s.busy[BUSY_SIZE] += 1


def has_news(s: Abdada) -> bool:
    heard, s.heard = s.heard, s.busy[BUSY_SIZE]
    return heard != s.heard
