"""Running the tasks that solve a listed game."""

from __future__ import annotations

from typing import Any

from outplay.errors import GameError
from outplay.kernel.search import Task
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.scores import float_of_code
from outplay.runtime.memory import Region
from outplay.searches.retrograde import GRAPH, backward, components, graph
from outplay.session.searcher import Searcher
from outplay.session.session import Session
from outplay.tablebases.listing import Graph, Report

_FAULTS = {
    graph.UNDEFINED: contract.UNDEFINED,
    graph.ENDLESS_CHANCE: "chance never ends: from some positions no outcome leads to a player",
    graph.UNBOUNDED: "where positions recur in a game with chance, value() must be finite",
    graph.IMPRECISE: "some outcomes are so unlikely that floats cannot give the values to 1e-6",
}
_TANGLED = {
    True: "positions recur, and then players who each maximise their own value have no one result",
    False: "positions recur, and then those with different banked_value() cannot be merged",
}


class _NoGame(Game):
    """The tasks on a graph ask nothing of the rules, so this one's code serves every game."""

    PLAYERS = 1

    def moves(self) -> list[int]:
        return []

    def perform(self, move: int) -> None:
        """It has no move."""

    def value(self) -> list[int]:
        return [0]


def solve_graph(searcher: Searcher, listed: Graph, game: Game, report: Report) -> dict[str, int]:
    """Fills in the rows, and counts the wins and losses."""
    facts = {"is_maxn": listed.is_maxn, "is_timed": game.QUICKEST_WIN and not listed.chances}

    def ask(session: Session) -> dict[str, int]:
        call, solver = session.call, _Solver(session, listed, facts)
        call.on_poll = lambda: report(call.running[0].s.solved, solver.positions)
        s = solver.by_components() if listed.goes_by_components else solver.backwards()
        return {name: getattr(s, name) for name in ("wins", "losses", "longest")}

    return searcher.ask(_NoGame(), [], ask, GRAPH, proving=True)


class _Solver:
    def __init__(self, session: Session, listed: Graph, facts: dict[str, Any]) -> None:
        self.session, self.listed, self.facts = session, listed, facts
        self.positions, self.arrays = listed.counts["positions"], listed.arrays

    def _run(self, task: Task, **more: int) -> Any:
        return self.session.run(GRAPH, task, **self.listed.given(), **self.facts, **more).s

    def _add(self, **sizes: int) -> None:
        """Arrays with so many bytes for each position."""
        for name, size in sizes.items():
            self.arrays[name] = Region(size * (self.positions + 1), sparse=True)

    def by_components(self) -> Any:
        self._add(marks=4, trail=12, pending=4, hopes=16, supports=16)
        s = self._run(components.solve_components)
        if s.score != graph.SOLVED:
            raise GameError(_FAULTS.get(s.score) or _TANGLED[self.listed.is_maxn])
        self._decode()
        return s

    def backwards(self) -> Any:
        self._add(firsts=4)
        self.arrays["parents"] = Region(4 * self.listed.counts["edge_count"] + 4, sparse=True)
        self._run(backward.reverse)
        del self.arrays["edges"], self.arrays["starts"]
        self._add(ends=4, queued=4)
        s = self._run(backward.list_ends)
        count = s.end_count
        if s.score:
            import numpy as np

            ends = np.frombuffer(self.arrays["ends"].bytes, np.uint32, count)
            ends[:] = ends[np.argsort(-abs(self._values()[ends, 0]))]
        self._run(backward.work_back, end_count=count)
        self._decode()
        return self._run(graph.count_outcomes)

    def _values(self) -> Any:
        import numpy as np

        words = self.listed.row_words
        rows = np.frombuffer(self.arrays["rows"].bytes, np.float64, self.positions * words)
        return rows.reshape(-1, words)[:, 1:]

    def _decode(self) -> None:
        """Without chance, a search knows a float by its code."""
        if self.listed.is_real and not self.listed.has_chance:
            import numpy as np

            values = self._values()
            codes, places = np.unique(values, return_inverse=True)
            floats = np.array([float_of_code(int(code)) for code in codes])
            values[:] = floats[places].reshape(values.shape)
