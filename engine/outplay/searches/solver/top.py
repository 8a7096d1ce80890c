"""The top of the tree that a null window is searching, and an estimate of what is left of it.

Near the root, a node fills in a *frame* whenever it goes down to a child. Python reads the frames
as branches, for a report of progress or to cut a long solve into jobs.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.game.scores import INFINITY
from outplay.searches.move_ordering import move_of
from outplay.searches.worker import Words, Worker, sized

if TYPE_CHECKING:
    from outplay.engine.runner import Runner

FRAMED_PLIES = 12
# The child's slot, or 0 if there is none yet, and its sign; the first slot of the moves; how many
# wait in the queue, have been searched, and there are; the best score so far; the count of nodes.
CHILD, SIGN, FIRST, WAITING, TRIED, COUNT, BEST, NODES, FRAME = range(9)

FIRST_CUTS, LATER_CUTS = 0.43, 0.1  # the odds of a move, while nothing is known of its subtree
LATER_WORK = 0.4  # of a move, beside those before it, which have filled the table


class Top(Worker):
    alpha: int  # of the root's window
    asked_at: int  # the count of nodes when that was begun
    frames: Words = sized(lambda s: FRAME * (FRAMED_PLIES + 1))


def note_descent(
    s: Top, ply: int, first: int, count: int, move: int, waiting: int, tried: int, best: int
) -> None:
    if ply < FRAMED_PLIES:
        at = FRAME * ply
        s.frames[at + CHILD], s.frames[at + SIGN] = first + move, s.slot(first + move).sign
        s.frames[at + FIRST], s.frames[at + COUNT], s.frames[at + BEST] = first, count, best
        s.frames[at + WAITING], s.frames[at + TRIED] = waiting, tried
        s.frames[at + NODES], s.frames[at + FRAME + CHILD] = s.nodes, 0


@dataclass(eq=False)
class Branch:
    """A position whose window is not yet settled."""

    move: Any = None  # that leads to it
    sign: int = -1
    work: int = 0  # nodes so far, but for those under its open moves
    open: list[Branch] | None = None  # the moves that may yet cut, likeliest first, once listed
    settled: int = 0  # the others
    tried: int = 0  # those of them that took a search
    best: int = -INFINITY  # among them
    rank: int | None = None  # in its parent's queue, if it has not been begun
    need: float = 1.0  # the odds that no move before it cuts, as `outlook` last found


def read_top(
    runner: Runner, name: Callable[[int, int], Any] = lambda parent, child: None, least: int = 0
) -> Branch:
    """`name` is given the slots of a move. A line ends before a node of `least` work or less."""
    s, frames, queue = runner.s, runner.arrays["frames"].words, runner.arrays["queue"].words
    root = branch = Branch(work=s.nodes - s.asked_at)
    parent = at = 0
    while s.nodes and frames[at + CHILD] and (branch is root or branch.work > least):
        slot, sign, first, waiting, tried, count, best, nodes = frames[at : at + FRAME]
        child = Branch(name(parent, slot), sign, s.nodes - nodes)
        queued = sorted(queue[first : first + waiting], reverse=True)
        branch.open = [
            child,
            *(Branch(name(parent, first + move_of(one)), rank=one) for one in queued),
        ]
        branch.settled, branch.tried, branch.best = count - waiting - 1, tried, best
        branch.work -= child.work
        branch, parent, at = child, slot, at + FRAME
    return root


class Outlook(NamedTuple):
    cuts: float  # the odds that some move does
    spent: float  # nodes
    left: float


def outlook(branch: Branch) -> Outlook:
    """A move that is not begun is taken to be like its elder brothers."""
    if branch.open is None:
        return Outlook(0.5, branch.work, branch.work)
    fails, spent, left = 1.0, float(branch.work), 0.0
    total, known = spent, branch.tried
    for place, child in enumerate(branch.open, branch.tried):
        found = outlook(child)
        if found.spent:
            total, known = total + found.spent + found.left, known + 1
        child.need, spent = fails, spent + found.spent
        left += fails * (found.left if found.spent else LATER_WORK * total / max(known, 1))
        prior = LATER_CUTS / place**1.5 if place else FIRST_CUTS
        good = found.cuts if child.sign > 0 else 1 - found.cuts
        fails *= 1 - prior * good / (prior * good + (1 - prior) * (1 - good))
    return Outlook(min(max(1 - fails, 0.02), 0.98), spent, left)


def share_done(root: Branch, nodes: int, later: float) -> float:
    """Of a solve that has taken so many nodes. `later` is what will follow this window, beside it.

    A window that has just begun, or begun again, is no smaller for that.
    """
    _, spent, left = outlook(root)
    if not (spent and root.open):
        return 0.0
    scale = max(nodes / 2 / spent, 1)
    return min(nodes / (nodes + scale * (left + later * (spent + left))), 0.99)
