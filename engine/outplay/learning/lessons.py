"""Running self-play for a time, on threads, and saying how it goes."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from outplay.errors import ArgumentError
from outplay.kernel.rows import HIDDEN
from outplay.learning.planning import plan_for, untrained
from outplay.learning.sparring import Sparring
from outplay.model import arguments, contract
from outplay.model.fingerprints import Fingerprint
from outplay.model.game import Game
from outplay.model.states import clone
from outplay.networks import shapes, storage
from outplay.networks.model import Model, network_of
from outplay.networks.surveying import Survey, survey
from outplay.runtime.halts import LimitReached
from outplay.runtime.memory import Region
from outplay.runtime.networks import Loan, loan
from outplay.searches.selfplay import SELF_PLAY
from outplay.searches.selfplay.learner import INPUTS, LONGEST
from outplay.searches.selfplay.playing import practise
from outplay.session.searcher import Searcher, Settings
from outplay.session.session import Session

FIRST_RATE, RESUMED_RATE, LAST_RATE = 0.003, 0.001, 0.0001
ALONE_SHARE = 1 / 3  # of those rates, as a lone player's moves differ by little beside its score
STEPS, REPORTS = 100, 10  # the rate falls in so many steps
SPARRING_SHARE = 1 / 20  # of the time, if there is someone to tell
MOST_RECORDS, RECORDS_BYTES, MOST_ACTIVE = 1 << 18, 64 << 20, 512


class Lesson(NamedTuple):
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
    progress: Callable[[Lesson], object] | None = None,
) -> Model:
    """Learns an evaluation by self-play from this position, for `time` seconds after compiling,
    or instead for so many `positions`.

    It goes on from `start`, if that is given. Ctrl-C returns what has been learnt so far. Any
    other exception that ends the learning, such as one from `progress`, has that as its `model`.
    """
    arguments.check_game(game)
    arguments.function("progress", progress)
    if (seconds := arguments.amount("time", time, "seconds")) is None:
        raise ArgumentError(f"time must be a finite number of seconds, not {time!r}")
    positions = arguments.count("positions", positions, least=1)
    if not (start is None or isinstance(start, Model)):
        raise ArgumentError(f"start must be an outplay.Model, not {start!r}")
    luck = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    searcher = Searcher(Settings(1, arguments.threads(threads), compiled=True))
    if not (moves := contract.listed(game := clone(game))):
        raise ArgumentError("the game is over, so there is nothing to learn")
    if start:
        network_of(start).require_for(game)
    binding, seen = searcher.ask(game, moves, lambda one: one.binding, proving=False), survey(game)
    plan = network_of(start).plan if start else plan_for(game, binding, seen)
    lent = loan(network_of(start) if start else untrained(plan, luck.getrandbits(64)), True)
    rate = RESUMED_RATE if start else FIRST_RATE
    course = _Course(lent, plan.rules_of(game), seconds, positions, rate, seen, luck)
    if progress:
        sparring = Sparring(game, course.model(), seconds * SPARRING_SHARE, seen.length)
        course.report_to(progress, sparring)
    try:
        searcher.ask(game, moves, course.run, SELF_PLAY, proving=False, loan=lent)
    except KeyboardInterrupt:
        if not course.has_begun:
            raise
    except BaseException as error:
        vars(error)["model"] = course.model() if course.has_learnt else None
        if course.has_learnt:
            error.add_note("Its .model holds what had been learnt.")
        raise
    return course.model()


class _Course:
    """It outlasts a restart, which comes if the game must be compiled with more room."""

    def __init__(
        self,
        lent: Loan,
        rules: Fingerprint,
        seconds: float,
        budget: int | None,
        rate: float,
        seen: Survey,
        luck: random.Random,
    ) -> None:
        """A `budget` of positions replaces the seconds."""
        self._loan, self._seconds, self._budget, self._first_rate = lent, seconds, budget, rate
        self._length, self._luck, self._rules = seen.length, luck, rules
        self._step, self._positions, self._spent = 0, 0, 0.0
        self._report: Callable[[], object] | None = None
        self._memories: list[dict[str, Any]] = []
        self.has_begun = False

    @property
    def has_learnt(self) -> bool:
        return self._step > 0

    def model(self) -> Model:
        network = storage.rounded(self._loan.plan, self._loan.registers["network"].bytes)
        return Model(network._replace(rules=self._rules))

    def report_to(self, progress: Callable[[Lesson], object], sparring: Sparring) -> None:
        def report() -> None:
            strength = sparring.strength(self.model(), self._step / STEPS)
            progress(Lesson(self._spent, self._positions, *strength))

        self._report = report

    def run(self, session: Session) -> None:
        call, binding, self.has_begun = session.call, session.binding, True
        runners = [
            call.resources.runner(binding, SELF_PLAY, n) for n in range(call.resources.threads)
        ]
        self._memories = self._memories or [self._memory() for _ in runners]
        started, before, manner = (
            perf_counter() - self._spent,
            self._positions,
            self._manner(session),
        )
        while self._step < STEPS:
            rate = self._first_rate * (LAST_RATE / self._first_rate) ** (self._step / STEPS)
            rate *= ALONE_SHARE if session.game.PLAYERS == 1 else 1
            if self._budget is None:
                call.deadline = started + self._seconds * (self._step + 1) / STEPS
            else:
                call.node_limit = self._budget * (self._step + 1) // STEPS - before
            for runner, memory in zip(runners, self._memories, strict=True):
                own = {"rate": rate, "luck": 1 + self._luck.getrandbits(60)}
                runner.load(binding, practise, manner | memory | own)
            with contextlib.suppress(LimitReached):
                call.run_each(binding, runners, call.work)
            self._step, self._positions = self._step + 1, before + call.nodes
            self._spent = perf_counter() - started
            if self._report and self._step % (STEPS // REPORTS) == 0:
                self._report()

    def _manner(self, session: Session) -> dict[str, Any]:
        """Chance brings variety enough. A discount favours progress where a game could go on."""
        game, is_alone = session.game, session.game.PLAYERS == 1
        return {
            "opening": min(self._length // 2, 14) * (not session.has_chance),
            "slips": (0 if is_alone else 30) if session.has_chance else 60,
            "patience": 0.7,
            "discount": 0.995 if is_alone or game.REPEATS else 1.0,
            "longest": LONGEST if is_alone else min(max(4 * self._length, 200), 600),
        }

    def _memory(self) -> dict[str, Any]:
        plan = self._loan.plan
        widths = (getattr(column, "width", 1) for column in shapes.columns(plan.shape))
        size = INPUTS + min(sum(widths), MOST_ACTIVE) + 1
        count = min(MOST_RECORDS, 1 << (RECORDS_BYTES // (4 * size)).bit_length() - 1)
        return {
            "examples": Region(4 * size * count, huge=True),
            "targets": Region(8 * plan.outputs * count, huge=True),
            "slopes": Region(3 * 4 * HIDDEN * plan.rows),
            "record_count": count,
            "record_size": size,
        }
