"""The top of the search tree, rebuilt from the kernel's log."""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from outplay.kernel.counters import LOG_FIELDS, LOG_SIZE, LOGGED_PLIES, NEW_PASS
from outplay.model.game import Game
from outplay.model.moves import paired, place_of
from outplay.model.states import child_of
from outplay.profiling.recording import Recording, Task

# Besides the best line, this many of the costliest moves are opened at each ply.
_OPENED = (2, 1)


@dataclass
class _Branch:
    """A move, over all the times that it was searched."""

    nodes: int = 0
    cut: bool = False
    children: dict[int, _Branch] = field(default_factory=dict)


def _merge(siblings: dict[int, _Branch], place: int, branch: _Branch) -> None:
    known = siblings.setdefault(place, _Branch())
    known.nodes += branch.nodes
    known.cut |= branch.cut
    for below, child in branch.children.items():
        _merge(known.children, below, child)


def _entries(task: Task) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack(f"{LOG_FIELDS}q", task.log)


def root_nodes(tasks: list[Task]) -> Counter[int]:
    """The nodes under each root move, by its place among the kernel's."""
    totals = Counter[int]()
    for task in tasks:
        for ply, place, _, nodes, _ in _entries(task):
            if ply == 0:
                totals[task.first_move + place] += nodes
    return totals


def _branches(task: Task) -> dict[int, _Branch]:
    """A move is logged when its search ends, so its children come just before it."""
    logged = len(task.log) // (8 * LOG_FIELDS)
    # A ply that was dropped from a crowded log would look as if it had been pruned.
    plies = sum(logged < LOG_SIZE >> ply for ply in range(LOGGED_PLIES))
    waiting: list[dict[int, _Branch]] = [{} for _ in range(plies + 1)]
    for ply, place, _, nodes, cut in _entries(task):
        if ply == NEW_PASS:
            waiting[1:] = [{} for _ in range(plies)]
        elif ply < plies:
            _merge(waiting[ply], place, _Branch(nodes, bool(cut), waiting[ply + 1]))
            waiting[ply + 1] = {}
    return waiting[0]


def top_of_tree(game: Game, recording: Recording) -> list[Any]:
    """Every root move, with the replies to the best and the costliest."""

    def describe(node: Any, found: dict[int, _Branch], ply: int, best: list[Any]) -> list[Any]:
        legal = recording.offered(node, 0)
        places = enumerate(paired(recording.offered(node, ply), legal))
        own = {logged: place for logged, place in places if place is not None}
        searched = {own[logged]: branch for logged, branch in found.items() if logged in own}
        openable = [place for place in searched if searched[place].children]
        costliest = sorted(openable, key=lambda place: -searched[place].nodes)
        chosen = place_of(best[0], legal) if best else None
        opened = [chosen, *costliest[: _OPENED[ply] if ply < len(_OPENED) else 0]]
        rows = []
        for place, move in enumerate(legal):
            branch, on_line, children = searched.get(place, _Branch()), place == chosen, []
            if branch.children and place in opened:
                child = child_of(node, move)
                children = describe(child, branch.children, ply + 1, best[1:] if on_line else [])
            rows.append(
                {
                    "move": str(node.format_move(move)),
                    "nodes": branch.nodes,
                    "best": on_line,
                    "pruned": place not in searched,
                    "cutoff": branch.cut,
                    "children": children,
                }
            )
        return rows

    branches = _branches(recording.deciding_task) if recording.deciding_task else {}
    return describe(game, branches, 0, recording.result.pv) if branches else []
