"""A player's move in a game with hidden information.

The true position is asked only what its mover knows. Every search starts from other worlds.
"""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

from outplay.engine.call import Call
from outplay.engine.evaluator import Evaluator, evaluator_for
from outplay.engine.queries import Progress
from outplay.engine.state import EngineState
from outplay.errors import ArgumentError, GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.dependencies import dependencies
from outplay.game.members import is_hidden
from outplay.game.moves import in_order
from outplay.game.redeals import has_redeal, redeals
from outplay.game.results import Result, Score, expectation
from outplay.game.spec import spec_of
from outplay.game.states import attributes, exactly
from outplay.hidden import equilibrium, knowledge
from outplay.hidden.ismcts import DRAWING_SHARE, Choice, Simulation, Sprouts, pool_size
from outplay.hidden.strategy import Strategy, advice, require_for
from outplay.hidden.worlds import fall_back
from outplay.play.options import Options
from outplay.play.policies import tempered
from outplay.searches.answers import LimitReached
from outplay.searches.hidden import HISTORIES
from outplay.searches.hidden.ismcts import ISMCTS

T = TypeVar("T")

# A game is small enough for "auto" to find its equilibrium if it can be played in so many ways.
SMALL, SMALL_AS_PYTHON = 500_000, 20_000
MOST_ITERATIONS, MOST_WORK = 2000, 300_000_000  # iterations times ways
KEPT_STRATEGIES = 8  # for one class's rules
PROGRAMS = 4  # that are tried, for one that holds every world


class HiddenMove:
    def __init__(
        self,
        state: EngineState,
        game: Game,
        options: Options,
        set_clock: Callable[[Call, float], None],
        sprouts: Sprouts,
    ) -> None:
        if options.strategy is not None and not is_hidden(game):
            require_for(options.strategy, game)
        if options.method == "alphabeta" or state.oracle:
            raise ArgumentError(
                f"{'a book' if state.oracle else 'alpha-beta'} would use what the players of "
                f'{type(game).__name__} cannot see; use method="auto" or "mcts", with a Strategy '
                "for a book"
            )
        self._state, self._game, self._options, self._set_clock = state, game, options, set_clock
        self._sprouts = sprouts
        self._record = None if has_redeal(game) else knowledge.checked_record(game)
        self._evaluator: Evaluator | None = evaluator_for(options.evaluation, game)

    def prepare(self) -> None:
        if self._strategy() is None:
            self._ask(self._record.start if self._record else self._game, lambda call: None)

    def choose(self, rng: random.Random, progress: Progress | None, started: float) -> Result:
        if (strategy := self._strategy()) is not None:
            drawn = from_strategy(strategy, self._game, rng, started)
            return tempered(drawn, self._options.temperature, rng)
        moves, options = contract.listed(self._game), self._options
        size = pool_size(options.time, options.nodes or options.playouts)
        worlds = [] if self._record else self._redealt(size, rng, started)
        root, last = self._record.start if self._record else worlds[0], False

        def result(call: Call, choice: Choice | None) -> Result:
            move = moves[choice.place] if choice else rng.choice(in_order(moves))
            values = choice.values if choice else (0,) * call.spec.players
            score = expectation(values[contract.turn(self._game)]) if choice else Score()
            depth, seconds = max(call.deepest, 1) if choice else 0, perf_counter() - call.started
            effort = depth, call.total_nodes(), seconds, not call.root.referee
            policy = moves, choice.visits if choice else [1.0] * len(moves)
            return Result(move, score, False, *effort, ([move], values), None, policy)

        def think(call: Call) -> Result | Game:
            call.rng = rng
            self._set_clock(call, started)
            with contextlib.closing(Simulation(call, self._game, size)) as simulation:
                if self._record:
                    simulation.draw_worlds(self._record, self._sprouts)
                elif (misfit := simulation.add_worlds(worlds)) is not None:
                    if last:
                        fall_back(call, "redeal() changes what its rules take for a constant")
                    return misfit
                report = (lambda choice: progress(result(call, choice))) if progress else None
                playouts = len(moves) if len(moves) == 1 else options.playouts
                found = result(call, simulation.run(playouts, report))
            if progress:
                progress(found)
            return found

        for attempt in range(PROGRAMS):
            last = attempt == PROGRAMS - 1
            if isinstance(found := self._ask(root, think), Result):
                return tempered(found, options.temperature, rng)
            root = found
        raise AssertionError

    def _redealt(self, count: int, rng: random.Random, started: float) -> list[Game]:
        seconds, worlds = self._options.time, list[Game]()
        for world in redeals(self._game, contract.turn(self._game), rng):
            worlds.append(world)
            is_late = seconds is not None and perf_counter() > started + seconds * DRAWING_SHARE
            if len(worlds) == count or is_late:
                break
        return worlds

    def _ask(self, root: Game, question: Callable[[Call], T]) -> T:
        searches = (HISTORIES, ISMCTS) if self._record else (ISMCTS,)
        limits: dict[str, Any] = {"nodes": self._options.nodes, "evaluator": self._evaluator}
        moves = contract.listed(root)
        return self._state.ask(
            root, moves, question, *searches, proving=True, uses_hooks=False, **limits
        )

    def _strategy(self) -> Strategy | None:
        """The player's own, or the one that "auto" finds and every player of the process shares."""
        game, options, state = self._game, self._options, self._state
        if options.reach is None and options.strategy is not None:
            return options.strategy
        if not options.proves or options.evaluation or state.settings.counting:
            return None
        if game.PLAYERS != 2 or spec_of(game).is_maxn:
            return None
        try:
            start = (self._record or knowledge.checked_record(game)).start
        except GameError:  # it has a `redeal`, and needs it
            return None
        if not self._record and not knowledge.leads_to(knowledge.checked_record(game), game):
            return None
        known = dependencies(start).notes.setdefault("strategies", {})
        if (key := (exactly(attributes(start)), state.settings.compiled is False)) not in known:
            if len(known) >= KEPT_STRATEGIES:
                known.clear()
            with contextlib.suppress(LimitReached):
                known[key] = _if_small(state, start)
        return known.get(key)  # type: ignore[no-any-return]


def _if_small(state: EngineState, start: Game) -> Strategy | None:
    moves = contract.listed(start)
    is_compiled = state.ask(
        start, moves, lambda call: not call.root.referee, proving=True, uses_hooks=False
    )
    try:
        form, _ = equilibrium.to_sequence_form(
            state, start, SMALL if is_compiled else SMALL_AS_PYTHON, doubt=4
        )
    except (equilibrium.TooLarge, contract.TooDeep):
        return None
    work = MOST_WORK if state.settings.compiled is not False else MOST_WORK // 100
    iterations = min(MOST_ITERATIONS, work // form.given["entry_count"])
    return equilibrium.minimise_regret(state, start, form, lambda one: one.iterations >= iterations)


def from_strategy(strategy: Strategy, game: Game, rng: random.Random, started: float) -> Result:
    moves, shares, value = advice(strategy, game)
    move, values = rng.choices(moves, shares)[0], contract.opposed_values(game, game.turn(), value)
    seconds = perf_counter() - started
    line, policy = ([move], values), (moves, shares)
    return Result(move, expectation(value), False, 0, 0, seconds, False, line, None, policy)
