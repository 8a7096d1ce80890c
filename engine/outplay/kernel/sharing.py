"""How threads divide one tree.

Every thread searches the same root on the same table. A thread marks the large nodes that it is
inside, and the others put those off until they have searched the siblings, by when the answer is
usually in the table. This is the idea of Jean-Christophe Weill's ABDADA. The marks only change the
order of moves, so a lost or stale one costs time and nothing else.
"""

from __future__ import annotations

from outplay.kernel.ordering import PLACE_MASK, Ordering
from outplay.kernel.questions import Slot
from outplay.kernel.worker import SharedWords

BUSY_SIZE = 1 << 14
BUSY_WORDS = BUSY_SIZE + 8  # the marks, and a count of news
SHARED_PLIES = 20  # where nothing else shows how large a node is
PUT_OFF = -(1 << 62)


class Sharing(Ordering):
    busy: SharedWords
    heard: int  # the count of news when this thread last looked


def is_busy(s: Sharing, child: Slot) -> bool:
    return s.busy[child.key & (BUSY_SIZE - 1)] == child.check


def puts_off(s: Sharing, child: Slot, ranked: int, last: int) -> bool:
    """If another thread is inside the child, sends it to the back of the queue, but only once."""
    if ranked <= PUT_OFF + PLACE_MASK or not is_busy(s, child):
        return False
    s.queue[last] = PUT_OFF + (ranked & PLACE_MASK)
    return True


def mark(s: Sharing, child: Slot, inside: bool) -> None:
    s.busy[child.key & (BUSY_SIZE - 1)] = child.check if inside else 0


def spread_news(s: Sharing) -> None:
    """Says that a node has been settled, in which other threads may still be at work."""
    s.heard = s.busy[BUSY_SIZE] + 1 if s.heard == s.busy[BUSY_SIZE] else s.heard
    s.busy[BUSY_SIZE] += 1


def has_news(s: Sharing) -> bool:
    heard, s.heard = s.heard, s.busy[BUSY_SIZE]
    return heard != s.heard
