"""Monte Carlo tree search, for any number of players and with chance. Start reading at `uct`."""

from __future__ import annotations

import contextlib
import math
from array import array
from collections.abc import Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.game import contract
from outplay.game.results import Score
from outplay.game.scores import MAX_MOVES
from outplay.game.spec import Spec
from outplay.searches.answers import REPORT_SECONDS, Answer, Goal, LimitReached
from outplay.searches.expectiminimax import value_bounds
from outplay.searches.mcts import tree
from outplay.searches.mcts.playouts import LONGEST
from outplay.searches.mcts.pv import log_visits, trace_most_visited
from outplay.searches.mcts.uct import run_playouts
from outplay.searches.memory import HUGE_PAGE, OutOfMemoryError, Region
from outplay.searches.search import Search
from outplay.searches.worker import NO_LIMIT

if TYPE_CHECKING:
    from outplay.engine.call import Call
    from outplay.engine.runner import Runner

REUSE_SHARE = 1 / 4  # of the time. A tree that takes longer to cut back is dropped.


class Mcts(Search):
    def serves(self, spec: Spec, goal: Goal) -> bool:
        return goal is Goal.SAMPLE


MCTS = Mcts(
    "mcts",
    tree.MctsState,
    tasks=(run_playouts, tree.reuse_subtree, trace_most_visited, log_visits),
    rule_calls=(
        *("moves", "perform", "turn", "mover", "over", "quiet", "move_code", "weight", "change"),
        *("estimate", "result", "all_values", "worth", "worths"),
        *("identity", "fingerprint", "reset", "bounds", "candidates", "stay_legal", "features"),
    ),
    threaded=(run_playouts,),
)


class Style(NamedTuple):
    """The search's registers of the same names."""

    exploration: float = 0.7
    rave_equivalence: float = 0.0
    greedy_percent: int = 0
    mast_weight: float = 0.0
    playout_plies: int = LONGEST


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
        return {"tree": region, "stats": region} | room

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

    def trees_for(self, call: Call, style: Style) -> list[Tree]:
        """Proofs about repetitions belong to one line, and Python's rules may change unseen."""
        root, spec = call.root, call.spec
        count = call.state.threads if root.entry else 1
        if root.referee:
            root.referee.sorts |= root.referee.shuffles  # a place must always mean one move
        shape = call.state.settings.table_mb / count, spec.players, spec.has_chance
        if self._shape != shape:
            self._trees, self._shape = [Tree(*shape) for _ in range(count)], shape
        wanted = root.salt, spec.has_chance, style
        is_kept, self._grown_for = self._grown_for == wanted and not spec.repeats, wanted
        for own in self._trees:
            if not is_kept:
                own.words[tree.USED] = 0
            elif own.words[tree.USED]:
                with contextlib.suppress(LimitReached), call.share(REUSE_SHARE):
                    call.run(MCTS, tree.reuse_subtree, **own.lent)
        return self._trees


class MonteCarlo:
    """Each `go_on` runs until a limit. It gives None if there has been no time for a playout."""

    def __init__(self, call: Call, forest: Forest, style: Style, playouts: int | None) -> None:
        self._call, self._trees = call, forest.trees_for(call, style)
        each = -(-playouts // len(self._trees)) if playouts else NO_LIMIT
        floor, ceiling = _enough(call)
        self._given = style._asdict() | {"floor": floor, "ceiling": ceiling, "playouts": each}

    def go_on(self) -> Answer | None:
        call = self._call
        runners = [call.runner(MCTS, thread) for thread in range(len(self._trees))]
        sums = runners[0].arrays["reward_sums"].bytes.cast("d")[: call.spec.players]
        sums[:] = array("d", [0.0] * len(sums))
        rngs, found, played = [call.new_seed() for _ in runners], None, 0
        while True:
            for runner, own, rng in zip(runners, self._trees, rngs, strict=True):
                if own.wants_room():
                    own.grow()
                runner.load(call.root, run_playouts, self._given | own.lent | {"rng": rng})
            is_done = not self._run_until_report(runners) or any(map(Tree.is_settled, self._trees))
            rngs, played = [runner.s.rng for runner in runners], played + runners[0].s.nodes
            if not is_done and any(map(Tree.wants_room, self._trees)):
                continue
            found = self._answer([total / max(played, 1) for total in sums], is_done) or found
            if found and call.report:
                call.report(found)
            if is_done:
                return found

    def _run_until_report(self, runners: list[Runner]) -> bool:
        """Whether it has only paused. It does so between playouts, so that no report costs one."""
        call, due = self._call, perf_counter() + REPORT_SECONDS

        def pause() -> None:
            if runners[0].s.nodes and perf_counter() >= due:
                for runner in runners:
                    runner.s.playouts = 0

        call.on_poll = pause if call.report else None
        try:
            call.run_each(call.root, runners, self._work)
        except LimitReached:
            return False
        finally:
            call.on_poll = None
        return not runners[0].s.playouts

    def _work(self, runner: Runner) -> int:
        call = self._call
        halted = call.work(runner)
        if any(map(Tree.is_settled, self._trees)):
            call.recall()
        elif any(map(Tree.wants_room, self._trees)):
            for other in call.running:
                other.s.playouts = 0
        return halted

    def _answer(self, values: list[float], is_last: bool) -> Answer | None:
        """`values` are the mean rewards of the playouts."""
        call, spec = self._call, self._call.spec
        own = max(self._trees, key=lambda one: (one.is_settled(), one.playouts()))
        if not (own.is_settled() or own.playouts()):
            return None
        others = [one for one in self._trees if one is not own and is_last and one.playouts()]
        tried = own.floats[own.at(tree.VISITS, 0) : own.at(tree.VISITS + 1, 0)].tolist()
        with own.counting_in(others):
            runner = call.look(MCTS, trace_most_visited, **own.lent)
            mover, best = contract.turn(call.game), runner.s.best
            if own.is_settled():
                values = own.rewards_in(tree.ROOT)
            elif spec.has_chance and (rewards := own.rewards_after(best)):
                values = rewards
            elif visits := own.floats[own.at(tree.VISITS, best)]:
                if spec.has_chance and (own_visits := tried[best]):
                    sums = (own.at(tree.COLUMNS + player, best) for player in range(spec.players))
                    values = [own.floats[at] / own_visits for at in sums]
                values[mover] = own.floats[own.at(tree.SUM, best)] / visits
        move, *sequel = runner.line()
        if call.on_task:
            call.on_task(call.look(MCTS, log_visits, logged_plies=call.logged_plies, **own.lent))
        value, exact = values[mover], own.is_settled() and spec.is_duel
        if exact:
            score = Score("win" if value > 0 else "loss") if value else Score("draw", 0)
        else:
            score = Score(None, value if spec.has_chance else max(-1.0, min(value, 1.0)))
        everyones, depth = (*values,) if spec.is_maxn else None, max(call.deepest, 1)
        return Answer(call.place_of(move), 0, score, exact, depth, everyones, (*sequel,))


def _enough(call: Call) -> tuple[float, float]:
    """The first player's rewards past which a player looks no further."""
    if call.spec.is_duel:
        return -0.5, 0.5
    if call.spec.has_chance and not call.spec.is_maxn:
        return value_bounds(call, True)
    return -math.inf, math.inf
