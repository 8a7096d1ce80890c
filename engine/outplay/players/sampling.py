"""Choosing by Monte Carlo tree search."""

from __future__ import annotations

import contextlib
import math
from array import array
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from outplay.kernel.worker import NO_LIMIT
from outplay.model import contract
from outplay.model.results import Score
from outplay.model.scores import MAX_MOVES
from outplay.players.styles import Style
from outplay.players.turn import Finding, Turn
from outplay.runtime.halts import LimitReached
from outplay.runtime.memory import HUGE_PAGE, OutOfMemoryError, Region
from outplay.runtime.runner import Runner
from outplay.searches.montecarlo import MONTE_CARLO, tree
from outplay.searches.montecarlo.reading import log_visits, trace_most_visited
from outplay.searches.montecarlo.sampling import sample
from outplay.session import tasks
from outplay.session.session import REPORT_SECONDS

REPLANTING_SHARE = 1 / 4  # of the time. A tree that takes longer to cut back is dropped.


class Tree:
    """One thread's, as Python reads it. It grows as it fills, up to its limit."""

    def __init__(self, megabytes: float, players: int, has_chance: bool) -> None:
        self._head, self._players = tree.REWARDS + players, players
        # The most that one playout adds. Whatever the limit, a root of that size must fit.
        self._step = 8 * (MAX_MOVES + 2) * (self._head + tree.COLUMNS + players * has_chance)
        self._limit = max(int(megabytes * 2**20) & -8, self._step)
        self._region = Region(8)
        self._resize(2 * self._step)

    def _resize(self, size: int) -> None:
        self._region.resize(min(size + -size % HUGE_PAGE, self._limit))

    @property
    def words(self) -> Any:
        return self._region.words

    @property
    def floats(self) -> Any:
        return self._region.bytes.cast("d")

    @property
    def lent(self) -> dict[str, Any]:
        region = self._region
        room = {"room": len(region.words), "pause_at": self._pause_at()}
        return {"tree": region, "tallies": region} | room

    def _pause_at(self) -> int:
        size = len(self._region.bytes)
        return (size - self._step) // 8 if size < self._limit else NO_LIMIT

    def wants_room(self) -> bool:
        return bool(self.words[tree.USED] > self._pause_at())

    def grow(self) -> None:
        """If the system has no more memory, the tree is full."""
        try:
            self._resize(4 * len(self._region.bytes))
        except OutOfMemoryError:
            self._limit = len(self._region.bytes)

    def rewards_after(self, move: int) -> list[float] | None:
        """Every player's, if a move of the root is settled."""
        child = self.words[self.at(tree.CHILD, move)]
        return self.rewards_in(child) if child and self.words[child + tree.SETTLED] else None

    def rewards_in(self, block: int) -> list[float]:
        return [*self.floats[block + tree.REWARDS :][: self._players]]

    def is_settled(self) -> bool:
        return bool(self.words[tree.USED] and self.words[tree.ROOT + tree.SETTLED])

    def at(self, column: int, move: int) -> int:
        count: int = self.words[tree.ROOT + tree.COUNT]
        return tree.ROOT + self._head + column * count + move

    def playouts(self) -> int:
        return int(self.words[tree.USED] and self.words[tree.ROOT + tree.PLAYOUTS])

    @contextlib.contextmanager
    def counting_in(self, others: list[Tree]) -> Iterator[None]:
        """Inside the block, the counts for the root's moves include those of the other trees."""
        start = self.at(tree.VISITS, 0)
        end = self.at(tree.SUM + 1, 0) if others else start
        own = self.floats[start:end].tobytes()
        for at in range(start, end):
            self.floats[at] += sum(other.floats[at] for other in others)
        try:
            yield
        finally:
            self.floats[start:end] = memoryview(own).cast("d") if own else self.floats[start:end]


class Forest:
    """The trees that last from one move to the next."""

    def __init__(self) -> None:
        self._trees: list[Tree] = []
        self._grown_for: object = None
        self._shape: object = None

    def plant(self, turn: Turn, style: Style) -> list[Tree]:
        """Proofs about repetitions belong to one line, and Python's rules may change unseen."""
        resources, binding, game = turn.call.resources, turn.session.binding, turn.game
        count = resources.threads if binding.entry else 1
        wanted = binding.salt, binding.has_chance, style
        if binding.referee:
            binding.referee.sorts |= binding.referee.shuffles  # a place must always mean one move
        shape = resources.table_mb / count, game.PLAYERS, binding.has_chance
        if self._shape != shape:
            self._trees, self._shape = [Tree(*shape) for _ in range(count)], shape
        is_kept = self._grown_for == wanted and not game.REPEATS
        self._grown_for = wanted
        for own in self._trees:
            own.words[tree.USED] *= is_kept
            if own.words[tree.USED]:
                with contextlib.suppress(LimitReached), turn.share(REPLANTING_SHARE):
                    turn.session.run(MONTE_CARLO, tree.replant, **own.lent)
        return self._trees


