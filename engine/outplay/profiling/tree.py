"""The top of the search tree, rebuilt from the kernel's log and told as plain data."""

from __future__ import annotations

import heapq
import itertools
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.members import is_hidden
from outplay.game.moves import paired, place_of
from outplay.game.pictures import Picture, picture_of, player_name
from outplay.game.results import Score, read_mixed, read_real
from outplay.game.scores import INFINITY, float_of
from outplay.game.states import child_of
from outplay.profiling.recorder import Recording, Task
from outplay.searches.alpha_beta import ALPHA_BETA
from outplay.searches.counters import CUT, FROM_TABLE, IS_FIRST, LOG_FIELDS, OPENED, room_at
from outplay.searches.mcts import MCTS
from outplay.searches.pvs import PVS
from outplay.searches.solver import SOLVER


class Branch(NamedTuple):
    """One search of a move. Its scores are the search's own, for the player who makes it."""

    score: int
    nodes: int
    flags: int
    alpha: int
    beta: int
    children: dict[int, Branch]  # by their places among the search's moves, in the order searched


def _rows(task: Task) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(f"{LOG_FIELDS}q", task.log)


def root_nodes(tasks: list[Task]) -> Counter[int]:
    """The nodes under each root move, by its place among the kernel's."""
    totals = Counter[int]()
    for task in tasks:
        for ply, place, _, nodes, *_ in _rows(task):
            if ply == 0:
                totals[task.first_move + place] += nodes
    return totals


def whole_plies(task: Task, wanted: int) -> int:
    """A ply that was dropped from a crowded log would look as if it had been pruned."""
    logged = len(task.log) // (8 * LOG_FIELDS)
    return sum(logged < room_at(ply, wanted) for ply in range(wanted))


def branches(task: Task, plies: int) -> dict[int, Branch]:
    """A move is logged when its search ends, so its children come just before it. A node that was
    searched again shows its last search. A root move shows the last that cut off, if one did."""
    waiting: list[dict[int, Branch]] = [{} for _ in range(plies + 1)]
    for ply, place, score, nodes, flags, alpha, beta in _rows(task):
        if ply >= plies:
            continue
        below, waiting[ply + 1] = waiting[ply + 1] if flags & OPENED else {}, {}
        if ply and flags & IS_FIRST:
            waiting[ply] = {}
        branch = Branch(score, nodes, flags, alpha, beta, below)
        if earlier := waiting[ply].get(place):
            shown = earlier if earlier.flags & CUT > flags & CUT else branch
            branch = shown._replace(nodes=earlier.nodes + nodes)
        waiting[ply][place] = branch
    return waiting[0]


# The top of the tree as plain data: each move's value and window, and what was pruned and why.
#
# As in a textbook, values and windows are those of the player at the root, who maximises.


Row = dict[str, Any]
Path = tuple[int, ...]  # the place of a row among its siblings, at each ply

_UNSEARCHED: Row = dict.fromkeys(("role", "value", "bound", "window")) | {
    "nodes": 0,
    "best": False,
    "pruned": True,
    "cutoff": False,
}


class Tree(NamedTuple):
    rows: list[Row]
    games: dict[Path, Game]  # the root, and where each move that was searched leads
    plies: int  # that the log had room for
    is_whole: bool  # no node within those plies is left unopened


class _Node(NamedTuple):
    path: Path
    line: list[Game]  # from the root to this one
    player: int  # whose scores its moves have
    found: dict[int, Branch]
    best: list[Any]  # the rest of the best line, if it is on it
    rows: list[Row]  # to be filled


def top_of_tree(game: Game, recording: Recording, most_rows: int) -> Tree:
    """The best line is opened first, and then each ply in turn, its costliest moves first.

    With hidden information there is none: it would show the true position.
    """
    if is_hidden(game) or not (task := recording.deciding_task):
        return Tree([], {}, 0, True)
    plies, count = whole_plies(task, recording.logged_plies), 0
    root = _Node((), [game], contract.turn(game), branches(task, plies), recording.result.pv, [])
    teller, games = _Teller(game, recording, task), {root.path: game}
    waiting = [(False, 0, 0, 0, root)] if root.found else []
    order = itertools.count(1)
    while waiting and (count < most_rows or waiting[0][-1].best):
        node = heapq.heappop(waiting)[-1]
        for row, child in teller.moves_of(node):
            node.rows.append(row)
            if child:
                games[child.path] = child.line[-1]
            if child and child.found:
                rank = not child.best, len(child.path), -row["nodes"], next(order)
                heapq.heappush(waiting, (*rank, child))
        count += len(node.rows)
    return Tree(root.rows, games, plies, not waiting)


