"""Finding an equilibrium: the game is put into sequence form, and CFR is run on that."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy

from outplay.engine.call import Call
from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError, StrategyError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.fingerprints import fingerprint
from outplay.game.members import is_hidden
from outplay.game.silence import silently
from outplay.game.spec import spec_of
from outplay.hidden.knowledge import checked_record
from outplay.hidden.strategy import Origin, Strategy, Table, start_hash
from outplay.searches.hidden import cfr, sequence_form
from outplay.searches.hidden.cfr import CFR
from outplay.searches.hidden.sequence_form import COUNT, FIELDS, FIRST, KEY, SEQUENCE_FORM
from outplay.searches.memory import Region, free_memory

BYTES_EACH = 200  # at most, for a sequence or an entry: in the tree, in CFR and in the strategy
# An estimate is so many times too large only once in as many tries.
SURELY = 1000
FIRST_ROOM, GROWTH = 1 << 14, 4
BATCH_ENTRIES = 20_000_000  # that are gone through between two looks at the clock
THREAD_ENTRIES = 200_000  # fewer are not worth a thread


class Report(NamedTuple):
    iterations: int
    exploitability: float
    seconds: float


class TooLarge(StrategyError):
    """The game's tree does not fit."""


class SequenceForm(NamedTuple):
    given: dict[str, Any]  # the registers and arrays that CFR reads
    moves: Region
    odds: Region


def equilibrium(
    game: Game,
    *,
    exploitability: float = 1e-3,
    time: float | None = None,
    threads: int = 1,
    progress: Callable[[Report], object] | None = None,
) -> Strategy:
    """A strategy for the whole of a game of two opposed players, from its start.

    It stops once its exploitability is this low, or the time is up. `progress` receives the
    `iterations`, the `exploitability` and the `seconds` so far, as one named tuple.
    """
    start = opposed_start(game)
    target = arguments.amount("exploitability", exploitability, "the game's own units")
    time = arguments.amount("time", time, "seconds")
    arguments.function("progress", progress)
    if exploitability is None or (target == 0 and time is None):
        raise ArgumentError("exploitability must be above 0, unless there is a time limit")
    state = EngineState(Settings(table_mb=1, threads=arguments.threads(threads)))
    form, seconds = to_sequence_form(state, start, most_entries())

    def is_done(report: Report) -> bool:
        report = report._replace(seconds=report.seconds + seconds)
        if progress:
            progress(report)
        is_late = time is not None and report.seconds >= time
        return is_late or target is None or report.exploitability <= target

    return minimise_regret(state, start, form, is_done)


def opposed_start(game: Game) -> Game:
    arguments.check_game(game, may_hide=True)
    if not is_hidden(game):
        raise ArgumentError(
            f"{type(game).__name__} hides nothing, so its moves need no mixing; use outplay.solve "
            "or outplay.tabulate, or else set HIDDEN = True and define view(player)"
        )
    if game.PLAYERS != 2 or spec_of(game).is_maxn:
        raise ArgumentError("an equilibrium is only for two opposed players; use a Player")
    return silently(game, checked_record, game).start  # type: ignore[no-any-return]


