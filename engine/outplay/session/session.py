"""One position, for the length of one call."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any, Protocol

from outplay.kernel.nodes import list_moves
from outplay.kernel.search import Search, Task
from outplay.kernel.worker import ALL_MOVES
from outplay.model import contract
from outplay.model.moves import paired
from outplay.model.results import Score, expectation, read_real, weakened
from outplay.model.scores import bits_of, float_of_code, ordered, threshold_for, value_of
from outplay.model.states import child_of
from outplay.runtime.call import Call
from outplay.runtime.runner import Binding, Runner, with_loan
from outplay.session.answers import Answer, own_move

REPORT_SECONDS = 0.1


class Guide(Protocol):
    """Knows results further down the tree, and takes a solve over in order to use them."""

    def solve(self, weak: bool, only: int) -> Answer: ...

    def is_under_way(self) -> bool:
        """Whether the solver's registers may be about some other move or position."""


class Session:
    """A place is an index into `moves`, which are listed once. Compiled code may have them in
    another order, so its places are translated by the moves that stand there."""

    def __init__(self, call: Call, binding: Binding) -> None:
        self.call, self.binding = call, binding
        self.game, self.moves = binding.game, binding.moves
        self.seed: int | None = None
        self.report: Callable[[Answer], object] | None = None
        self.guide: Guide | None = None
        self.has_chance = binding.has_chance
        self.threshold = threshold_for(binding.is_real)  # past which a raw score is a result
        self._places: list[int] | None = None

    def run(self, search: Search, task: Task, only: int = ALL_MOVES, **given: Any) -> Runner:
        """Runs a task on all the moves, or only on the one at a place, with the `given` registers.

        Raises `LimitReached` if the call's limits end it.
        """
        if only != ALL_MOVES:
            given["only"] = self.search_places(search)[only]
        return self.call.run(self.binding, search, task, given)

    def after(self, place: int) -> Session:
        """A session for the position after a move, within the same call."""
        game, resources = self.child(self.game, self.moves[place]), self.call.resources
        old = self.binding
        binding = resources.bind(game, contract.listed(game), old.referee, old.is_real)
        return Session(self.call, with_loan(binding._replace(past=old.past), old.loan))

    def child(self, game: Any, move: Any) -> Any:
        referee = self.binding.referee
        return referee.child(game, move) if referee else child_of(game, move)

    def offered(self, search: Search, task: Task = list_moves) -> list[Any]:
        """The moves that a task lists in compiled code, in its order."""
        runner = self.call.look(self.binding, search, task)
        return [runner.root_move(place) for place in range(runner.s.score)]

    def search_places(self, search: Search) -> list[int]:
        """Where the search has each of `moves`."""
        if self._places is None:
            offered = self.offered(search) if self.binding.entry else self.moves
            self._places = [
                own_move(self.game, move, offered) if place is None else place
                for move, place in zip(self.moves, paired(self.moves, offered), strict=True)
            ]
        return self._places

    def best_place(self, runner: Runner, depth: int | None) -> int:
        best: int = runner.s.best
        if not runner.compiled:
            return best
        if self._places is not None and best in self._places:
            return self._places.index(best)
        if not runner.s.nodes or (depth == 0 and self.game.quiet()):  # it never listed them
            return 0
        return own_move(self.game, runner.root_move(best), self.moves)

    def read(self, search: Search, raw: int, exact: bool) -> Score:
        """What a search's own score means."""
        read, timed = search.read_score, bool(self.game.QUICKEST_WIN)
        assert read is not None
        if self.binding.is_real and not self.has_chance:
            return read_real(read, raw, exact, timed)
        return read(raw, exact, timed)

    def answer(self, runner: Runner, depth: int | None, exact: bool, weak: bool = False) -> Answer:
        """What a finished task found."""
        raw, vectors = runner.s.score, runner.arrays.get("vectors")
        score, values = self.read(runner.search, raw, exact), None
        if vectors:
            codes = (value_of(one, self.threshold) for one in vectors.words[: self.game.PLAYERS])
            values = tuple(map(float_of_code if self.binding.is_real else int, codes))
        if self.has_chance:
            means, weak = runner.arrays.get("means"), False
            values = (*means.bytes.cast("d")[: self.game.PLAYERS],) if means else None
        place = self.best_place(runner, depth)
        return Answer(place, raw, weakened(score) if weak else score, exact, depth, values)

    def guess(self, place: int = 0) -> Answer:
        """What can be said without any search."""
        values = contract.checked_values(self.game)
        value = values[contract.turn(self.game)]
        if self.has_chance:
            return Answer(place, ordered(bits_of(value)), expectation(value), False, 0, values)
        return Answer(
            place, value if type(value) is int else 0, Score(None, value), False, 0, values
        )

    def told(self, answer: Answer) -> Answer:
        """The answer as the caller is told it. Once chance has been met, nothing is proven."""
        referee = self.binding.referee
        if referee is None or referee.chance is None:
            return answer
        return answer._replace(score=Score(None, answer.score.value), exact=False)

    def report_often(self, so_far: Callable[[], Answer]) -> None:
        """Reports from inside the tasks that follow, until the call's `on_poll` is cleared."""
        if (report := self.report) is None:
            return
        due = perf_counter() + REPORT_SECONDS

        def on_poll() -> None:
            nonlocal due
            if perf_counter() >= due:
                report(so_far())
                due = perf_counter() + REPORT_SECONDS

        self.call.on_poll = on_poll
