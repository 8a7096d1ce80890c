"""What a worker does for a long solve: one position, for a short while."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from outplay.engine.call import Call
from outplay.engine.queries import legal_moves
from outplay.engine.state import EngineState
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.scores import INFINITY, REAL_FINISHED, delayed
from outplay.parallel.long_solves.codes import name_of, narrowed, widened
from outplay.parallel.long_solves.entries import COSTLY_WORK, Entries, harvested, sow
from outplay.parallel.workers import named
from outplay.searches.answers import Goal, LimitReached
from outplay.searches.solver import SOLVER
from outplay.searches.solver.root import try_root
from outplay.searches.solver.top import Branch, read_top

KEPT_SHARE = 4  # of a job that is cut short, less than one part in so many may be done again


class Reply(NamedTuple):
    found: Any  # None if the job was cut short
    nodes: int
    deepest: int
    top: Branch | None = None  # what is then left of a window
    entries: Entries = Entries()
    cut: str | None = None  # the name of the move that has beaten a window's alpha


class Job(NamedTuple):
    """With an `alpha`, it finds a score on one side of that and a move. Without, it finds every
    player's value and the plies to the end. Scores count plies from the long solve's root."""

    alpha: int | None
    ply: int
    seconds: float
    nodes: int | None
    salt: int  # the same for all the jobs of one solve
    entries: Entries = Entries()
    watch: Callable[[Call], bool] | None = None  # in the caller's process: whether to go on

    def run(self, state: EngineState, games: list[Game]) -> list[Reply]:
        ask = self._values if self.alpha is None else self._window
        (game,), goal = games, Goal.SOLVE
        found = state.ask(
            game, legal_moves(game), ask, goal, proving=True, nodes=self.nodes, salt=self.salt
        )
        return [found]

    @contextlib.contextmanager
    def _for_a_while(self, call: Call, last: Callable[[], None] = lambda: None) -> Iterator[None]:
        """`last` is called from inside the search, if that is about to be stopped."""

        def on_poll() -> None:
            is_wanted = self.watch is None or self.watch(call)
            is_out = self.nodes is not None and call.total_nodes() >= self.nodes
            if not call.stopped and (is_out or not is_wanted or perf_counter() >= due):
                last()
                call.stop()

        due, call.on_poll = perf_counter() + self.seconds, on_poll
        with contextlib.suppress(LimitReached):
            yield

    def _window(self, call: Call) -> Reply:
        assert self.alpha is not None
        form, found, cut, tops = (call.root.is_real, call.spec.is_timed), None, None, list[Branch]()

        def later(score: int, plies: int) -> int:
            return delayed(score, plies, REAL_FINISHED) if call.spec.is_timed else score

        def from_root(raw: int) -> int:
            return raw if abs(raw) >= INFINITY else later(widened(raw, *form), self.ply)

        def note_top() -> None:
            runner = call.running[0]
            branch = top = read_top(
                runner,
                lambda parent, child: name_of(runner.move_between(parent, child), call.game),
                runner.s.nodes // KEPT_SHARE,
            )
            while branch.open:
                branch.best, branch = from_root(branch.best), branch.open[0]
            tops.append(top)

        sow(call, self.entries)
        alpha = narrowed(later(self.alpha + 1, -self.ply), *form) - 1
        with self._for_a_while(call, note_top):
            runner = call.run(SOLVER, try_root, alpha=alpha, costly_from=COSTLY_WORK)
            move = call.moves[call.best_place(runner, None)] if call.moves else None
            found = from_root(runner.s.score), None if self.ply else named(call.game, move)
            cut = name_of(move, call.game) if runner.s.score > alpha else None
        top = tops[0] if tops else None
        return Reply(found, call.nodes, call.deepest, top, harvested(call), cut)

    def _values(self, call: Call) -> Reply:
        found = None
        with self._for_a_while(call):
            answer, game = call.search_for(Goal.SOLVE).solve(call), call.game
            turn, value = contract.turn(game), answer.score.value
            found = answer.values or contract.opposed_values(game, turn, value), answer.plies
        return Reply(found, call.nodes, call.deepest)
