"""A training run: a game's first network, self-play on threads, and measuring its strength."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy

from outplay.engine.call import Call
from outplay.engine.evaluator import Evaluator
from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.fingerprints import Fingerprint
from outplay.game.states import clone
from outplay.learning import model_file, shapes
from outplay.learning.model import Model, network_of
from outplay.learning.network import Architecture, evaluator_of, refuse_hidden
from outplay.learning.sparring import Sparring
from outplay.learning.survey import Survey, survey
from outplay.learning.symmetries import symmetries
from outplay.learning.transfer import transferred
from outplay.learning.untrained import architecture_for, untrained
from outplay.searches.answers import LimitReached
from outplay.searches.memory import Region
from outplay.searches.self_play import SELF_PLAY
from outplay.searches.self_play.examples import INPUTS
from outplay.searches.self_play.state import LONGEST
from outplay.searches.self_play.td_lambda import self_play
from outplay.searches.simd import HIDDEN

FIRST_RATE, RESUMED_RATE, LAST_RATE = 0.006, 0.002, 0.0002
ALONE_SHARE = 1 / 6  # of those rates, as a lone player's moves differ by little beside its score
STEPS, REPORTS = 100, 10  # the rate falls in so many steps
SPARRING_SHARE = 1 / 20  # of the time, if there is someone to tell
MOST_RECORDS, RECORDS_BYTES, MOST_ACTIVE = 1 << 18, 64 << 20, 512


class TrainingReport(NamedTuple):
    seconds: float
    positions: int  # that have been played
    strength: float  # its share of the points against a fixed opponent; or, alone, its mean value
    games: int  # that were played to measure the strength; with none, it is the last again
    interval: tuple[float, float]  # of 95%, for the strength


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

    It goes on from `start`, if that is given, which may be for a variant of the game. Ctrl-C
    returns what has been learnt so far. Any other exception that ends the learning, such as one
    from `progress`, has that as its `model`.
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
    root, seen = state.ask(game, moves, lambda one: one.root, proving=False), survey(game)
    if start and not network_of(start).misfit(game):
        network = network_of(start)
    else:
        network = untrained(architecture_for(game, root, seen), rng.getrandbits(64))
        network = transferred(network_of(start), network) if start else network
    architecture, evaluator = network.architecture, evaluator_of(network, True)
    rate = RESUMED_RATE if start else FIRST_RATE
    run = _TrainingRun(
        evaluator, architecture, architecture.rules_of(game), seconds, positions, rate, seen, rng
    )
    if progress:
        sparring = Sparring(game, run.model(), seconds * SPARRING_SHARE, seen.length)
        run.report_to(progress, sparring)
    try:
        state.ask(game, moves, run.run, SELF_PLAY, proving=False, evaluator=evaluator)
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
        self._symmetries = numpy.array(symmetries(architecture, seen), numpy.uint32)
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
        runners = [call.runner(SELF_PLAY, n) for n in range(call.state.threads)]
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
            "td_lambda": 0.7 if is_alone else 0.8,
            "discount": 0.995 if is_alone or game.REPEATS else 1.0,
            "longest": LONGEST if is_alone else min(max(4 * self._length, 200), 600),
            "children_a_replay": 3 if is_alone else 20,
        }

    def _memory(self) -> dict[str, Any]:
        architecture = self._architecture
        widths = (getattr(column, "width", 1) for column in shapes.columns(architecture.shape))
        size = INPUTS + min(sum(widths), MOST_ACTIVE) + 1
        count = min(MOST_RECORDS, 1 << (RECORDS_BYTES // (4 * size)).bit_length() - 1)
        (turns := Region(self._symmetries.nbytes)).bytes[: self._symmetries.nbytes] = (
            self._symmetries.tobytes()
        )
        return {
            **{
                "symmetries": turns,
                "symmetry_count": len(self._symmetries),
                "row_count": architecture.rows,
            },
            "examples": Region(4 * size * count, huge=True),
            "targets": Region(8 * architecture.outputs * count, huge=True),
            "gradients": Region(3 * 4 * HIDDEN * architecture.rows),
            "record_count": count,
            "record_size": size,
        }
