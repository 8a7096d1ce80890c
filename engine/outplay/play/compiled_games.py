"""A match's games in compiled code, where each player moves at random, by counted playouts, or in a
duel by a search to a depth. The other kinds choose among searches as they go, which is in Python.
"""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import numpy

from outplay.engine.call import Call
from outplay.engine.state import EngineState, Settings
from outplay.errors import CompileError, OutplayError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import place_of
from outplay.game.spec import spec_of
from outplay.game.states import clone, performed
from outplay.play.calibration import STYLES, USUAL
from outplay.play.match_game import Entrant, Fixture, Played
from outplay.play.player import Player, options_of
from outplay.searches import whole_games
from outplay.searches.answers import LimitReached
from outplay.searches.mcts import enough, largest_step
from outplay.searches.memory import Region
from outplay.searches.pvs.state import DEEPEST
from outplay.searches.whole_games import GAME_FIELDS, IS_CUT, LENGTH, MARK, SEAT_FIELDS, WHOLE_GAMES
from outplay.searches.worker import NO_LIMIT

T = TypeVar("T")

LONGEST = 1 << 22  # plies, with chance's
MOST_EXACT = 1e15

_threads = threading.local()


class NotCompiled(OutplayError):
    """These games are to be played move by move."""


class Run(NamedTuple):
    """Random games with numbers in a row."""

    first: int
    games: int
    seed: int


class Endings(NamedTuple):
    """Arrays, with a row for each game."""

    values: Any  # by seat
    lengths: Any
    marks: Any  # a hash of its moves
    is_cut: Any


class Seat(NamedTuple):
    """A player, as `whole_games` takes one."""

    more: int = 0
    most: int = 0
    depth: int = 0


RANDOM = Seat()