def most_entries() -> int:
    return min(free_memory() // 2 // BYTES_EACH, 1 << 31)


def _too_large(start: Game, size: str, most: int) -> TooLarge:
    return TooLarge(
        f"{type(start).__name__} is too large for an equilibrium: it can be played in {size} ways, "
        f"and half of the free memory holds {most:,}; make the game smaller, or use a Player"
    )


def estimated_size(call: Call, most: float) -> float:
    """The number of ways in which the game can be played. It raises if that is surely too many."""
    call.rng = random.Random(0)
    size: float = call.run(
        SEQUENCE_FORM, sequence_form.estimate_size, rng=call.new_seed()
    ).s.size_estimate
    if size > most:
        raise _too_large(call.game, f"some {size:.0e}", most_entries())
    return size


def to_sequence_form(
    state: EngineState, start: Game, most: int, doubt: float = SURELY
) -> tuple[SequenceForm, float]:
    """With the seconds that it took, once the game was compiled."""

    def build(call: Call) -> tuple[SequenceForm, float]:
        room = min(max(int(2 * estimated_size(call, doubt * most)), FIRST_ROOM), most)
        while not (form := _built(call, room)):
            if room == most:
                raise _too_large(start, f"more than {most:,}", most)
            room = min(GROWTH * room, most)
        return form, perf_counter() - call.started

    moves = contract.listed(start)
    return state.ask(start, moves, build, SEQUENCE_FORM, proving=True, uses_hooks=False)


def _built(call: Call, room: int) -> SequenceForm | None:
    names = "sequence_moves", "stamps", "entry_sequences", "entry_odds", "entry_payoffs"
    lent: dict[str, Any] = {name: Region(8 * room, sparse=True) for name in names}
    chains = 1 << (room // 4).bit_length()
    lent |= {"sets": Region(8 * FIELDS * room, sparse=True), "chains": Region(8 * chains)}
    s = call.run(SEQUENCE_FORM, sequence_form.build, room=room, chain_mask=chains - 1, **lent).s
    given: dict[str, Any] = {
        name: lent[name] for name in ("sets", "entry_sequences", "entry_payoffs")
    }
    given |= {name: getattr(s, name) for name in ("set_count", "sequence_count", "entry_count")}
    return SequenceForm(given, lent["sequence_moves"], lent["entry_odds"]) if s.score else None


class _NoGame(Game):
    """CFR is compiled with this, and so is compiled even if the real rules are not."""

    PLAYERS = 1

    def moves(self) -> list[int]:
        return []

    def perform(self, move: int) -> None:
        """It has none."""

    def value(self) -> tuple[int]:
        return (0,)


def minimise_regret(
    state: EngineState, start: Game, form: SequenceForm, is_done: Callable[[Report], bool]
) -> Strategy:
    def solve(call: Call) -> tuple[Table, float, float]:
        regret, report = _Regret(call, form), Report(0, math.inf, 0.0)
        while not report.iterations or not is_done(report):
            done = report.iterations
            more = max(min(max(done // 16, 10), BATCH_ENTRIES // form.given["entry_count"]), 1)
            value, gain = regret.iterate(done, done + more)
            report = Report(done + more, gain, perf_counter() - call.started)
        return regret.table(), value, gain

    found = state.ask(_NoGame(), [], solve, CFR, proving=True, uses_hooks=False)
    rules = silently(start, fingerprint, start)
    return Strategy(Origin(type(start).__name__, start_hash(start), rules), *found)


class _Regret:
    def __init__(self, call: Call, form: SequenceForm) -> None:
        self._call, self._form, size = call, form, 8 * form.given["sequence_count"]
        useful = form.given["entry_count"] // THREAD_ENTRIES if call.root.entry else 1
        self._threads = max(min(call.state.threads, useful), 1)
        own = {name: Region(size) for name in ("regrets", "behaviour", "plan", "plan_sums")}
        own |= {"gradient": Region(size * self._threads), "best_values": Region(24)}
        self._given: dict[str, Any] = form.given | own
        call.run(CFR, cfr.begin, **self._given)

    def _floats(self, name: str) -> Any:
        return numpy.frombuffer(self._given[name].bytes, float)

    def iterate(self, first: int, end: int) -> tuple[float, float]:
        """The first player's value by the average plans, and their exploitability."""
        if self._threads == 1:
            self._call.run(CFR, cfr.iterate, iteration=first, last_iteration=end, **self._given)
        else:
            for iteration in range(first, end):
                for player in range(2):
                    self._update(self._given | {"player": player, "iteration": iteration})
        self._call.run(CFR, cfr.respond, **self._given)
        one, other, value = self._floats("best_values").tolist()
        return value, max((one + other) / 2, 0.0)

    def _update(self, given: dict[str, Any]) -> None:
        call, threads, entries = self._call, self._threads, given["entry_count"]
        runners = [call.runner(CFR, thread) for thread in range(threads)]
        for row, runner in enumerate(runners):
            first, end = entries * row // threads, entries * (row + 1) // threads
            part = {"gradient_row": row, "first_entry": first, "entry_count": end}
            runner.load(call.root, cfr.add_part, given | part)
        call.run_each(call.root, runners, call.work)
        call.run(CFR, cfr.update_from_parts, gradient_rows=threads, **given)

    def _expected(self, payoffs: Region) -> Any:
        given: dict[str, Any] = {**self._given, "entry_payoffs": payoffs}
        self._call.run(CFR, cfr.expect, **given)
        gradient, behaviour = self._floats("gradient"), self._floats("behaviour")
        found = gradient[: len(behaviour)] * behaviour
        gradient[:] = 0
        return found

    def table(self) -> Table:
        form, given = self._form, self._given
        self._call.run(CFR, cfr.average, **given)
        sets = numpy.frombuffer(given["sets"].bytes, numpy.int64, FIELDS * given["set_count"])
        keys, firsts, counts = (sets[column::FIELDS] for column in (KEY, FIRST, COUNT))
        earned, odds = (
            numpy.add.reduceat(self._expected(one), firsts) if len(keys) else numpy.zeros(0)
            for one in (given["entry_payoffs"], form.odds)
        )
        # The second player's odds have its sign, as its payoffs do. Where they are 0, so are those.
        values = earned / numpy.where(odds, abs(odds), 1.0)
        order = keys.argsort()
        ends = counts[order].cumsum()
        places = numpy.repeat(firsts[order] - ends + counts[order], counts[order])
        places += numpy.arange(len(places))
        moves = numpy.frombuffer(form.moves.bytes, numpy.int64)[places]
        return Table(keys[order], ends, values[order], moves, self._floats("behaviour")[places])