class _Teller:
    def __init__(self, root: Game, recording: Recording, task: Task) -> None:
        self._root = root
        self._recording = recording
        self._search = task.search
        self._traits = task.traits
        self._picture = picture_of(root) or Picture(())
        self._has_windows = bool(task.traits["is_opposed"]) and task.search is not MCTS

    def moves_of(self, node: _Node) -> list[tuple[Row, _Node | None]]:
        """Those that were searched, in that order, and then the others."""
        game, offered = node.line[-1], self._recording.offered
        legal = offered(game, 0)
        own = paired(offered(game, len(node.path)) if node.path else legal, legal)
        searched = {own[at]: branch for at, branch in node.found.items() if at < len(own)}
        chosen = place_of(node.best[0], legal) if node.best else None
        found: list[tuple[Row, _Node | None]] = []
        for place in dict.fromkeys([*searched, *range(len(legal))]):
            if place is None:
                continue
            row: Row = (
                {"move": str(game.format_move(legal[place]))} | _UNSEARCHED | {"children": []}
            )
            row["best"], child = place == chosen, None
            if branch := searched.get(place):
                line = [*node.line, child_of(game, legal[place])]
                mover, best = contract.mover(line[-1]), node.best[1:] if row["best"] else []
                player = node.player if mover == CHANCE else mover
                path = (*node.path, len(found))
                child = _Node(path, line, player, branch.children, best, row["children"])
                is_over = not branch.flags & OPENED and bool(contract.over(line[-1]))
                row |= self._scores(node, branch)
                row["role"] = None if is_over else self._role(line[-1])
                row |= {"nodes": branch.nodes, "pruned": False, "cutoff": bool(branch.flags & CUT)}
                row["why"] = self._why_settled(line, branch, is_over)
                if row["why"] and (self._search is ALPHA_BETA or row["why"] == "estimate"):
                    row["bound"] = row["bound"] if self._search is PVS else "exact"
            else:
                row["why"] = self._why_pruned(game, [row for row, _ in found], place in own)
            found.append((row, child))
        return found

    def _role(self, game: Game) -> str:
        if (mover := contract.mover(game)) == CHANCE or not self._has_windows:
            return player_name(self._picture, mover)
        return "MAX" if mover == self._root.turn() else "MIN"

    def _scores(self, node: _Node, branch: Branch) -> Row:
        if self._search is MCTS:
            return {}
        numbers: list[float] = [branch.score, branch.alpha, branch.beta]
        if self._traits["has_chance"]:
            numbers = [float_of(int(bits)) for bits in numbers]
        value, alpha, beta = numbers
        if not self._has_windows:
            player = player_name(self._picture, max(contract.mover(node.line[-1]), 0))
            return {"value": f"{self._text(value)} for {player}", "bound": "exact"}
        if node.player != self._root.turn():
            value, alpha, beta = -value, -beta, -alpha
        bound = "upper" if value <= alpha else "lower" if value >= beta else "exact"
        window = [self._text(alpha), self._text(beta)]
        return {"value": self._text(value), "bound": bound, "window": window}

    def _text(self, number: float) -> str:
        if abs(number) == (float("inf") if type(number) is float else INFINITY):
            return "+inf" if number > 0 else "-inf"
        if type(number) is float or not number:
            return f"{number:+.6g}" if number else "0"
        is_plain = self._search is ALPHA_BETA
        told = int(number), False, bool(self._traits["quickest"]) and not is_plain
        score = read_real(read_mixed, *told) if self._traits["is_real"] else read_mixed(*told)
        return str(Score(None, score.value) if is_plain and self._recording.result.exact else score)

    def _why_settled(self, line: list[Game], branch: Branch, is_over: bool) -> str | None:
        """Why none of its own moves had to be searched."""
        if branch.flags & OPENED:
            return None
        if branch.flags & FROM_TABLE:
            return "from the table"
        if is_over:
            return "game over"
        if self._traits["repeats"] and contract.identity(line[-1]) in map(
            contract.identity, line[:-1]
        ):
            return "a repetition"
        plies = sum(contract.mover(game) != CHANCE for game in line[:-1])
        is_solve = self._search is SOLVER
        if not is_solve and (self._search is PVS or plies >= self._recording.result.depth):
            return "estimate"
        return "by its bounds"

    def _why_pruned(self, game: Game, earlier: list[Row], is_candidate: bool) -> str:
        if not is_candidate:
            return "not among candidate_moves()"
        cut = next((row for row in earlier if row["cutoff"]), None)
        if contract.mover(game) == CHANCE and self._search is not MCTS:
            return (
                "no value here could bring the mean into the window" if cut else "it has no weight"
            )
        if not cut:
            return "never sampled" if self._search is MCTS else "given up as unpromising"
        is_max = self._role(game) == "MAX"
        if cut["bound"] == "exact" and self._traits["has_chance"]:
            return f"{cut['move']} gave {cut['value']}, which nothing can beat"
        sign, name, edge = (">=", "beta", 1) if is_max else ("<=", "alpha", 0)
        return f"{cut['move']} gave {cut['value']} {sign} {name} = {cut['window'][edge]}"
