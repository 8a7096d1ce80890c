"""Drawing up a match's games, and having them played, here or on an executor."""

from __future__ import annotations

import contextlib
import functools
import pickle
import queue
import random
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from typing import Any, NamedTuple

from outplay.errors import ArgumentError, OutplayError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import in_order
from outplay.game.redeals import dealt_afresh, is_freshly_shuffled
from outplay.game.spec import spec_of
from outplay.game.states import clone, performed
from outplay.parallel import executors
from outplay.parallel.workers import Packer, Parcel, dumps
from outplay.play import compiled_games
from outplay.play.compiled_games import RANDOM, NotCompiled, Run, play_compiled, play_run, seat_of
from outplay.play.match_game import Entrant, Fixture, Played, name_of, play
from outplay.play.player import Player, options_of
from outplay.play.seatings import games_each, seatings
from outplay.play.standings import Drawn, Standings, of_games, of_runs

OPENING = 2  # plies
TRIES = 200  # for an opening that is new, and leaves the game unfinished
WAIT_SECONDS = 0.1  # at a time, as not every wait is woken by Ctrl-C
FEW_RANDOM_GAMES = 1000  # are over before the rules could be compiled
RUNS, LONGEST_RUN = 50, 1 << 14  # into which random games are cut, and the games of one

Starts = Game | Iterable[Game] | Callable[[random.Random], Game]
Job = tuple[Game, Any]  # a start, and a Fixture or a Run


