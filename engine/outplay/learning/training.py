"""A training run: a game's first network, self-play on threads, and measuring its strength."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Callable
from statistics import fmean
from time import perf_counter
from typing import Any, NamedTuple

import numpy

from outplay.engine.call import Call
from outplay.engine.evaluator import Evaluator
from outplay.engine.runner import Root
from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError, GameError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.fingerprints import Fingerprint
from outplay.game.spec import spec_of
from outplay.game.states import clone, is_immutable, own_value
from outplay.game.trials import logs_in
from outplay.learning import model_file, shapes
from outplay.learning.model import Model, network_of
from outplay.learning.network import Architecture, Network, evaluator_of, refuse_hidden
from outplay.learning.survey import Survey, shape_of, survey
from outplay.play.match_game import Fixture, play, shares_of
from outplay.play.player import Player
from outplay.searches.answers import LimitReached
from outplay.searches.memory import Region
from outplay.searches.nnue import BIAS, BLANK, FIRST_HEAD
from outplay.searches.numbers import LARGEST, within_bounds
from outplay.searches.simd import HIDDEN
from outplay.searches.td_lambda import INPUTS, LONGEST, TD_LAMBDA, self_play
from outplay.storage.hash_scheme import hash_scheme_for

FIRST_RATE, RESUMED_RATE, LAST_RATE = 0.003, 0.001, 0.0001
ALONE_SHARE = 1 / 3  # of those rates, as a lone player's moves differ by little beside its score
STEPS, REPORTS = 100, 10  # the rate falls in so many steps
SPARRING_SHARE = 1 / 20  # of the time, if there is someone to tell
MOST_RECORDS, RECORDS_BYTES, MOST_ACTIVE = 1 << 18, 64 << 20, 512


class TrainingReport(NamedTuple):
    seconds: float
    positions: int  # that have been played
    strength: float  # its share of the points against a fixed opponent; or, alone, its mean value
    games: int  # that were played to measure the strength; with none, it is the last again


def learn(
    game: Game,
    *,
    time: float = 60,
    positions: int | None = None,
    threads: int = 1,
    start: Model | None = None,
    seed: int | None = None,
    progress: Callable[[TrainingReport], object] | None = None,
) -> Model:
    """Learns an evaluation by self-play from this position, for `time` seconds after compiling,
    or instead for so many `positions`.

    It goes on from `start`, if that is given. Ctrl-C returns what has been learnt so far. Any
    other exception that ends the learning, such as one from `progress`, has that as its `model`.
    """
    arguments.check_game(game, may_hide=True)
    refuse_hidden(game)
    arguments.function("progress", progress)
    if (seconds := arguments.amount("time", time, "seconds")) is None:
        raise ArgumentError(f"time must be a finite number of seconds, not {time!r}")
    positions = arguments.count("positions", positions, least=1)
    if not (start is None or isinstance(start, Model)):
        raise ArgumentError(f"start must be an outplay.Model, not {start!r}")
    rng = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    state = EngineState(Settings(1, arguments.threads(threads), compiled=True))
    if not (moves := contract.listed(game := clone(game))):
        raise ArgumentError("the game is over, so there is nothing to learn")
    if start:
        network_of(start).require_for(game)
    root, seen = state.ask(game, moves, lambda one: one.root, proving=False), survey(game)
    architecture = network_of(start).architecture if start else architecture_for(game, root, seen)
    evaluator = evaluator_of(
        network_of(start) if start else untrained(architecture, rng.getrandbits(64)), True
    )
    rate = RESUMED_RATE if start else FIRST_RATE
    run = _TrainingRun(
        evaluator, architecture, architecture.rules_of(game), seconds, positions, rate, seen, rng
    )
    if progress:
        sparring = Sparring(game, run.model(), seconds * SPARRING_SHARE, seen.length)
        run.report_to(progress, sparring)
    try:
        state.ask(game, moves, run.run, TD_LAMBDA, proving=False, evaluator=evaluator)
    except KeyboardInterrupt:
        if not run.has_begun:
            raise
    except BaseException as error:
        vars(error)["model"] = run.model() if run.has_learnt else None
        if run.has_learnt:
            error.add_note("Its .model holds what had been learnt.")
        raise
    return run.model()


class _TrainingRun:
    """It outlasts a restart, which comes if the game must be compiled with more room."""

    def __init__(
        self,
        evaluator: Evaluator,
        architecture: Architecture,
        rules: Fingerprint,
        seconds: float,
        budget: int | None,
        rate: float,
        seen: Survey,
        rng: random.Random,
    ) -> None:
        """A `budget` of positions replaces the seconds."""
        self._evaluator, self._architecture = evaluator, architecture
        self._seconds, self._budget, self._first_rate = seconds, budget, rate
        self._length, self._luck, self._rules = seen.length, rng, rules
        self._step, self._positions, self._spent = 0, 0, 0.0
        self._report: Callable[[], object] | None = None
        self._memories: list[dict[str, Any]] = []
        self.has_begun = False

    @property
    def has_learnt(self) -> bool:
        return self._step > 0

    def model(self) -> Model:
        network = model_file.rounded(self._architecture, self._evaluator.registers["network"].bytes)
        return Model(network._replace(rules=self._rules))

    def report_to(self, progress: Callable[[TrainingReport], object], sparring: Sparring) -> None:
        def report() -> None:
            strength = sparring.strength(self.model(), self._step / STEPS)
            progress(TrainingReport(self._spent, self._positions, *strength))

        self._report = report

    def run(self, call: Call) -> None:
        root, self.has_begun = call.root, True
        runners = [call.runner(TD_LAMBDA, n) for n in range(call.state.threads)]
        self._memories = self._memories or [self._memory() for _ in runners]
        started = perf_counter() - self._spent
        before = self._positions
        schedule = self._schedule(call)
        while self._step < STEPS:
            rate = self._first_rate * (LAST_RATE / self._first_rate) ** (self._step / STEPS)
            rate *= ALONE_SHARE if call.game.PLAYERS == 1 else 1
            if self._budget is None:
                call.deadline = started + self._seconds * (self._step + 1) / STEPS
            else:
                call.node_limit = self._budget * (self._step + 1) // STEPS - before
            for runner, memory in zip(runners, self._memories, strict=True):
                own = {"rate": rate, "rng": 1 + self._luck.getrandbits(60)}
                runner.load(root, self_play, schedule | memory | own)
            with contextlib.suppress(LimitReached):
                call.run_each(root, runners, call.work)
            self._step, self._positions = self._step + 1, before + call.nodes
            self._spent = perf_counter() - started
            if self._report and self._step % (STEPS // REPORTS) == 0:
                self._report()

    def _schedule(self, call: Call) -> dict[str, Any]:
        """Chance brings variety enough. A discount favours progress where a game could go on."""
        game, is_alone = call.game, call.game.PLAYERS == 1
        return {
            "opening": min(self._length // 2, 14) * (not call.spec.has_chance),
            "epsilon": (0 if is_alone else 30) if call.spec.has_chance else 60,
            "td_lambda": 0.7,
            "discount": 0.995 if is_alone or game.REPEATS else 1.0,
            "longest": LONGEST if is_alone else min(max(4 * self._length, 200), 600),
        }

    def _memory(self) -> dict[str, Any]:
        architecture = self._architecture
        widths = (getattr(column, "width", 1) for column in shapes.columns(architecture.shape))
        size = INPUTS + min(sum(widths), MOST_ACTIVE) + 1
        count = min(MOST_RECORDS, 1 << (RECORDS_BYTES // (4 * size)).bit_length() - 1)
        return {
            "examples": Region(4 * size * count, huge=True),
            "targets": Region(8 * architecture.outputs * count, huge=True),
            "gradients": Region(3 * 4 * HIDDEN * architecture.rows),
            "record_count": count,
            "record_size": size,
        }


# The network that a game is to have, before it has learnt anything.


FEW_RESULTS = 3  # a game with more has margins
NARROW = 0.4  # of the usual margin in random play: a win by so much is most of a win


def architecture_for(game: Game, root: Root, seen: Survey) -> Architecture:
    shape, name = shape_of(seen), type(game).__name__
    advice = "give it an outplay_features() that returns the numbers that matter"
    if not shape:
        raise GameError(f"nothing that a model can read varies in {name}; {advice}")
    if excess := model_file.excess(shape):
        if logs := logs_in(game):
            advice = f"have perform() empty the record of the moves in {logs}, or {advice}"
        raise GameError(f"a position of {name} has {excess}, which is the limit; {advice}")
    constants = hash_scheme_for(root, False).settings
    settings = (*((n, label) for n, label in constants if is_immutable(own_value(game, n))),)
    kind = name, game.PLAYERS, not spec_of(game).is_maxn
    by_hook = contract.has_hook(game, "outplay_features")
    middle, spread, has_margins = _range(game, seen)
    return Architecture(
        *kind, settings, by_hook, shape, middle, max(spread, 1 / LARGEST), has_margins
    )


def _range(game: Game, seen: Survey) -> tuple[float, float, bool]:
    """The middle, the spread, and whether the game has margins."""
    if game.PLAYERS == 1:
        start = within_bounds(contract.checked_values(game)[0])
        finals = (within_bounds(final) for (final,) in seen.finals if abs(final) < math.inf)
        gains = [abs(final - start) for final in finals]
        return 0.0, fmean(gains or [0]) or 1.0, True
    ended = (final for line, final in zip(*seen, strict=True) if contract.over(line[-1]))
    values = [float(within_bounds(one)) for final in ended for one in final if abs(one) < math.inf]
    if len({*values}) > FEW_RESULTS:
        middle = fmean(values) if spec_of(game).is_maxn else 0.0
        return middle, NARROW * fmean(abs(value - middle) for value in values), True
    most = float(within_bounds(contract.best_result(game) or 1))
    low, high = (min(values), max(values)) if len({*values}) > 1 else (-most, most)
    return (low + high) / 2, (high - low) / 2, False


def untrained(architecture: Architecture, seed: int) -> Network:
    weights = numpy.random.default_rng(seed).normal(0, 0.05, (architecture.rows, HIDDEN))
    weights[BLANK], weights[BIAS] = 0, 0.1
    weights[FIRST_HEAD : architecture.first_input] /= 4
    return Network(architecture, weights.astype(numpy.float32).tobytes())


# A model's strength, against an opponent that never changes.


PLAYOUTS, MOST_GAMES, LIMIT = 200, 100, 1000
LEAST_MOVE_SECONDS = 0.005


class Sparring:
    """The model looks one ply ahead. Its opponents run so many playouts of MCTS for each move, or
    fewer if one game from each seat would then take more than all the `seconds`."""

    def __init__(self, game: Game, model: Model, seconds: float, plies: int) -> None:
        self._game, self._seconds = game, seconds
        self._spent, self._last = 0.0, 0.0
        pace = max(seconds / (game.PLAYERS * plies), LEAST_MOVE_SECONDS)
        self._others = [Player(pace, nodes=PLAYOUTS, method="mcts", table_mb=1)] * (
            game.PLAYERS - 1
        )
        for player in self._players(model):  # so that they compile before the clock starts
            player.prepare(game)

    def _players(self, model: Model) -> list[Player]:
        return [Player(depth=1, evaluation=model, table_mb=1), *self._others]

    def strength(self, model: Model, progress: float) -> tuple[float, int]:
        """And the number of games played for it. If that share of the seconds is spent already, it
        is the last figure again; but the finished model is always tried."""
        started, left = perf_counter(), progress * self._seconds - self._spent
        if left < 0 and progress < 1:
            return self._last, 0
        players = self._players(model)
        seats = self._game.PLAYERS
        due = started + left
        found: list[float] = []
        while not found or len(found) % seats or (len(found) < MOST_GAMES and perf_counter() < due):
            order = tuple((seat + len(found)) % seats for seat in range(seats))
            seed = random.Random(len(found)).getrandbits(64)
            played, _ = play(self._game, players, Fixture(order, [], seed, seed), LIMIT)
            found.append(shares_of(played)[order.index(0)] if seats > 1 else played.values[0])
        self._spent += perf_counter() - started
        self._last = sum(one / len(found) for one in found)  # their own sum could overflow
        return self._last, len(found)
