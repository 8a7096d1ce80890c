"""Drawing up a match's games, and having them played, here or on an executor."""

from __future__ import annotations

import functools
import itertools
import math
import pickle
import queue
import random
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any

from outplay.errors import ArgumentError, OutplayError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import in_order
from outplay.game.states import clone, performed
from outplay.parallel import executors
from outplay.parallel.workers import Packer, Parcel, dumps
from outplay.play.match_game import Entrant, Fixture, Played, name_of, play
from outplay.play.player import Player
from outplay.play.standings import Standings

OPENING = 2  # plies
TRIES = 200  # for an opening that is new, and leaves the game unfinished
WAIT_SECONDS = 0.1  # at a time, as not every wait is woken by Ctrl-C

Results = dict[int, tuple[Played, bool]]


def match(
    game: Game,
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

    An opening is two plies by default, or none with hidden information, where games vary anyway.
    A player is a `Player`, or a function from a game to a move. A game is a draw once the players
    have made `limit` moves. `progress` receives the number of games played, and the total.
    Whatever exception ends the match has the games that were finished as its `standings`.
    """
    arguments.check_game(game, may_hide=True)
    arguments.function("progress", progress)
    entrants = _checked_players(game, players)
    opening = (0 if is_hidden(game) else OPENING) if opening is None else opening
    count, plies = arguments.needed("games", games, 1), arguments.needed("opening", opening, 0)
    rng = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    limit, start, size = arguments.needed("limit", limit, 1), clone(game), len(entrants)
    if not contract.listed(game):
        raise ArgumentError("the game is over, so there is nothing to play")
    each, fixtures = games_each(size, count), []
    for moves in _openings(start, -(-count // each), plies, rng):
        dice = rng.getrandbits(64)
        for seats in seatings(size, count, rng):
            fixtures.append(Fixture(seats, moves, dice, rng.getrandbits(64)))
    results: Results = {}

    def standings() -> Standings:
        return Standings(start, [*map(name_of, entrants)], results, each, len(fixtures))

    def record(number: int, result: tuple[Played, bool]) -> None:
        results[number] = result
        if progress:
            progress(len(results), len(fixtures))

    try:
        if executor is None or isinstance(executor, futures.ThreadPoolExecutor):
            for player in entrants:
                if isinstance(player, Player):  # or each thread would calibrate, and hinder others
                    player.prepare(start)
        if executor is None:
            for number, fixture in enumerate(fixtures):
                record(number, play(start, entrants, fixture, limit))
        else:
            _spread(executor, start, entrants, fixtures, limit, results, record)
        return standings()
    except BaseException as error:
        vars(error)["standings"] = standings() if results else None
        if results:
            error.add_note(f"Its .standings holds the {len(results)} games that were finished.")
        raise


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


def _openings(start: Game, count: int, plies: int, rng: random.Random) -> Iterator[list[Any]]:
    """They differ for as long as new ones are easily found. A position that comes again is
    reached by the same moves, so that a repeated game is seen to be one."""
    seen: set[Any] = set()
    lines: dict[Any, list[Any]] = {}
    for _ in range(count):
        found = None
        for _ in range(TRIES if plies else 1):
            game, moves = clone(start), []
            for _ in range(plies):
                moves += Game.roll(game, rng)
                if legal := in_order(contract.listed(game)):
                    moves.append(rng.choice(legal))
                    performed(game, moves[-1])
            if contract.listed(game):
                found, mark = moves, contract.identity(game)
                if mark not in seen:
                    break
        else:
            seen.clear()
        if found is None:
            raise ArgumentError(f"the game is over within opening={plies} plies; make that fewer")
        seen.add(mark)
        yield lines.setdefault(mark, found)


def _spread(
    executor: Any,
    start: Game,
    players: list[Entrant],
    fixtures: list[Fixture],
    limit: int,
    results: Results,
    record: Callable[[int, tuple[Played, bool]], None],
) -> None:
    """Records each game as it ends. After an error, the others that have ended join `results`."""
    executors.check_executor(executor)
    if executors.is_client(executor):
        executor = executor.get_executor(pure=False)
    abandoned = threading.Event()
    job: Callable[..., Any] = functools.partial(play, start, players, abandoned=abandoned)
    if not isinstance(executor, futures.ThreadPoolExecutor):
        try:
            job = _Sent(Packer().pack([start]), dumps(players))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise ArgumentError(f"the players cannot be sent to a worker: {error}") from None
    waiting: dict[futures.Future[Any], int] = {}
    ended = queue.SimpleQueue[futures.Future[Any]]()
    try:
        for number, fixture in enumerate(fixtures):
            waiting[future := executor.submit(job, fixture, limit)] = number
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


class _Sent:
    """`play` in another process."""

    def __init__(self, start: Parcel, players: bytes) -> None:
        self._start, self._players = start, players

    def __call__(self, fixture: Fixture, limit: int) -> tuple[Played, bool]:
        return play(self._start.open()[0], pickle.loads(self._players), fixture, limit)


# Who sits where, in the games of one opening.
#
# It is not enough for each player to have each seat. To move just after a weak player is a gain
# too.


Seats = tuple[int, ...]

FEW_ORDERS = 24  # are all played, however few games are asked for


def games_each(players: int, games: int) -> int:
    """Every order of the players, unless that alone would more than double the match."""
    if (orders := math.factorial(players)) <= max(FEW_ORDERS, 2 * games):
        return orders
    return players * (1 + players % 2)


def seatings(players: int, games: int, rng: random.Random) -> list[Seats]:
    """In each run of as many games as there are players, every player has every seat."""
    if games_each(players, games) == math.factorial(players):
        tables = [(0, *rest) for rest in itertools.permutations(range(1, players))]
        return [table[shift:] + table[:shift] for table in tables for shift in range(players)]
    names = rng.sample(range(players), players)
    return [tuple(names[number] for number in row) for row in _williams_design(players)]


def _williams_design(size: int) -> list[list[int]]:
    """Latin squares in which each number comes just after each other equally often.

    E. J. Williams, "Experimental designs balanced for the estimation of residual effects of
    treatments", 1949.
    """
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
    rows = [[(number + shift) % size for number in zigzag] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows
