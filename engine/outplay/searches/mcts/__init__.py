"""Monte Carlo tree search, for any number of players and with chance. Start reading at `uct`."""

from __future__ import annotations

import contextlib
import math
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


def largest_step(players: int) -> int:
    """The most words that one playout adds. Whatever the limit, a root of that size must fit."""
    return (MAX_MOVES + 2) * (tree.REWARDS + tree.COLUMNS + 3 * players)


class Tree:
    """One thread's, as Python reads it. It grows as it fills, up to its limit."""

    def __init__(self, megabytes: float, players: int, is_duel: bool, has_chance: bool) -> None:
        self._head, self._players = tree.REWARDS + 2 * players, players
        self._is_duel, self._values_at = is_duel, tree.REWARDS + (0 if has_chance else players)
        self._step = 8 * largest_step(players)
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

    def settled_after(self, move: int) -> int:
        """The block that a move of the root leads to if it is settled, and otherwise 0."""
        child: int = self.words[self.at(tree.CHILD, move)]
        return child if child and self.words[child + tree.SETTLED] else 0

    def values_after(self, move: int) -> list[float]:
        """Every player's, in the game's own units."""
        if child := self.settled_after(move):
            return [*self.floats[child + self._values_at :][: self._players]]
        visits = self.floats[self.at(tree.VISITS, move)] or 1
        columns = range(tree.COLUMNS, tree.COLUMNS + (1 if self._is_duel else self._players))
        means = [self.floats[self.at(column, move)] / visits for column in columns]
        return [means[0], -means[0]] if self._is_duel else means

    def policy(self, best: int) -> list[float]:
        """By the visits, but for moves that are proven to lose. If the best move is settled, it is
        shared with those that are as good."""
        visits = self.floats[self.at(tree.VISITS, 0) : self.at(tree.VISITS + 1, 0)].tolist()
        at = tree.REWARDS + self.words[tree.ROOT + tree.MOVER]
        settled = map(self.settled_after, range(len(visits)))
        rewards = [self.floats[child + at] if child else None for child in settled]
        if rewards[best] is not None:
            return [float(reward == rewards[best]) for reward in rewards]
        pairs = zip(visits, rewards, strict=True)
        return [0.0 if self._is_duel and (reward or 0) < 0 else own for own, reward in pairs]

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
        start, last = (
            self.at(tree.VISITS, 0),
            tree.COLUMNS + (1 if self._is_duel else self._players),
        )
        end = self.at(last, 0) if others else start
        own = self.floats[start:end].tobytes()
        counts = range(start, min(self.at(tree.SUM + 1, 0), end))
        for at in (*counts, *range(self.at(tree.COLUMNS, 0), end)):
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
        shape = call.state.settings.table_mb / count, spec.players, spec.is_duel, spec.has_chance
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
        self._places = call.search_places(MCTS)
        each = -(-playouts // len(self._trees)) if playouts else NO_LIMIT
        floor, ceiling = enough(call)
        self._given = style._asdict() | {"floor": floor, "ceiling": ceiling, "playouts": each}

    def go_on(self) -> Answer | None:
        call = self._call
        runners = [call.runner(MCTS, thread) for thread in range(len(self._trees))]
        rngs, found = [call.new_seed() for _ in runners], None
        while True:
            for runner, own, rng in zip(runners, self._trees, rngs, strict=True):
                if own.wants_room():
                    own.grow()
                runner.load(call.root, run_playouts, self._given | own.lent | {"rng": rng})
            is_done = not self._run_until_report(runners) or any(map(Tree.is_settled, self._trees))
            rngs = [runner.s.rng for runner in runners]
            if not is_done and any(map(Tree.wants_room, self._trees)):
                continue
            found = self._answer(is_done) or found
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

    def _answer(self, is_last: bool) -> Answer | None:
        call, spec = self._call, self._call.spec
        own = max(self._trees, key=lambda one: (one.is_settled(), one.playouts()))
        if not (own.is_settled() or own.playouts()):
            return None
        others = [one for one in self._trees if one is not own and is_last and one.playouts()]
        with own.counting_in(others):
            runner = call.look(MCTS, trace_most_visited, **own.lent)
            best = runner.s.best
            values, policy = own.values_after(best), own.policy(best)
        move, *sequel = runner.line()
        if call.on_task:
            call.on_task(call.look(MCTS, log_visits, logged_plies=call.logged_plies, **own.lent))
        value, exact = values[contract.turn(call.game)], own.is_settled() and spec.is_duel
        if exact:
            score = Score("win" if value > 0 else "loss") if value else Score("draw", 0)
        else:
            score = Score(None, value + 0.0)
        everyones, depth = (*values,) if spec.is_maxn else None, max(call.deepest, 1)
        found = Answer(call.place_of(move), 0, score, exact, depth, everyones, (*sequel,))
        return found._replace(policy=[policy[place] for place in self._places])


def enough(call: Call) -> tuple[float, float]:
    """The first player's rewards past which a player looks no further."""
    if call.spec.is_duel:
        return -0.5, 0.5
    if call.spec.has_chance and not call.spec.is_maxn:
        return value_bounds(call, True)
    return -math.inf, math.inf
