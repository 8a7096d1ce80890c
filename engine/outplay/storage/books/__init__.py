"""Solved positions, kept in a file. docs/formats.md describes the format."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Self

from outplay.engine.state import EngineBase, EngineState, Settings, state_of
from outplay.errors import ArgumentError, GameError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.scores import MAX_PLY
from outplay.game.spec import spec_of
from outplay.storage import paths

if TYPE_CHECKING:
    from outplay.storage.books.builder import Progress
    from outplay.storage.books.lookup import Reader


class Book:
    """Exact results for one game, in one SQLite file. The file is made by the first `build`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        from outplay.storage.books.database import Store
        from outplay.storage.books.lookup import Reader

        self._store = Store(paths.named(path, "a book"))
        self._reader = Reader(self._store)

    def build(
        self,
        game: Game,
        *,
        plies: int,
        executor: Any = None,
        engine: EngineBase | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Solves every position within `plies` of the game's, but for those already in the book.

        `progress` receives the number of positions that are saved, and the number wanted.
        """
        from outplay.storage.books.builder import Builder

        arguments.check_game(game)
        if spec_of(game).allows_chance:
            raise GameError("a book cannot hold a game with chance; outplay.tabulate(game) can")
        reach = arguments.count("plies", plies, least=0)
        if reach is None or reach > MAX_PLY:
            raise ArgumentError(f"plies must be from 0 to {MAX_PLY}, not {plies!r}")
        arguments.function("progress", progress)
        if engine is not None and not isinstance(engine, EngineBase):
            raise ArgumentError(f"engine must be an outplay.Engine, not {engine!r}")
        state = state_of(engine) if engine else EngineState(Settings())
        Builder(self._reader, game, progress).build(reach, state, executor)
        return self

    def close(self) -> None:
        """Lets go of the file, until the book is next used."""
        self._store.close()

    def __len__(self) -> int:
        return self._store.count()

    def __repr__(self) -> str:
        return f"Book({str(self._store.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Book, (self._store.path,)


def reader_of(book: Book) -> Reader:
    return book._reader


Book.__module__ = "outplay"  # for pickles
