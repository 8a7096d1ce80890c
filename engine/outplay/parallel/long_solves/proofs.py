"""The top of a proof, for one player or two who are opposed: the windows that are being searched.

Each window has a tree of only those positions that are not yet settled. Its leaves are the jobs.
One that is cut short says how far it came, and so is split into smaller ones.

Ctrl-C may strike between any two steps here, and what is then saved must still be true.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from outplay.engine.call import Call
from outplay.game import contract
from outplay.game.scores import INFINITY
from outplay.game.states import child_of
from outplay.parallel.long_solves.bounds import Bounds
from outplay.parallel.long_solves.codes import NAMELESS, name_of, read, written
from outplay.parallel.long_solves.jobs import Reply
from outplay.parallel.workers import found_again
from outplay.searches.answers import Answer
from outplay.searches.move_ordering import HISTORY_SHIFT
from outplay.searches.solver.move_ordering import REFUTATION_WORTH
from outplay.searches.solver.null_window import REFUTATIONS_TRIED
from outplay.searches.solver.root import FIRST_ALLOWANCE_BITS, PROOF_SHARE
from outplay.searches.solver.top import Branch, outlook

LEAST_NEED = 0.01  # a job with worse odds of being needed would only be in the way of the next
REFUTATION_RANK = REFUTATION_WORTH << HISTORY_SHIFT
# What is left of a job's worth for each position above it that another worker is under. Neighbours
# search many of the same positions at once, and the worker that has just been there has the table.
CROWDED = 0.7


@dataclass(eq=False)
class Node(Branch):
    """Its `move` is a name, and `played` the move itself."""

    played: Any = None
    parent: Node | None = None
    ply: int = 0
    game: Any = None  # it has this, its sign and its alpha once it is `made`
    alpha: int = 0
    is_running: bool = False
    is_probe: bool = False
    score: int | None = None  # once it is settled

    def made(self) -> Node:
        if self.game is None and (parent := self.parent):
            game = child_of(parent.game, self.played)
            self.sign = 1 if contract.turn(game) == contract.turn(parent.game) else -1
            self.alpha, self.game = parent.alpha if self.sign > 0 else -parent.alpha - 1, game
        return self

    @property
    def children(self) -> list[Node]:
        return self.open or []  # type: ignore[return-value]

    def line(self) -> Iterator[Node]:
        """From here up to its window's root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def split(self, top: Branch | None, moves: list[Any] | None = None) -> None:
        """Opens the moves that `top` names, with all that share a name. Any doubt opens all."""
        named: dict[str, list[Any]] = {}
        for move in contract.listed(self.made().game) if moves is None else moves:
            named.setdefault(name_of(move, self.game), []).append(move)
        wanted = Counter(one.move for one in top.open or ()) if top else {}
        is_known = all(len(named.get(name, ())) >= count for name, count in wanted.items())
        if not (top and top.open and is_known) or NAMELESS in named:
            top = Branch(work=top.work if top else 0, open=[*map(Branch, named)])
        children: list[Branch] = []
        for name, branch in {one.move: one for one in top.open or ()}.items():
            for move in named[name]:
                children.append(child := Node(name, played=move, parent=self, ply=self.ply + 1))
                if len(named[name]) == 1:
                    child.work, child.rank = branch.work, branch.rank
                    if branch.open:
                        child.work = 0
                        child.split(branch)
        self.work, self.tried, self.settled = self.work + top.work, top.tried, top.settled
        self.best = top.best
        self.open = children

    def promote(self, refutation: str | None) -> None:
        """As the solver does, moves up the child that is like the reply which beat its sibling."""
        waiting = [
            child for child in self.children if child.rank is not None and child.game is None
        ]
        for child in waiting:
            child.rank = (child.rank or 0) + (child.move == refutation) * REFUTATION_RANK
        begun = [child for child in self.children if child not in waiting]
        self.open = [*begun, *sorted(waiting, key=lambda child: -(child.rank or 0))]

    def settle(self, score: int, cut: str | None) -> None:
        """Passes a score up as far as it decides anything. A root keeps the move that cut."""
        node = self
        while parent := node.parent:
            node.score, score = score, node.sign * score
            if score <= parent.alpha:
                parent.best = max(parent.best, score)
                parent.children.remove(node)
                parent.work += int(outlook(node).spent)
                parent.tried, parent.settled = parent.tried + 1, parent.settled + 1
                if parent.open:
                    if cut and parent.tried <= REFUTATIONS_TRIED:
                        parent.promote(cut)
                    return
                score, cut = parent.best, None
            else:
                cut = node.move
                parent.played = parent.played if parent.parent else node.played
            node = parent
        node.score = score

    def leaves(self, need: float, found: list[tuple[float, Node]]) -> bool:
        """Lists those that wait, each with its worth. Returns whether any other is running."""
        if self.open is None and not self.is_running:
            found.append((need, self))
        start, is_busy = len(found), self.is_running
        for child in self.children:
            if need * child.need >= LEAST_NEED:
                is_busy |= child.leaves(need * child.need, found)
        if is_busy:
            found[start:] = [(worth * CROWDED, leaf) for worth, leaf in found[start:]]
        return is_busy


