"""One call of an engine: a position, and the limits within which it is searched."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, Protocol

from outplay.engine.limits import Limits
from outplay.engine.runner import Root, Runner
from outplay.game import contract
from outplay.game.moves import own_move, paired
from outplay.game.results import Proof, Score, expectation, widest
from outplay.game.scores import bits_of, ordered, threshold_for
from outplay.game.spec import Spec
from outplay.game.states import child_of
from outplay.searches.answers import REPORT_SECONDS, Answer, Goal
from outplay.searches.nodes import list_moves
from outplay.searches.registry import search_for
from outplay.searches.search import Search, Task
from outplay.searches.worker import ALL_MOVES


class Guide(Protocol):
    """Takes a solve over: to use results that it knows further down the tree, or to cut it into
    jobs. Its methods are those of a search."""

    def solve(self, weak: bool, only: int) -> Answer: ...

    def reaches(self, raw: int, only: int) -> Answer | None: ...

    def proven_so_far(self) -> Answer: ...


class Call(Limits):
    """A *place* is an index into `moves`, which are listed once. Compiled code may have them in
    another order, so its places are translated by the moves that stand there."""

    root: Root
    game: Any
    moves: list[Any]
    spec: Spec
    seed: int | None = None  # for the choice among equal moves
    rng: random.Random  # a player's
    report: Callable[[Answer], object] | None = None
    guide: Guide | None = None
    widening: int | None = None  # if a search by depth may sample chance: how widely, from 0
    done, settled = 0.0, 0  # as a solve's progress last had them
    # Once the root's moves are wanted one by one: where a search has each, and each as it has it.
    _listing: tuple[list[int], list[Any]] | None = None

    def move_to(self, root: Root) -> None:
        self.root, self.game, self.moves, self.spec = root, root.game, root.moves, root.spec
        self._listing = None

    @contextlib.contextmanager
    def after(self, place: int) -> Iterator[None]:
        """Inside the block, the call is about the position after a move."""
        old, listing, game = self.root, self._listing, self.child(self.game, self.moves[place])
        root = self.state.root_for(game, contract.listed(game), old.referee, old.is_real)
        self.move_to(root.judged_by(old.evaluator)._replace(history=old.history))
        try:
            yield
        finally:
            self.move_to(old)
            self._listing = listing

    def child(self, game: Any, move: Any) -> Any:
        referee = self.root.referee
        return referee.child(game, move) if referee else child_of(game, move)

    @property
    def threshold(self) -> int:
        """Past this, a raw score is that of a finished game."""
        return threshold_for(self.root.is_real)

    @property
    def kept_words(self) -> int:
        """Enough for a search to keep any one state."""
        return 2 + (self.root.entry.program.sizes.state_size // 8 if self.root.entry else 0)

    def new_seed(self) -> int:
        """For a search's own generator."""
        return 1 + self.rng.getrandbits(60)

    def search_for(self, goal: Goal) -> Search:
        return search_for(self.spec, goal)

    def runner(self, search: Search, thread: int = 0) -> Runner:
        return self.state.runner(self.root, search, thread)

    def run(self, search: Search, task: Task, only: int = ALL_MOVES, **given: Any) -> Runner:
        """Runs a task on all the moves, or only on the one at a place, with the `given` registers.

        Raises `LimitReached` if the call's limits end it.
        """
        if only != ALL_MOVES:
            places, listed = self._listed(search)
            given["only"], given["only_move"] = places[only], listed[places[only]]
        return self.run_task(self.root, search, task, given)

    def look(self, search: Search, task: Task, **given: Any) -> Runner:
        """Runs a task that only asks about the position, and so is bound by no limit."""
        return Limits(self.state).run_task(self.root, search, task, given)

    def offered(self, search: Search, task: Task = list_moves) -> list[Any]:
        """The moves that a task lists in compiled code, in its order."""
        runner = self.look(search, task)
        return [runner.root_move(place) for place in range(runner.s.score)]

    def search_places(self, search: Search) -> list[int]:
        """Where the search has each of `moves`."""
        return self._listed(search)[0]

    def _listed(self, search: Search) -> tuple[list[int], list[Any]]:
        if self._listing is None:
            offered = self.offered(search) if self.root.entry else self.moves
            places = [
                own_move(self.game, move, offered) if place is None else place
                for move, place in zip(self.moves, paired(self.moves, offered), strict=True)
            ]
            self._listing = places, self.runner(search).listing(self.root)
        return self._listing

    def place_of(self, move: Any) -> int:
        """Of a move that a search has given."""
        return own_move(self.game, move, self.moves)

    def best_place(self, runner: Runner, depth: int | None, only: int = ALL_MOVES) -> int:
        """Of the move that a task has chosen."""
        if only != ALL_MOVES:
            return only
        best: int = runner.s.best
        if not runner.compiled:
            return best
        if self._listing and best in self._listing[0]:
            return self._listing[0].index(best)
        if not runner.s.nodes or (depth == 0 and self.game.quiet()):  # it never listed them
            return 0
        return own_move(self.game, runner.root_move(best), self.moves)

    def guess(self, place: int = 0) -> Answer:
        """What can be said without any search."""
        values = contract.checked_values(self.game)
        value = values[contract.turn(self.game)]
        if self.spec.has_chance:
            return Answer(place, ordered(bits_of(value)), expectation(value), False, 0, values)
        raw = value if type(value) is int else 0
        return Answer(place, raw, Score(None, value), False, 0, values)

    def unproven(self, place: int = 0) -> Answer:
        """What is said of a solve that has shown nothing. An estimate could pass for a result."""
        proof = Proof(*widest(self.spec.has_chance), 0.0, (0, len(self.moves)))
        return self.guess(place)._replace(score=Score(), proof=proof)

    def told(self, answer: Answer) -> Answer:
        """As the caller is told it. Once the rules have drawn a number, nothing is proven."""
        referee = self.root.referee
        if referee is None or referee.chance is None:
            return answer
        return answer._replace(score=Score(None, answer.score.value), exact=False, sequel=())

    def report_often(self, so_far: Callable[[], Answer]) -> None:
        """Reports from inside the tasks that follow, until `on_poll` is cleared."""
        if (report := self.report) is None:
            return
        due = perf_counter() + REPORT_SECONDS

        def on_poll() -> None:
            nonlocal due
            if perf_counter() >= due:
                report(so_far())
                due = perf_counter() + REPORT_SECONDS

        self.on_poll = on_poll
