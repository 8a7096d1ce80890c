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
SHARED_PLIES = 20  # where nothing else shows how large a node is
PUT_OFF = -(1 << 62)


class Sharing(Ordering):
    busy: SharedWords


def puts_off(s: Sharing, child: Slot, ranked: int, last: int) -> bool:
    """If another thread is inside the child, sends it to the back of the queue, but only once."""
    if ranked <= PUT_OFF + PLACE_MASK or s.busy[child.key & (BUSY_SIZE - 1)] != child.check:
        return False
    s.queue[last] = PUT_OFF + (ranked & PLACE_MASK)
    return True


def mark(s: Sharing, child: Slot, inside: bool) -> None:
    s.busy[child.key & (BUSY_SIZE - 1)] = child.check if inside else 0
