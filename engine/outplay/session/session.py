"""The questions that callers ask about one position, put to the kernel as tasks."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from outplay.errors import GameError
from outplay.kernel.worker import ALL_MOVES, LIST_MOVES, SEARCH, SOLVE
from outplay.model import contract
from outplay.model.moves import in_order, paired, place_of
from outplay.model.results import Score
from outplay.model.scores import (
    FINISHED,
    INFINITY,
    MAX_PLY,
    MAX_VALUE,
    finished,
    plies_of,
    value_of,
)
from outplay.model.states import child_of
from outplay.runtime.runner import Binding, Runner
from outplay.runtime.tasks import LimitReached, Session

FOG = finished(MAX_VALUE + 1, MAX_PLY // 2)
PROOF_SHARE = 7 / 8  # of a solve's limit. The rest finds a move by depth if the proof has failed.
REPORT_SECONDS = 0.1

# The kernels that a question needs, each named by whether it solves.
Kernels = tuple[bool, ...]
TO_THE_END, TO_A_DEPTH, EITHER = (True,), (False,), (True, False)


class Answer(NamedTuple):
    place: int  # of the move, in its root's `moves`
    raw: int  # the kernel's score
    score: Score
    exact: bool
    depth: int | None  # None if it comes from a solve
    values: tuple[int, ...] | None = None  # of max-n, which knows more than the mover's


@functools.lru_cache(maxsize=4096)
def decode(raw: int, solved: bool, exact: bool, timed: bool, weak: bool) -> Score:
    if raw == 0 or not (solved or abs(raw) > FINISHED):
        return Score("draw" if exact else None, None if weak else raw)
    if weak:
        return Score("win" if raw > 0 else "loss")
    return Score("win" if raw > 0 else "loss", value_of(raw), plies_of(raw) if timed else None)


def own_move(game: Any, move: Any, moves: list[Any]) -> int:
    """The place of a move from compiled code among Python's, or the other way round."""
    if (place := place_of(move, moves)) is None:
        raise GameError(
            f"{type(game).__name__}.moves() gives other moves compiled than as Python: "
            f"{move!r} is not among {moves}; search with compiled=False"
        )
    return place