def seat_of(player: Entrant) -> Seat | None:
    """None for a player that compiled code cannot stand in for."""
    if type(player) is not Player:
        return None
    options, given = options_of(player)
    if given["compiled"] is False:
        return None
    if options.method == "random":
        return RANDOM
    more = given["evaluation"], given["book"], given["threads"] > 1, options.temperature
    if any(more) or options.time is not None or options.level.epsilon:
        return None
    if options.method == "mcts":
        return Seat(options.nodes or NO_LIMIT // 2, options.playouts or NO_LIMIT)
    if options.method == "auto" and options.depth and not options.nodes:
        return Seat(depth=min(options.depth, DEEPEST))
    return None


def suits(start: Game, players: Sequence[Entrant]) -> bool:
    seats = {*map(seat_of, players)}
    if None in seats or (start.REPEATS and not spec_of(start).has_chance):
        return False
    if any(seat and seat.depth for seat in seats) and not spec_of(start).is_duel:
        return False
    return not is_hidden(start) or seats == {RANDOM}


class _Table:
    """The memory in which one thread plays."""

    def __init__(self) -> None:
        self._state, self._regions = EngineState(Settings(1, compiled=True)), dict[str, Region]()

    def forget(self, megabytes: float) -> None:
        """So that a game does not depend on those that this thread has played before."""
        self._state = EngineState(Settings(megabytes, compiled=True))

    def ask(self, game: Game, question: Callable[[Call], T]) -> T:
        try:
            return self._state.quietly(game, self._ask, game, question)  # type: ignore[no-any-return]
        except CompileError:
            raise NotCompiled from None

    def _ask(self, game: Game, question: Callable[[Call], T]) -> T:
        moves = contract.listed(game)
        return self._state.ask(game, moves, question, WHOLE_GAMES, proving=False)

    def lend(self, **sizes: int) -> dict[str, Any]:
        """Regions of at least so many words."""
        for name, words in sizes.items():
            if name not in self._regions or len(self._regions[name].words) < words:
                self._regions[name] = Region(8 * words, sparse=True)
        return {name: self._regions[name] for name in sizes}

    def play(self, call: Call, games: int, given: dict[str, Any]) -> Endings:
        players = call.spec.players
        lent = self.lend(endings=GAME_FIELDS * games, results=players * games)
        given = given | lent | self._line(call) | {"games": games, "longest": LONGEST}
        if call.run(WHOLE_GAMES, whole_games.play_games, **given).s.score < games:
            raise NotCompiled  # which then says that chance never ends
        rows = numpy.frombuffer(lent["endings"].bytes, numpy.int64, GAME_FIELDS * games)
        values = numpy.frombuffer(lent["results"].bytes, float, players * games)
        columns = (rows[column::GAME_FIELDS].copy() for column in (LENGTH, MARK, IS_CUT))
        return Endings(values.reshape(games, players).copy(), *columns)

    def _line(self, call: Call) -> dict[str, Any]:
        return self.lend(places=LONGEST, kept=2 * call.kept_words) | {"kept_words": call.kept_words}

    def play_one(
        self, call: Call, given: dict[str, Any]
    ) -> tuple[list[Any], tuple[Any, ...], bool]:
        """Its moves, its values, and whether it was cut."""
        endings, moves = self.play(call, 1, given), list[Any]()
        line = self._line(call) | {"last_ply": int(endings.lengths[0])}
        while len(moves) < line["last_ply"]:
            runner = call.run(WHOLE_GAMES, whole_games.trace_game, first_ply=len(moves), **line)
            moves += runner.line()
        values, is_cut = endings.values[0].tolist(), bool(endings.is_cut[0])
        is_whole = all(value.is_integer() and abs(value) < MOST_EXACT for value in values)
        if is_cut or (is_whole and not call.root.is_real):
            return moves, (*map(int, values),), is_cut
        game = clone(call.game)  # whose own floats have more digits
        for move in moves:
            performed(game, move)
        return moves, contract.checked_values(game), False


def _table() -> _Table:
    table: _Table = vars(_threads).get("table") or _Table()
    _threads.table = table
    return table


def _watching(call: Call, abandoned: threading.Event | None) -> None:
    if abandoned is not None:
        call.on_poll = lambda: call.stop() if abandoned.is_set() else None


def play_compiled(
    start: Game,
    players: Sequence[Entrant],
    fixture: Fixture,
    limit: int,
    abandoned: threading.Event | None = None,
) -> tuple[Played, bool]:
    """As `match_game.play`."""
    game, table = clone(start), _table()
    for move in fixture.opening:
        if (place := place_of(move, legal := contract.listed(game))) is None:
            raise NotCompiled  # its rules draw random numbers
        performed(game, legal[place])
    if contract.over(game):
        return Played(fixture.seats, [*fixture.opening], contract.checked_values(game)), False
    seated: list[Any] = [players[number] for number in fixture.seats]
    settings = [options_of(player)[1] for player in seated]
    seed = hash((fixture.seed, *(one["seed"] or 0 for one in settings))) >> 2 & NO_LIMIT - 1
    seats, count = [seat_of(player) or RANDOM for player in seated], len(seated)
    megabytes = min(one["table_mb"] for one in settings if one["method"] != "random")
    if deepens := any(seat.depth for seat in seats):
        table.forget(megabytes)

    def question(call: Call) -> tuple[list[Any], tuple[Any, ...], bool]:
        if deepens and not call.spec.is_duel:  # chance has turned up
            raise NotCompiled
        room = max(int(megabytes * 2**17), largest_step(count))
        lent = table.lend(seats=SEAT_FIELDS * count, tree=room, seats_trees=count * room)
        for at, word in enumerate(itertools.chain(*seats)):
            lent["seats"].words[at] = word
        floor, ceiling = enough(call)
        given = lent | STYLES[USUAL]._asdict() | {"floor": floor, "ceiling": ceiling}
        given |= {"stats": lent["tree"], "room": room, "pause_at": NO_LIMIT, "searches": True}
        given |= {"seed": seed, "dice_seed": fixture.dice >> 2, "limit": limit}
        _watching(call, abandoned)
        return table.play_one(call, given)

    try:
        moves, values, is_cut = table.ask(game, question)
    except LimitReached:
        moves, values, is_cut = [], (0,) * game.PLAYERS, True
    return Played(fixture.seats, [*fixture.opening, *moves], values), is_cut


def _registers(run: Run, limit: int) -> dict[str, Any]:
    return {"first_game": run.first, "seed": run.seed, "dice_seed": run.seed + 1, "limit": limit}


def play_run(
    start: Game,
    players: Sequence[Entrant],
    run: Run,
    limit: int,
    abandoned: threading.Event | None = None,
) -> Endings:
    def question(call: Call) -> Endings:
        _watching(call, abandoned)
        return _table().play(call, run.games, _registers(run, limit))

    return _table().ask(clone(start), question)


class RandomGames(Sequence[Played]):
    """They take no memory: each is played again when it is looked at."""

    def __init__(self, start: Game, runs: list[Run], limit: int, seats: Any, marks: Any) -> None:
        self._start, self._seed, self._limit = start, runs[0].seed, limit
        self._numbers = numpy.concatenate([run.first + numpy.arange(run.games) for run in runs])
        self._seats, self._marks = seats, marks

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, at: int) -> Played: ...
    @overload
    def __getitem__(self, at: slice) -> list[Played]: ...
    def __getitem__(self, at: int | slice) -> Played | list[Played]:
        places = range(len(self))[at]
        return self._played([places])[0] if isinstance(places, int) else self._played(places)

    def __iter__(self) -> Iterator[Played]:
        for first in range(0, len(self), 256):
            yield from self[first : first + 256]

    def _played(self, places: Sequence[int]) -> list[Played]:
        def one(call: Call, place: int) -> Played:
            run = Run(int(self._numbers[place]), 1, self._seed)
            moves, values, _ = table.play_one(call, _registers(run, self._limit))
            if table.lend(endings=GAME_FIELDS)["endings"].words[MARK] != self._marks[place]:
                raise OutplayError("the rules have changed since the match, so its moves are lost")
            return Played((*self._seats[place].tolist(),), moves, values)

        table = _table()
        return table.ask(clone(self._start), lambda call: [one(call, place) for place in places])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and [*self] == [*other]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, ([*self],)
