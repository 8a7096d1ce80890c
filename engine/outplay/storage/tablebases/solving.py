"""Running the tasks that solve a game whose positions have been listed."""

from __future__ import annotations

from typing import Any

from outplay.engine.call import Call
from outplay.engine.state import EngineState
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.scores import float_of_code
from outplay.searches.memory import Region
from outplay.searches.retrograde import RETROGRADE, backward, components, graph
from outplay.searches.search import Task
from outplay.storage.tablebases.listing import Graph, Report

MORE_ROWS = 1024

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


def solve_graph(state: EngineState, listed: Graph, game: Game, report: Report) -> dict[str, int]:
    """Fills in the rows, and counts the wins and losses."""
    facts = {"is_maxn": listed.is_maxn, "is_timed": game.QUICKEST_WIN and not listed.chances}

    def ask(call: Call) -> dict[str, int]:
        solver = _Solver(call, listed, facts)
        call.on_poll = lambda: report(call.running[0].s.solved, solver.positions)
        s = solver.from_tape() if listed.is_taped else solver.by_components()
        return {name: getattr(s, name) for name in ("wins", "losses", "longest")}

    return state.ask(_NoGame(), [], ask, RETROGRADE, proving=True)


class _Solver:
    def __init__(self, call: Call, listed: Graph, facts: dict[str, Any]) -> None:
        self.call, self.listed, self.facts = call, listed, facts
        self.positions, self.arrays = listed.counts["positions"], listed.arrays

    def _run(self, task: Task, **more: Any) -> Any:
        given = self.listed.given() | self.facts | {"unreached": self.positions} | more
        return self.call.run(RETROGRADE, task, **given).s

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

    def from_tape(self) -> Any:
        self._add(marks=4)
        if self.listed.counts["leads_back"]:
            self._work_back(self._reverse())
        else:
            self._with_room_for_rows(backward.sweep_back, {}, "solved", "taped", "unreached")
        self._decode()
        return self._run(backward.index_rows)

    def _reverse(self) -> dict[str, int]:
        import numpy as np

        arrays, values = self.arrays, abs(self._values()[:, 0])
        facts = {"largest_end": values.max()}
        self._add(ends=4, firsts=4, queued=4)
        count = self._run(backward.mark_ends, **facts).end_count
        ends, marks = (np.frombuffer(arrays[name].bytes, np.uint32) for name in ("ends", "marks"))
        ends[:count] = ends[np.argsort(-values[marks[ends[:count]]])]
        self._run(backward.count_parents, **facts)
        parents = int(np.frombuffer(arrays["firsts"].bytes, np.uint32)[self.positions])
        self.listed.require(self.listed.needs(0) + 4 * (parents + count))
        arrays["parents"] = Region(4 * parents + 4, sparse=True)
        self._make_room_for_rows()
        s = self._run(backward.reverse, **facts)
        self.listed.counts["row_count"] = s.row_count
        del arrays["tape"]
        return {"end_count": count, "queue_length": s.queue_length}

    def _work_back(self, registers: dict[str, int]) -> None:
        kept = "solved", "queue_length", "ends_queued"
        self._with_room_for_rows(backward.work_back, registers, *kept)

    def _with_room_for_rows(self, task: Task, registers: dict[str, int], *kept: str) -> None:
        """Runs a task until it ends with room to spare."""
        counts, most = self.listed.counts, 0
        while counts["row_count"] + 2 > most:
            most = self._make_room_for_rows()
            s = self._run(task, most_rows=most, **registers)
            registers |= {name: getattr(s, name) for name in kept}
            counts["row_count"] = s.row_count

    def _make_room_for_rows(self) -> int:
        self.listed.require(self.listed.needs(0))
        most = self.listed.counts["row_count"] * 9 // 8 + MORE_ROWS
        self.arrays["rows"].resize(16 * most)
        return most

    def _values(self) -> Any:
        import numpy as np

        words, count = self.listed.row_words, self.listed.counts["row_count"]
        rows = np.frombuffer(self.arrays["rows"].bytes, np.float64, count * words)
        return rows.reshape(-1, words)[:, 1:]

    def _decode(self) -> None:
        """Without chance, a search knows a float by its code."""
        if self.listed.is_real and not self.listed.has_chance:
            import numpy as np

            values = self._values()
            codes, places = np.unique(values, return_inverse=True)
            floats = np.array([float_of_code(int(code)) for code in codes])
            values[:] = floats[places].reshape(values.shape)
