"""The engine: its arguments, its lock and its limits."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from outplay.batches import solve_stream
from outplay.errors import ArgumentError, OutplayError
from outplay.guards.referee import Referee
from outplay.guards.trials import vet
from outplay.model import arguments, contract
from outplay.model.game import Game
from outplay.model.moves import as_key
from outplay.model.results import Line, Result, Score
from outplay.runtime.resources import Resources
from outplay.runtime.tasks import Session, StartAgain
from outplay.session.lines import LineFinder, final_result, legal_moves, snapshot
from outplay.session.session import EITHER, TO_A_DEPTH, TO_THE_END, Answer, Kernels, Root

if TYPE_CHECKING:
    from outplay.books import Book
    from outplay.books.consulting import Consultant

T = TypeVar("T")
Progress = Callable[[Result], object]

MOST_THREADS = 256
RETRIES_SHARE = 1 / 50  # of a time limit, for asking one question again to see if chance decides it


class Engine:
    """A search, with a table that it keeps between calls.

    Threads may share an engine: their calls take turns.
    """

    def __init__(
        self,
        table_mb: float = 64,
        threads: int = 1,
        compiled: bool | None = None,
        book: Book | str | os.PathLike[str] | None = None,
    ) -> None:
        megabytes = arguments.amount("table_mb", table_mb, "MiB")
        if not megabytes:
            raise ArgumentError(f"table_mb must be a positive number of MiB, not {table_mb!r}")
        count = arguments.count("threads", threads, least=1)
        if count is None or count > MOST_THREADS:
            raise ArgumentError(f"threads must be from 1 to {MOST_THREADS}, not {threads!r}")
        if compiled not in (None, True, False):
            raise ArgumentError(f"compiled must be True, False or None, not {compiled!r}")
        self._resources = Resources(megabytes, count, compiled)
        self._book: Consultant | None = None
        if book is not None:
            from outplay.books import consulting  # books are built on engines

            self._book = consulting.Consultant(book)
        self._lock = threading.RLock()
        self._session: Session | None = None

    def solve(
        self,
        game: Game,
        *,
        weak: bool = False,
        time: float | None = None,
        nodes: int | None = None,
        progress: Progress | None = None,
        seed: int | None = None,
    ) -> Result:
        """Searches to the end of the game. `weak` finds only win, draw or loss."""
        return self._best(game, None, True, bool(weak), time, nodes, progress, seed)

    def search(
        self,
        game: Game,
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        progress: Progress | None = None,
        seed: int | None = None,
    ) -> Result:
        """Searches deeper and deeper until a limit. With none, that is the game's `DEPTH`."""
        unlimited = depth is None and time is None and nodes is None
        if unlimited:
            depth = arguments.count("DEPTH", getattr(game, "DEPTH", None), least=0)
        depth = arguments.count("depth", depth, least=0)
        return self._best(
            game, depth, unlimited and depth is None, False, time, nodes, progress, seed
        )

    def analyse(
        self,
        game: Game,
        *,
        depth: int | None = None,
        time: float | None = None,
        progress: Progress | None = None,
    ) -> dict[Any, Score]:
        """Every legal move's score, for the player who makes it. With no limit, they are exact."""
        scores = self._scores(game, depth, time, progress)
        return {as_key(move): score for move, score in scores}

    def _scores(
        self, game: Game, depth: int | None, time: float | None, progress: Progress | None = None
    ) -> list[tuple[Any, Score]]:
        depth = arguments.count("depth", depth, least=1)
        limited = depth is not None or time is not None
        arguments.function("progress", progress)
        moves = legal_moves(game)

        book = self._book if depth is None and moves else None
        if book is not None:
            arguments.amount("time", time, "seconds")
            if answers := book.answers(game, moves):
                return [(moves[answer.place], answer.score) for answer in answers]

        def ask(root: Root) -> list[tuple[Any, Score]]:
            if book is not None:
                root = book.guide(root)
            if progress:
                root.report = lambda answer: progress(self._result(root, answer, False))
            answers = root.analyse(depth, limited)
            return [(root.moves[answer.place], root.told(answer).score) for answer in answers]

        kernels = TO_A_DEPTH if limited else TO_THE_END
        return self._ask(game, moves, ask, kernels, time) if moves else []

    def solve_many(
        self, games: Iterable[Game], *, weak: bool = False, executor: Any = None
    ) -> list[Result]:
        """Solves each game, and gives the results in the same order.

        `executor` is a `concurrent.futures.Executor` or a Dask `Client`, whose workers then solve.
        """
        return list(solve_stream(self, games, weak, executor, promptly=False))

    def prepare(self, game: Game) -> None:
        """Compiles or loads the game now, so that no later search has to."""
        self._ask(game, legal_moves(game), lambda root: None, EITHER)

    def stop(self) -> None:
        """Ends the running call, which returns its best answer so far. Any thread may call this."""
        if session := self._session:
            session.stop()

    def clear(self) -> None:
        """Forgets everything that earlier searches found."""
        with self._lock:
            self._refuse_if_busy()
            self._resources.clear()

    def _idle(self) -> Engine:
        """This engine, or a stand-in for a progress function to use while this one searches."""
        if not self._session:
            return self
        spare = Engine(compiled=self._resources.compiled)
        spare._resources.warned = self._resources.warned
        return spare

    def _refuse_if_busy(self) -> None:
        if self._session:
            raise OutplayError("this engine is in the middle of a search; use another one here")

    def _ask(
        self,
        game: Game,
        moves: list[Any],
        question: Callable[[Root], T],
        kernels: Kernels,
        time: float | None = None,
        nodes: int | None = None,
    ) -> T:
        """Asks with the engine to itself. The clock starts once the solving or searching kernels
        are ready, and again if the game has to be compiled anew. Chance is an error in any
        question that may solve, and otherwise a warning."""
        if time is not None or nodes is not None:
            time = arguments.amount("time", time, "seconds")
            nodes = arguments.count("nodes", nodes, least=0)
        resources = self._resources
        with self._lock:
            self._refuse_if_busy()
            stopped = False
            while True:
                try:
                    self._session = session = Session(resources)
                    resources.table.calls += 1
                    binding = resources.bind(game, moves)
                    referee = binding.referee
                    vet(game, referee.surroundings if referee else None)
                    for solving in kernels:
                        for thread in range(resources.threads):
                            resources.runner(binding, solving, thread)
                    session.started, session.node_limit = perf_counter(), nodes
                    session.deadline = None if time is None else session.started + time
                    session.stopped |= stopped
                    if referee is None:
                        return question(Root(session, binding))
                    referee.strict = kernels != TO_A_DEPTH
                    if time is not None:
                        referee.patience = time * RETRIES_SHARE
                    return self._refereed(question, Root(session, binding), referee)
                except StartAgain:
                    stopped = session.stopped
                finally:
                    self._session = None

    def _refereed(self, question: Callable[[Root], T], root: Root, referee: Referee) -> T:
        with referee.surroundings.playing():
            answer = question(root)
        if referee.chance:
            self._warn_of_chance(root.game, referee.chance)
        return answer

    def _warn_of_chance(self, game: Game, chance: str) -> None:
        message = f"{chance}. The search has seen only some of what may happen, and proves nothing"
        self._resources.warn(game, message, RuntimeWarning, "chance")

    def _finished(self, game: Game, solving: bool, weak: bool) -> Result:
        referee = Referee(game, strict=solving)
        with referee.surroundings.playing():
            referee.values(game)
            result = final_result(game, weak)
        if referee.chance:
            self._warn_of_chance(game, referee.chance)
            result.score, result.exact = Score(None, result.score.value), False
        return result

    def _best(
        self,
        game: Game,
        depth: int | None,
        solving: bool,
        weak: bool,
        time: float | None,
        nodes: int | None,
        progress: Progress | None,
        seed: int | None,
    ) -> Result:
        arguments.function("progress", progress)
        seed = seed if seed is None else arguments.count("seed", seed, least=-(1 << 128))
        moves = legal_moves(game)
        if not moves:
            return self._finished(game, solving, weak)

        book = self._book if depth is None else None  # a depth must score as minimax does
        if book is not None:
            arguments.amount("time", time, "seconds")
            arguments.count("nodes", nodes, least=0)
            if known := book.result(self, game, moves, weak, seed):
                if progress:
                    progress(known)
                return known

        def ask(root: Root) -> Result:
            if book is not None:
                root = book.guide(root)
            root.seed = seed
            if progress:
                root.report = lambda answer: progress(self._result(root, answer, weak))
            answer = root.solve_within_limits(weak) if solving else root.search(depth)
            drawn = seed is not None and answer.depth is not None  # by the search, at each depth
            if (seed is not None or game.PLAYERS == 1) and not drawn:
                answer = root.break_tie(answer, weak)
            result = self._result(root, answer, weak)
            if progress and solving:
                progress(result)
            return result

        unlimited = time is None and nodes is None
        kernels = TO_A_DEPTH if not solving else TO_THE_END if unlimited else EITHER
        return self._ask(game, moves, ask, kernels, time, nodes)

    def _result(self, root: Root, answer: Answer, weak: bool) -> Result:
        session, binding, move = root.session, root.binding, root.moves[answer.place]
        game, referee = snapshot(self._resources, binding), binding.referee
        rules = referee.surroundings if referee else binding.entry
        line: Line | LineFinder = LineFinder(self, game, move, answer, weak, rules)
        if referee and referee.chance:  # no line can be expected
            answer, mover = root.told(answer), contract.turn(game)
            values = answer.values or contract.opposed_values(game, mover, answer.score.value or 0)
            line = [move], values
        depth = session.deepest if answer.depth is None else answer.depth
        seconds, compiled = perf_counter() - session.started, binding.entry is not None
        return Result(
            move, answer.score, answer.exact, depth, session.total_nodes(), seconds, compiled, line
        )