class Root:
    """A place is an index into `moves`, which are listed once. The kernel may have them in another
    order, so its places are translated by the moves that stand there."""

    def __init__(self, session: Session, binding: Binding) -> None:
        self.session, self.binding = session, binding
        self.game, self.moves = binding.game, binding.moves
        self.seed: int | None = None
        self.report: Callable[[Answer], object] | None = None
        self._places: list[int] | None = None

    def run(self, solving: bool, task: int, only: int = ALL_MOVES, **given: int) -> Runner:
        """Runs a task on all the moves, or only on the one at a place."""
        if only != ALL_MOVES:
            given["only"] = self._kernel_places(solving)[only]
        return self.session.run(self.binding, solving, task, given)

    def offered(self, solving: bool, ply: int = 0) -> list[Any]:
        """What compiled code would search here, in its order, if this stood at that ply."""
        runner = self.session.run(self.binding, solving, LIST_MOVES, {"depth": ply})
        return [runner.root_move(place) for place in range(runner.s.score)]

    def _kernel_places(self, solving: bool) -> list[int]:
        if self._places is None:
            offered = self.offered(solving) if self.binding.entry else self.moves
            self._places = [
                own_move(self.game, move, offered) if place is None else place
                for move, place in zip(self.moves, paired(self.moves, offered), strict=True)
            ]
        return self._places

    def _best_place(self, runner: Runner, depth: int | None) -> int:
        best: int = runner.s.best
        if not runner.compiled:
            return best
        if self._places is not None and best in self._places:
            return self._places.index(best)
        if not runner.s.nodes or (depth == 0 and self.game.quiet()):  # it never listed them
            return 0
        return own_move(self.game, runner.root_move(best), self.moves)

    def child(self, game: Any, move: Any) -> Any:
        referee = self.binding.referee
        return referee.child(game, move) if referee else child_of(game, move)

    def told(self, answer: Answer) -> Answer:
        """The answer as the caller is told it. Once chance has been met, nothing is proven."""
        referee = self.binding.referee
        if referee is None or referee.chance is None:
            return answer
        return answer._replace(score=Score(None, answer.score.value), exact=False)

    def _answer(self, runner: Runner, depth: int | None, exact: bool, weak: bool = False) -> Answer:
        s, values = runner.s, None
        if runner.traits["maxn"]:
            values = tuple(map(value_of, runner.arrays["vectors"].words[: self.game.PLAYERS]))
        score = decode(s.score, depth is None, exact, bool(self.game.QUICKEST_WIN), weak)
        return Answer(self._best_place(runner, depth), s.score, score, exact, depth, values)

    def guess(self, place: int = 0) -> Answer:
        """What can be said without any search."""
        values = contract.checked_values(self.game)
        value = values[contract.turn(self.game)]
        return Answer(place, value, Score(None, value), False, 0, values)

    # To the end

    def solve(self, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        runner = self.run(True, SOLVE, only, weak=weak)
        return self._answer(runner, None, True, weak)

    def solve_within_limits(self, weak: bool) -> Answer:
        session = self.session
        limits = session.deadline, session.node_limit
        if session.deadline is not None:
            session.deadline = session.started + (session.deadline - session.started) * PROOF_SHARE
        if session.node_limit is not None:
            session.node_limit -= int(session.node_limit * (1 - PROOF_SHARE))
        self._report_often(self._proven)
        try:
            return self.solve(weak)
        except LimitReached:
            proven = self._proven()
        finally:
            session.deadline, session.node_limit, session.on_poll = *limits, None
        if proven.score.outcome == "win" or session.stopped:
            return proven
        found = self.search(None)
        if found.score.outcome is None and proven.score.outcome:
            return proven._replace(place=found.place)
        return found

    def _proven(self) -> Answer:
        """What an unfinished solve has shown."""
        runner = self.session.resources.runner(self.binding, True)
        s = runner.s
        answer = self.guess(self._best_place(runner, None) if s.nodes else 0)
        if s.nodes and (s.low > 0 or s.high < 0):
            return answer._replace(score=Score("win" if s.low > 0 else "loss"))
        return answer

    def _report_often(self, so_far: Callable[[], Answer]) -> None:
        if (report := self.report) is None:
            return
        due = perf_counter() + REPORT_SECONDS

        def on_poll() -> None:
            nonlocal due
            if perf_counter() >= due:
                report(so_far())
                due = perf_counter() + REPORT_SECONDS

        self.session.on_poll = on_poll

    # To a depth

    def _window(self, depth: int | None, alpha: int, beta: int, only: int, fog: int = 0) -> Runner:
        given = {"depth": depth or 0, "alpha": alpha, "beta": beta, "fog": fog}
        return self.run(depth is None, SEARCH, only, **given)

    def at_depth(self, depth: int, only: int = ALL_MOVES, last: bool = True) -> Answer:
        """A score is exact if it stands whatever the unfinished lines turn out to hold."""
        horizons = self.session.horizons
        runner = self._window(depth, -INFINITY, INFINITY, only)
        answer, complete = self._answer(runner, depth, False), self.session.horizons == horizons
        raw, traits = answer.raw, runner.traits
        if traits["maxn"]:
            exact = complete
        elif raw and abs(value_of(raw)) == traits["best_result"] and abs(raw) > FINISHED:
            exact = plies_of(raw) <= depth
        elif abs(raw) > FINISHED or (
            raw == 0 and self.binding.salt in self.session.resources.table.drawn
        ):
            exact = (last or complete) and self._stands(raw, depth, only)
        else:
            exact = False
        score = decode(raw, False, exact, bool(self.game.QUICKEST_WIN), False)
        return answer._replace(score=score, exact=exact)

    def _stands(self, raw: int, depth: int, only: int) -> bool:
        bright = -FOG if contract.turn(self.game) else FOG
        try:
            return bool(
                (raw > 0 or self._window(depth, raw - 1, raw, only, -bright).s.score >= raw)
                and (raw < 0 or self._window(depth, raw, raw + 1, only, bright).s.score <= raw)
            )
        except LimitReached:
            return False

    def search(self, depth: int | None) -> Answer:
        answer = None
        try:
            for reach in _depths(depth):
                answer = self.at_depth(reach, last=reach == depth)
                if self.seed is not None:  # now, because a limit would leave no time for it later
                    answer = self.break_tie(answer, False)
                if self.report:
                    self.report(answer)
                if answer.exact:
                    break
        except LimitReached:
            pass
        return answer or self.guess()

    def analyse(self, depth: int | None, limited: bool) -> list[Answer]:
        places = range(len(self.moves))
        answers: list[Answer] = []

        def so_far() -> Answer:
            best = max(answers, key=lambda answer: answer.raw) if answers else self.guess()
            if limited:
                return best._replace(exact=False)
            known = self.guess(best.place)  # the moves still to come may be better
            return known._replace(score=Score("win")) if best.score.outcome == "win" else known

        try:
            if not limited:
                self._report_often(so_far)
                for place in places:
                    answers.append(self.solve(only=place))
                return answers
            for reach in _depths(depth):
                answers = [
                    answers[place]
                    if answers and answers[place].exact
                    else self.at_depth(reach, place, reach == depth)
                    for place in places
                ]
                if self.report:
                    self.report(so_far())
                if all(answer.exact for answer in answers):
                    break
        except LimitReached:
            pass
        return answers + [self._glance(place) for place in places[len(answers) :]]

    def _glance(self, place: int) -> Answer:
        """A move's score by its child's value alone."""
        child, referee = self.child(self.game, self.moves[place]), self.binding.referee
        values = referee.values(child) if referee else contract.checked_values(child)
        value, over = values[contract.turn(self.game)], bool(contract.over(child))
        raw = finished(value, 1) if over else value
        return Answer(place, raw, decode(raw, False, over, self.game.QUICKEST_WIN, False), over, 1)

    # Among equals

    def break_tie(self, answer: Answer, weak: bool) -> Answer:
        """The first move that is as good, in the order of `moves()` or in the seed's."""
        if answer.depth == 0:
            return answer
        places = list(range(len(self.moves)))
        if self.seed is not None:  # from an order that is the same in every call
            referee = self.binding.referee
            if referee is None:
                places.sort(key=self._kernel_places(answer.depth is None).__getitem__)
            elif referee.shuffles:
                places = [place or 0 for place in paired(in_order(self.moves), self.moves)]
            random.Random(self.seed).shuffle(places)
        goal = answer.raw
        if weak and answer.depth is None:
            goal = -INFINITY + 1 if goal < 0 else min(goal, 1)
        try:
            for place in places[: places.index(answer.place)]:
                runner = self._window(answer.depth, goal - 1, goal, place)
                if runner.s.score >= goal:
                    values = self._answer(runner, answer.depth, answer.exact).values
                    return answer._replace(place=place, values=values)
        except LimitReached:
            pass
        return answer


def _depths(last: int | None) -> Iterator[int]:
    last = MAX_PLY if last is None else min(last, MAX_PLY)
    depth = 1
    while depth < last:
        yield depth
        depth += 1 + depth // 32
    yield last
