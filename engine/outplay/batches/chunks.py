"""Cutting a stream of positions into chunks that each take about the same time."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from time import perf_counter

from outplay.errors import ArgumentError
from outplay.model.game import Game
from outplay.model.states import clone

CHUNK_SECONDS = 0.1
LARGEST_CHUNK = 4096


class Chunker:
    """Starts small, because nothing is known yet of how hard the positions are.

    A generator may go on to play in a game that it has given, so its games are copied.
    """

    def __init__(self, games: Iterable[Game], least: int = 1) -> None:
        try:
            self._games = iter(games)
        except TypeError:
            kind = type(games).__name__
            raise ArgumentError(f"games must be a list or other iterable, not {kind}") from None
        self._size = self._least = least
        self._copies = not isinstance(games, Sized)
        self._failure: Exception | None = None

    def take(self) -> list[Game]:
        """The next chunk, which is empty at the end. A slow source gets a short one."""
        chunk: list[Game] = []
        if self._failure:
            return chunk
        due, size = perf_counter() + CHUNK_SECONDS, self._size
        try:
            for game in self._games:
                chunk.append(clone(game) if self._copies and isinstance(game, Game) else game)
                if len(chunk) >= size or perf_counter() > due:
                    break
        except Exception as error:
            self._failure = error
        return chunk

    def learn(self, count: int, seconds: float, least: int = 1) -> None:
        fitting = int(count * CHUNK_SECONDS / max(seconds, 1e-6))
        self._size = max(
            min(fitting, max(2 * count, self._size), LARGEST_CHUNK), self._least, least
        )

    def finish(self) -> None:
        """Raises what the source raised, now that the positions before it have their answers."""
        if self._failure:
            raise self._failure