class ProofTree:
    def __init__(self, call: Call, weak: bool, saved: Any) -> None:
        self.bounds, self._game, self._moves = Bounds(call, weak, saved), call.game, call.moves
        # By alpha, and by the place of the one move that is asked about, if a tie is being broken.
        self._windows: dict[tuple[int, int | None], Node] = {}
        self._asked: tuple[int, int] | None = None
        self._probed, self._proved = map(index, saved["spent"]) if saved else (0, 0)  # nodes
        self._probe: Node | None = None  # the last such job
        for window in saved["windows"] if saved else ():
            place = None if window["only"] is None else self.bounds.place_named(window["only"])
            if (place is None) == (window["only"] is None):
                root = self._window(read(window["alpha"], -INFINITY), place)
                if window["score"] is not None:
                    root.score = read(window["score"], 0)
                elif (top := _branch(None, window["top"])).open:
                    root.split(top, self._moves if place is None else [self._moves[place]])

    def to_json(self) -> dict[str, Any]:
        windows = [
            {
                "alpha": written(alpha),
                "only": None if place is None else name_of(self._moves[place], self._game),
                "score": None if root.score is None or place is None else written(root.score),
                "top": _fields(root) if root.score is None else None,
            }
            for (alpha, place), root in self._windows.items()
        ]
        return self.bounds.to_json() | {"windows": windows, "spent": [self._probed, self._proved]}

    def _window(self, alpha: int, place: int | None = None) -> Node:
        if (alpha, place) not in self._windows:
            root = Node(game=self._game, alpha=alpha)
            if place is not None:
                root.split(None, [self._moves[place]])
            self._windows[alpha, place] = root
        return self._windows[alpha, place]

    def _main_window(self) -> Node:
        return self._window(*self._asked or (self.bounds.next_alpha(),))

    def ask_about(self, raw: int, place: int) -> None:
        """Turns to whether one move reaches a score."""
        self._asked = self.bounds.widened(raw) - 1, place

    def is_open(self) -> bool:
        return self._main_window().score is None if self._asked else self.bounds.is_open()

    def next_jobs(self, count: int) -> list[Node]:
        """As in the solver itself, probes for a quick end get a share of the nodes."""
        jobs = list[Node]()
        is_due = self._probed < max(1 << FIRST_ALLOWANCE_BITS >> 3, self._proved // PROOF_SHARE)
        if count and is_due and not (self._asked or (self._probe and self._probe.is_running)):
            if (alpha := self.bounds.next_probe()) is not None:
                jobs = _likeliest(self._window(alpha), 1)
            for self._probe in jobs:
                self._probe.is_probe = self._probe.is_running = True
        return jobs + _likeliest(self._main_window(), count - len(jobs))

    def land(self, node: Node, reply: Reply) -> None:
        self._probed += reply.nodes * node.is_probe
        self._proved += reply.nodes * (not node.is_probe)
        *_, root = line = [*node.line()]
        if any(one.score is not None for one in line):
            return
        if reply.found is None:
            node.split(reply.top, None if node.parent else self._moves)
            return
        score, move = reply.found
        if not node.parent:
            node.played = found_again(self._game, move, moves=self._moves)
        node.work += reply.nodes
        node.settle(score, reply.cut)
        if root.score is not None and self._windows.get((root.alpha, None)) is root:
            self.bounds.narrow(root.alpha, root.score, root.played)
            for alpha, place in [*self._windows]:
                if place is None and not self.bounds.low <= alpha < self.bounds.high:
                    del self._windows[alpha, place]

    def answer(self) -> Answer | None:
        """None if the one move that was asked about falls short."""
        if not self._asked:
            return self.bounds.answer()
        (alpha, place), score = self._asked, self._main_window().score
        return self.bounds.answer()._replace(place=place) if (score or 0) > alpha else None

    def so_far(self, nodes: int) -> Answer:
        is_open = self.bounds.is_open()
        return self.bounds.so_far(self._main_window() if is_open else Branch(), nodes)


def _likeliest(root: Node, count: int) -> list[Node]:
    outlook(root)
    root.leaves(1.0, leaves := list[tuple[float, Node]]())
    return [leaf.made() for _, leaf in heapq.nlargest(count, leaves, lambda one: one[0])]


def _fields(node: Branch) -> dict[str, Any] | None:
    if not node.open:
        return None
    counts = {"work": node.work, "tried": node.tried, "settled": node.settled}
    return counts | {"best": written(node.best), "open": [[n.move, _fields(n)] for n in node.open]}


def _branch(name: str | None, fields: Any) -> Branch:
    if fields is None:
        return Branch(name)
    counts = {key: abs(index(fields[key])) for key in ("work", "tried", "settled")}
    children = [_branch(str(child), inner) for child, inner in fields["open"]]
    return Branch(name, open=children, best=read(fields["best"], -INFINITY), **counts)
