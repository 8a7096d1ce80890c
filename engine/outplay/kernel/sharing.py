"""How threads divide one tree.

Every thread searches the same root on the same table. A thread marks the large nodes that it is
inside, and the others put those off until they have searched the siblings, by when the answer is
usually in the table. This is the idea of Jean-Christophe Weill's ABDADA. The marks only change the
order of moves, so a lost or stale one costs time and nothing else.
"""

from outplay.kernel.children import PLACE_MASK, is_tabled
from outplay.kernel.worker import Slot, Worker

BUSY_SIZE = 1 << 14
SHARED_PLIES = 20  # where nothing else shows how large a node is
PUT_OFF = -(1 << 60)


def is_shared(s: Worker, child: Slot, ply: int) -> bool:
    large = child.size >= (12 if s.solving else 3)
    shallow = ply < SHARED_PLIES or (s.solving and s.has_plies_left)
    return s.parallel and large and shallow and is_tabled(s, child)


def is_taken(s: Worker, child: Slot, ranked: int) -> bool:
    """Whether another thread is inside the child, and it has not been put off before."""
    return ranked > PUT_OFF + PLACE_MASK and s.busy[child.key & (BUSY_SIZE - 1)] == child.check


def put_off(ranked: int) -> int:
    return PUT_OFF + (ranked & PLACE_MASK)


def mark(s: Worker, child: Slot, inside: bool) -> None:
    s.busy[child.key & (BUSY_SIZE - 1)] = child.check if inside else 0
