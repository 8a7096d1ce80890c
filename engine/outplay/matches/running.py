"""Drawing up a match's games, and having them played, here or on an executor."""

from __future__ import annotations

import pickle
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any

from outplay.api.player import Player
from outplay.batches import cluster
from outplay.batches.workers import Packer, Parcel, dumps
from outplay.errors import ArgumentError, OutplayError
from outplay.matches.games import Entrant, Fixture, Played, name_of, play
from outplay.matches.standings import Standings
from outplay.model import arguments, contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.states import clone, performed

TRIES = 200  # for an opening that is new, and leaves the game unfinished


def match(
    game: Game,
    players: Iterable[Entrant],
    *,
    games: int = 100,
    opening: int = 2,
    seed: int = 0,
    executor: Any = None,
    progress: Callable[[int, int], object] | None = None,
    limit: int = 2000,
) -> Standings:
    """Plays each opening of random plies from every rotation of the seats.

    A player is a `Player`, or a function from a game to a move. A game is a draw once the players
    have made `limit` moves. `progress` receives the number of games played, and the total.
    """
    arguments.check_game(game)
    arguments.function("progress", progress)
    entrants = _checked_players(game, players)
    count, plies = arguments.needed("games", games, 1), arguments.needed("opening", opening, 0)
    luck = random.Random(arguments.count("seed", seed, least=-(1 << 128)))
    limit, start, size = arguments.needed("limit", limit, 1), clone(game), len(entrants)
    if not contract.listed(game):
        raise ArgumentError("the game is over, so there is nothing to play")
    fixtures = []
    for moves in _openings(start, -(-count // size), plies, luck):
        dice = luck.getrandbits(64)
        for shift in range(size):
            seats = tuple((seat + shift) % size for seat in range(size))
            fixtures.append(Fixture(seats, moves, dice, luck.getrandbits(64)))

    for player in (
        entrants if executor is None or isinstance(executor, futures.ThreadPoolExecutor) else ()
    ):
        if isinstance(player, Player):  # or each thread would calibrate, and hinder the others
            player.prepare(start)
    results: dict[int, tuple[Played, bool]] = {}
    for number, result in _results(start, entrants, fixtures, limit, executor):
        results[number] = result
        if progress:
            progress(len(results), len(fixtures))
    numbers = range(len(fixtures))
    cut = [number for number in numbers if results[number][1]]
    return Standings(start, [*map(name_of, entrants)], [results[n][0] for n in numbers], cut)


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


def _openings(start: Game, count: int, plies: int, luck: random.Random) -> Iterator[list[Any]]:
    """They differ for as long as new ones are easily found."""
    seen: set[Any] = set()
    for _ in range(count):
        found = None
        for _ in range(TRIES if plies else 1):
            game, moves = clone(start), []
            for _ in range(plies):
                moves += Game.roll(game, luck)
                if legal := in_order(contract.listed(game)):
                    moves.append(luck.choice(legal))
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
        yield found


def _results(
    start: Game, players: list[Entrant], fixtures: list[Fixture], limit: int, executor: Any
) -> Iterator[tuple[int, tuple[Played, bool]]]:
    """Each game with its number, as it ends."""
    if executor is None:
        yield from enumerate(play(start, players, fixture, limit) for fixture in fixtures)
        return
    cluster.check_executor(executor)
    if cluster.is_client(executor):
        executor = executor.get_executor(pure=False)
    job: tuple[Any, ...] = play, start, players
    if not isinstance(executor, futures.ThreadPoolExecutor):
        try:
            job = (_Sent(Packer().pack([start]), dumps(players)),)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise ArgumentError(f"the players cannot be sent to a worker: {error}") from None
    waiting: dict[futures.Future[Any], int] = {}
    try:
        for number, fixture in enumerate(fixtures):
            waiting[executor.submit(*job, fixture, limit)] = number
        while waiting:
            for future in futures.wait(waiting, 0.1, futures.FIRST_COMPLETED).done:
                yield waiting.pop(future), future.result()
    except (futures.CancelledError, futures.BrokenExecutor) as error:
        raise OutplayError(f"the executor gave the match up: {error!r}") from None
    finally:
        for future in waiting:
            future.cancel()


class _Sent:
    """`play` in another process."""

    def __init__(self, start: Parcel, players: bytes) -> None:
        self._start, self._players = start, players

    def __call__(self, fixture: Fixture, limit: int) -> tuple[Played, bool]:
        return play(self._start.open()[0], pickle.loads(self._players), fixture, limit)
