"""Every position of a game, solved. docs/formats.md describes the format."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from outplay.engine.call import Call
from outplay.engine.queries import legal_moves
from outplay.engine.state import EngineState, Settings
from outplay.errors import ArgumentError, CompileError, GameError, NotInTablebase, SlowGameWarning
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.results import Score
from outplay.game.states import clone
from outplay.searches.answers import REPORT_SECONDS
from outplay.searches.memory import free_memory, physical_memory
from outplay.searches.tablebase_index import length_for
from outplay.storage import paths
from outplay.storage.books import sketches
from outplay.storage.tablebases.contents import About, Contents, Found, Section
from outplay.storage.tablebases.file import pieces, read, read_file, write
from outplay.storage.tablebases.listing import Graph, Report, enumerate_positions
from outplay.storage.tablebases.recognition import CHILDREN, Recogniser, first_fault, rules_of
from outplay.storage.tablebases.solving import solve_graph

Progress = Callable[[int, int | None], object]


class Tablebase:
    """The result of every position that can be reached from one. `tabulate` makes it."""

    def __init__(self, recogniser: Recogniser, path: Path | None = None) -> None:
        if not isinstance(recogniser, Recogniser):
            raise ArgumentError(
                "a Tablebase comes from outplay.tabulate(game), or from Tablebase.load(path)"
            )
        self._recogniser, self._path = recogniser, path
        self._contents = recogniser.contents

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Tablebase:
        """Opens a file that `save` wrote. A large one is read only as it is needed."""
        file = paths.named(path, "a tablebase")
        recogniser = Recogniser(*read_file(file), f"the tablebase {file}")
        return Tablebase(recogniser, file.absolute())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Only with `force` does it replace a file that is not a tablebase."""
        file = paths.named(path, "a tablebase")
        write(file, self._pieces(), force)

    def _pieces(self) -> Iterator[bytes | memoryview]:
        return pieces(self._contents, self._recogniser.sketch(), self._recogniser.rules)

    def __len__(self) -> int:
        return self._contents.about.positions

    @property
    def counts(self) -> dict[str, int] | None:
        """The positions that are won, drawn and lost for the player to move. None with chance."""
        about = self._contents.about
        draws = about.positions - about.wins - about.losses
        return (
            None if about.has_chance else {"win": about.wins, "draw": draws, "loss": about.losses}
        )

    @property
    def longest(self) -> int | None:
        """The plies of the longest win. None with chance."""
        return None if self._contents.about.has_chance else self._contents.about.longest

    def __contains__(self, game: Game) -> bool:
        return self._find(game) is not None

    def score(self, game: Game) -> Score:
        """For the player to move. Where chance is to move, it is for the first player."""
        return self._contents.score(game, self._require(game))

    def best_move(self, game: Game) -> Any:
        """The first move that keeps the score and leads towards it, or None if the game is over."""
        self._require(game)
        if not (moves := contract.listed(game := contract.rewound(game))):
            return None
        contract.turn(game)
        return moves[self._contents.best(game, self._recogniser.after(game, moves))[0]]

    def _find(self, game: Game) -> Found | None:
        arguments.check_game(game)
        return self._recogniser.find(game)

    def _require(self, game: Game) -> Found:
        if (found := self._find(game)) is None:
            raise NotInTablebase(
                "this position is not in the tablebase: it cannot be reached from the one that "
                "was tabulated"
            )
        if not self._contents.beats_the_clock(game, found):
            raise NotInTablebase(
                "the tablebase has no result for this position, as a move clock could end the game "
                "first; Engine(book=table).solve(game) allows for the clock"
            )
        return found

    def __repr__(self) -> str:
        about = self._contents.about
        game = sketches.described(about.game, about.parameters)
        return f"<Tablebase of {game}: {len(self):,} positions>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._path and not self._recogniser.has_accepted:
            return Tablebase.load, (self._path,)
        return tablebase_from, (b"".join(self._pieces()),)


def recogniser_of(table: Tablebase) -> Recogniser:
    return table._recogniser


def tablebase_from(content: bytes) -> Tablebase:
    return Tablebase(Recogniser(*read("the pickle", content), "the tablebase"))


def tabulate(
    game: Game,
    *,
    merge: bool = False,
    memory_mb: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Tablebase:
    """Solves every position that can be reached from this one. Endless play is a draw.

    `merge` keeps one position for each `table_key()`. `progress` receives the number of positions
    found and None, and then the number solved and the total.
    """
    arguments.check_game(game)
    game = contract.rewound(game)
    moves, settings = legal_moves(clone(game)), Settings(0.01, arguments.threads(threads))
    arguments.function("progress", progress)
    megabytes = arguments.amount("memory_mb", memory_mb, "MiB")
    if megabytes == 0:
        raise ArgumentError("memory_mb must be a positive number of MiB, not 0")
    budget = free_memory() // 2 if memory_mb is None else physical_memory()
    budget = budget if megabytes is None else min(budget, int(megabytes * 2**20))
    report = _now_and_then(progress)

    def ask(call: Call) -> Graph:
        return enumerate_positions(call, bool(merge), budget, report)

    try:
        graph = (state := EngineState(settings._replace(hashes_stably=True))).ask(
            game, moves, ask, proving=True
        )
    except CompileError as error:
        message = f"{error}\nIt is tabulated as plain Python, which is far slower."
        warnings.warn(message, SlowGameWarning, stacklevel=2)
        graph = EngineState(settings._replace(compiled=False)).ask(game, moves, ask, proving=True)
    contents = _contents(graph, game, solve_graph(state, graph, game, report))
    to_try = math.inf if graph.has_merged else CHILDREN
    if graph.is_loose and (fault := first_fault(contents, clone(game), to_try)):
        alike = "with the same table_key()" if merge else "whose attributes are equal"
        raise GameError(
            f"the rules tell apart positions {alike}, which a tablebase cannot: {fault}"
        )
    if progress:
        progress(contents.about.positions, contents.about.positions)
    return Tablebase(
        Recogniser(contents, None, rules_of(contents, game), "the tablebase", clone(game))
    )


def _now_and_then(progress: Progress | None) -> Report:
    due = perf_counter() + REPORT_SECONDS

    def report(done: int, total: int | None) -> None:
        nonlocal due
        if progress and perf_counter() >= due:
            progress(done, total)
            due = perf_counter() + REPORT_SECONDS

    return report


def _contents(graph: Graph, game: Game, outcomes: dict[str, int]) -> Contents:
    positions = graph.counts["positions"]
    homes = graph.counts["homes"]
    hash_scheme = graph.hash_scheme
    about = About(
        game=type(game).__name__,
        parameters=sketches.parameters(game),
        players=game.PLAYERS,
        is_maxn=graph.is_maxn,
        has_chance=bool(graph.chances),
        is_whole=not (graph.is_real or graph.has_chance),
        is_banked=graph.is_banked,
        positions=positions,
        row_count=graph.counts["row_count"],
        homes=homes,
        hash_scheme=hash_scheme,
        **outcomes,
    )
    index = Section(graph.arrays["index"], 2 * length_for(homes, positions))
    return Contents(about, index, Section(graph.arrays["rows"], about.row_count * graph.row_words))


Tablebase.__module__, tablebase_from.__module__ = "outplay", "outplay.pickles"