def match(
    game: Starts,
    players: Iterable[Entrant],
    *,
    games: int = 100,
    opening: int | None = None,
    seed: int = 0,
    executor: Any = None,
    progress: Callable[[int, int], object] | None = None,
    limit: int = 2000,
) -> Standings:
    """Plays each opening of random plies in every seating order, or in a balanced share of many.

    `game` may also be a list of starting positions, or a function from a `random.Random` to one.
    An opening is two plies by default, or none with hidden information, where games vary anyway.
    A player is a `Player`, or a function from a game to a move. If all are the same, each game has
    an opening and dice of its own. A game is a draw once the players have made `limit` moves.
    `progress` receives the number of games played, and the total. Whatever exception ends the match
    has the games that were finished as its `standings`.
    """
    arguments.function("progress", progress)
    rng = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    starts = _starts(game, rng)
    first = next(starts)
    entrants, count = _checked_players(first, players), arguments.needed("games", games, 1)
    opening = (0 if is_hidden(first) else OPENING) if opening is None else opening
    plies, limit = arguments.needed("opening", opening, 0), arguments.needed("limit", limit, 1)
    if executor is not None:
        executors.check_executor(executor)
    size, names = len(entrants), [*map(name_of, entrants)]
    each = games_each(size, count)
    total, session = -(-count // each) * each, _Session(entrants, executor, progress)
    has_one_start = isinstance(game, Game) and not is_freshly_shuffled(game)
    is_compiled = compiled_games.suits(first, entrants)
    is_random = {*map(seat_of, entrants)} == {RANDOM}

    if is_compiled and is_random and has_one_start and total >= FEW_RANDOM_GAMES:
        step, luck = min(total // RUNS, LONGEST_RUN), rng.getrandbits(60)
        runs = [Run(at, min(step, total - at), luck) for at in range(0, total, step)]
        orders = seatings(size, count, rng)
        tally = functools.partial(of_runs, first, names, runs, orders, limit + plies)
        with contextlib.suppress(NotCompiled):
            return session.hold(play_run, [(first, run) for run in runs], limit + plies, tally)

    shared = 1 if _is_self_play(entrants) else each
    draw = _draw(first, starts, total // shared, plies, rng, is_random)
    jobs: list[Job] = []
    for start, moves, dice in draw:
        for _ in range(shared):
            if not len(jobs) % each:
                orders = seatings(size, count, rng)
            jobs.append(
                (start, Fixture(orders[len(jobs) % each], moves, dice, rng.getrandbits(64)))
            )
    is_compiled = is_compiled and not is_random
    if not is_compiled and (executor is None or isinstance(executor, futures.ThreadPoolExecutor)):
        session.to_prepare = first
    tally = functools.partial(of_games, names, [Drawn(*job) for job in jobs], shared)
    return session.hold(_play_compiled if is_compiled else play, jobs, limit, tally)


def _starts(given: Any, rng: random.Random) -> Iterator[Game]:
    """Without end. Each is checked, and is a copy."""
    if isinstance(given, Game) and is_freshly_shuffled(given):
        given = functools.partial(dealt_afresh, given)
    if isinstance(given, Game | type | str) or not (isinstance(given, Iterable) or callable(given)):
        given = [given]
    if isinstance(given, Iterable) and not (given := [*given]):
        raise ArgumentError("the list of starting positions is empty")
    seats = set[int]()

    def checked(game: Any) -> Game:
        arguments.check_game(game, may_hide=True)
        if not contract.listed(start := clone(game)):
            raise ArgumentError("the game is over, so there is nothing to play")
        if len(seats.union([start.PLAYERS])) > 1:
            raise ArgumentError("every starting position must seat the same number of players")
        seats.add(start.PLAYERS)
        return start  # type: ignore[no-any-return]

    listed = [*map(checked, given)] if isinstance(given, list) else None
    while True:
        yield from listed or [checked(given(random.Random(rng.getrandbits(64))))]


def _checked_players(game: Game, players: Any) -> list[Entrant]:
    if not isinstance(players, Iterable) or isinstance(players, str):
        raise ArgumentError(f"players must be a list, with one for each seat, not {players!r}")
    entrants = [*players]
    for player in entrants:
        if not isinstance(player, Player) and (not callable(player) or isinstance(player, type)):
            raise ArgumentError(
                f"a player is a Player(), or a function from a game to a move, not {player!r}"
            )
    if len(entrants) != game.PLAYERS:
        raise ArgumentError(f"this game seats {game.PLAYERS}, but players has {len(entrants)}")
    return entrants


def _is_self_play(entrants: list[Entrant]) -> bool:
    def identity(player: Entrant) -> object:
        if type(player) is not Player:
            return id(player)
        return {name: one for name, one in options_of(player)[1].items() if name != "seed"}

    return all(identity(player) == identity(entrants[0]) for player in entrants)


def _draw(
    first: Game, others: Iterator[Game], count: int, plies: int, rng: random.Random, is_random: bool
) -> Iterator[tuple[Game, list[Any], int]]:
    """Each start, with an opening and a seed for the dice."""
    sources: dict[int, Iterator[list[Any]]] = {}
    for number in range(count):
        start = next(others) if number else first
        if id(start) not in sources:
            sources[id(start)] = _openings(start, plies, rng, is_random)
        yield start, next(sources[id(start)]), rng.getrandbits(64)


def _openings(start: Game, plies: int, rng: random.Random, is_random: bool) -> Iterator[list[Any]]:
    """They differ for as long as new ones are easily found. A position that comes again is reached
    by the same moves, so that a repeated game is seen to be one.

    To pick among them would load the dice. So with chance, or random players, all are taken.
    """

    def tried() -> tuple[Game, list[Any]]:
        game, moves = clone(start), list[Any]()
        for _ in range(plies):
            moves += Game.roll(game, rng)
            if legal := in_order(contract.listed(game)):
                moves.append(rng.choice(legal))
                performed(game, moves[-1])
        return game, moves

    def unfinished() -> Iterator[tuple[Game, list[Any]]]:
        return (pair for _ in range(TRIES) if contract.listed((pair := tried())[0]))

    if plies and not any(unfinished()):
        raise ArgumentError(f"the game is over within opening={plies} plies; make that fewer")
    is_taken = not plies or is_random or spec_of(start).allows_chance
    seen, lines = set[Any](), dict[Any, list[Any]]()
    while True:
        if is_taken:
            yield tried()[1] if plies else []
            continue
        mark, found = None, None
        for game, moves in unfinished():
            mark, found = contract.identity(game), moves
            if mark not in seen:
                break
        else:
            seen.clear()
        if found is not None:
            seen.add(mark)
            yield lines.setdefault(mark, found)


def _play_compiled(*given: Any, **more: Any) -> tuple[Played, bool]:
    with contextlib.suppress(NotCompiled):
        return play_compiled(*given, **more)
    return play(*given, **more)


class _Session:
    """It has jobs done by a function such as `play`, and keeps their results by their numbers."""

    def __init__(
        self, players: list[Entrant], executor: Any, progress: Callable[[int, int], object] | None
    ) -> None:
        self._players, self._executor, self._progress = players, executor, progress
        self.to_prepare: Game | None = None

    def hold(
        self,
        work: Callable[..., Any],
        jobs: Sequence[Job],
        limit: int,
        tally: Callable[[dict[int, Any]], Standings],
    ) -> Standings:
        results: dict[int, Any] = {}
        sizes, done = [getattr(job, "games", 1) for _, job in jobs], 0
        total = sum(sizes)

        def record(number: int, result: Any) -> None:
            nonlocal done
            results[number], done = result, done + sizes[number]
            if self._progress:
                self._progress(done, total)

        try:
            for player in self._players:  # or each thread would calibrate, and hinder the others
                if self.to_prepare is not None and isinstance(player, Player):
                    player.prepare(self.to_prepare)
            if self._executor is None:
                for number, (start, job) in enumerate(jobs):
                    record(number, work(start, self._players, job, limit))
            else:
                self._spread(work, jobs, limit, results, record)
            return tally(results)
        except NotCompiled:
            raise
        except BaseException as error:
            vars(error)["standings"] = found = tally(results) if results else None
            if found:
                error.add_note(
                    f"Its .standings holds the {len(found.games)} games that were finished."
                )
            raise

    def _spread(
        self,
        work: Callable[..., Any],
        jobs: Sequence[Job],
        limit: int,
        results: dict[int, Any],
        record: Callable[[int, Any], None],
    ) -> None:
        """Records each job as it ends. After an error, others that have ended join `results`."""
        executor, abandoned = self._executor, threading.Event()
        if executors.is_client(executor):
            executor = executor.get_executor(pure=False)
        is_local, sent = isinstance(executor, futures.ThreadPoolExecutor), dict[int, _Sent]()
        try:
            players = b"" if is_local else dumps(self._players)
            for start, _ in () if is_local else jobs:
                if id(start) not in sent:
                    sent[id(start)] = _Sent(work, Packer().pack([start]), players)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise ArgumentError(f"the players cannot be sent to a worker: {error}") from None
        waiting: dict[futures.Future[Any], int] = {}
        ended = queue.Queue[futures.Future[Any]]()
        try:
            for number, (start, job) in enumerate(jobs):
                here = functools.partial(work, start, self._players, abandoned=abandoned)
                future = executor.submit(here if is_local else sent[id(start)].do, job, limit)
                waiting[future] = number
                future.add_done_callback(ended.put)
            while waiting:
                try:
                    future = ended.get(timeout=WAIT_SECONDS)
                except queue.Empty:
                    continue
                record(waiting[future], future.result())
                del waiting[future]
        except (futures.CancelledError, futures.BrokenExecutor) as error:
            raise OutplayError(f"the executor gave the match up: {error!r}") from None
        finally:
            for future, number in waiting.items():
                if not future.cancel() and future.done() and future.exception() is None:
                    results[number] = future.result()
            abandoned.set()


class _Sent(NamedTuple):
    """For another process."""

    work: Callable[..., Any]
    start: Parcel
    players: bytes

    def do(self, job: Any, limit: int) -> Any:
        return self.work(self.start.open()[0], pickle.loads(self.players), job, limit)