class Sampling:
    """Each `go_on` runs until a limit. It gives None if there has been no time for a playout."""

    def __init__(self, turn: Turn, forest: Forest, style: Style, playouts: int | None) -> None:
        self._turn, self._trees = turn, forest.plant(turn, style)
        each = playouts and -(-playouts // len(self._trees))
        self._given = style._asdict() | _enough(turn) | {"playouts": each or NO_LIMIT}

    def go_on(self) -> Finding | None:
        turn, call, binding = self._turn, self._turn.call, self._turn.session.binding
        runners = [call.resources.runner(binding, MONTE_CARLO, n) for n in range(len(self._trees))]
        sums = runners[0].arrays["reward_sums"].bytes.cast("d")[: turn.game.PLAYERS]
        sums[:] = array("d", [0.0] * len(sums))
        lucks, found, played = [turn.seed() for _ in runners], None, 0
        while True:
            for runner, own, luck in zip(runners, self._trees, lucks, strict=True):
                if own.wants_room():
                    own.grow()
                runner.load(binding, sample, self._given | own.lent | {"luck": luck})
            is_done = not self._run_until_report(runners) or any(map(Tree.is_settled, self._trees))
            lucks, played = [runner.s.luck for runner in runners], played + runners[0].s.nodes
            if not is_done and any(map(Tree.wants_room, self._trees)):
                continue
            means = [total / max(played, 1) for total in sums]
            if found := self._finding(means, is_done) or found:
                turn.report(found)
            if is_done:
                return found

    def _run_until_report(self, runners: list[Runner]) -> bool:
        """Whether it has only paused. It does so between playouts, so that no report costs one."""
        call, due = self._turn.call, perf_counter() + REPORT_SECONDS

        def pause() -> None:
            if runners[0].s.nodes and perf_counter() >= due:
                for runner in runners:
                    runner.s.playouts = 0

        call.on_poll = pause if self._turn.progress else None
        try:
            call.run_each(self._turn.session.binding, runners, self._work)
        except LimitReached:
            return False
        finally:
            call.on_poll = None
        return not runners[0].s.playouts

    def _work(self, runner: Runner) -> int:
        call = self._turn.call
        halted = call.work(runner)
        if any(map(Tree.is_settled, self._trees)):
            call.recall()
        elif any(map(Tree.wants_room, self._trees)):
            for other in call.running:
                other.s.playouts = 0
        return halted

    def _finding(self, values: list[float], is_last: bool) -> Finding | None:
        turn, game, binding = self._turn, self._turn.game, self._turn.session.binding
        own = max(self._trees, key=lambda one: (one.is_settled(), one.playouts()))
        if not (own.is_settled() or own.playouts()):
            return None
        others = [one for one in self._trees if one is not own and is_last and one.playouts()]
        tried = own.floats[own.at(tree.VISITS, 0) : own.at(tree.VISITS + 1, 0)].tolist()
        with own.counting_in(others):
            runner = turn.call.look(binding, MONTE_CARLO, trace_most_visited, **own.lent)
            mover, move, depth = contract.turn(game), runner.s.best, max(turn.call.deepest, 1)
            if own.is_settled():
                values = own.rewards_in(tree.ROOT)
            elif binding.has_chance and (rewards := own.rewards_after(move)):
                values = rewards
            elif visits := own.floats[own.at(tree.VISITS, move)]:
                if binding.has_chance and (own_visits := tried[move]):
                    sums = (own.at(tree.COLUMNS + player, move) for player in range(game.PLAYERS))
                    values = [own.floats[at] / own_visits for at in sums]
                values[mover] = own.floats[own.at(tree.SUM, move)] / visits
        line, value = runner.line(), values[mover]
        if turn.call.on_task:
            given = own.lent | {"logged_plies": turn.call.logged_plies}
            turn.call.on_task(turn.call.look(binding, MONTE_CARLO, log_visits, **given))
        if own.is_settled() and tasks.is_duel(turn.session):
            score = Score("win") if value > 0 else Score("loss") if value < 0 else Score("draw", 0)
            return Finding(line, score, depth, exact=True)
        score = Score(None, value if binding.has_chance else max(-1.0, min(value, 1.0)))
        return Finding(line, score, depth, values=(*values,) if contract.is_maxn(game) else None)


def _enough(turn: Turn) -> dict[str, float]:
    """The rewards past which a player looks no further."""
    floor, ceiling = -math.inf, math.inf
    if tasks.is_duel(turn.session):
        floor, ceiling = -0.5, 0.5
    elif turn.session.has_chance and not contract.is_maxn(turn.game):
        floor, ceiling = tasks.bounds_of(turn.session, True)
    return {"floor": floor, "ceiling": ceiling}
