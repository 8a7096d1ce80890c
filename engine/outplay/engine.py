"""The engine, and the functions that use a default one."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any, TypeVar

from outplay import arguments
from outplay.compiler.schemas import Misfit
from outplay.errors import ArgumentError, OutplayError
from outplay.game import Game
from outplay.kernel import contract
from outplay.kernel.scores import MAX_PLY, finished
from outplay.kernel.worker import PERFT
from outplay.results import Line, Result, Score
from outplay.runtime.batches import solve_states
from outplay.runtime.resources import Binding, Resources
from outplay.runtime.root import Answer, Root, decode
from outplay.runtime.session import LimitReached, Session, StartAgain
from outplay.states import attributes, clone, position, shallow_clone
from outplay.undoing import check_revert

T = TypeVar("T")
Progress = Callable[[Result], object]

MOST_THREADS = 256
_GROUP = 4096  # positions that `solve_many` packs at a time


class Engine:
    """A search, with a table that it keeps between calls.

    Threads may share an engine: their calls take turns.
    """

    def __init__(
        self, table_mb: float = 64, threads: int = 1, compiled: bool | None = None, book: Any = None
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
        self._book = book
        self._lock = threading.RLock()
        self._session: Session | None = None
        self._reverts: set[type] = set()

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
        self, game: Game, *, depth: int | None = None, time: float | None = None
    ) -> dict[Any, Score]:
        """Every legal move's score, for the player who makes it. With no limit, they are exact."""
        depth = arguments.count("depth", depth, least=1)
        limited = depth is not None or time is not None
        moves = _legal_moves(game)

        def ask(root: Root) -> dict[Any, Score]:
            return {moves[answer.place]: answer.score for answer in root.analyse(depth, limited)}

        return self._ask(game, moves, ask, [not limited], time) if moves else {}

    def solve_many(
        self, games: Iterable[Game], *, weak: bool = False, executor: Any = None
    ) -> list[Result]:
        """Solves each game, and gives the results in the same order."""
        remaining, results = iter(games), list[Result]()
        while group := list(itertools.islice(remaining, _GROUP)):
            while group:
                solved = self._solve_run(group, bool(weak))
                results += solved
                del group[: len(solved)]
        return results

    def prepare(self, game: Game) -> None:
        """Compiles or loads the game now, so that no later search has to."""
        self._ask(game, _legal_moves(game), lambda root: None, [True, False])

    def stop(self) -> None:
        """Ends the running call, which returns its best answer so far. Any thread may call this."""
        if session := self._session:
            session.stop()

    def clear(self) -> None:
        """Forgets everything that earlier searches found."""
        with self._lock:
            self._refuse_if_busy()
            self._resources.clear()

    def _refuse_if_busy(self) -> None:
        if self._session:
            raise OutplayError("this engine is in the middle of a search; use another one here")

    def _ask(
        self,
        game: Game,
        moves: list[Any],
        question: Callable[[Root], T],
        kernels: list[bool],
        time: float | None = None,
        nodes: int | None = None,
    ) -> T:
        """Asks with the engine to itself. The clock starts once the solving or searching kernels
        are ready, and again if the game has to be compiled anew."""
        time = arguments.amount("time", time, "seconds")
        nodes = arguments.count("nodes", nodes, least=0)
        resources = self._resources
        if type(game) not in self._reverts and hasattr(game, "revert"):
            check_revert(game)
            self._reverts.add(type(game))
        with self._lock:
            self._refuse_if_busy()
            stopped = False
            while True:
                try:
                    self._session = session = Session(resources)
                    resources.table.calls += 1
                    binding = resources.bind(game)
                    for solving in kernels:
                        for thread in range(resources.threads):
                            resources.runner(binding, solving, thread)
                    session.started, session.node_limit = perf_counter(), nodes
                    session.deadline = None if time is None else session.started + time
                    session.stopped |= stopped
                    return question(Root(session, binding, moves))
                except StartAgain:
                    stopped = session.stopped
                finally:
                    self._session = None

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
        if progress is not None and not callable(progress):
            raise ArgumentError(f"progress must be a function, not {progress!r}")
        seed = seed if seed is None else arguments.count("seed", seed, least=-(1 << 128))
        moves = _legal_moves(game)
        if not moves:
            return _final_result(game, weak)

        def ask(root: Root) -> Result:
            if progress:
                root.report = lambda answer: progress(self._result(root, answer, weak))
            answer = root.solve_within_limits(weak) if solving else root.search(depth)
            if seed is not None or game.PLAYERS == 1:
                answer = root.break_tie(answer, weak, seed)
            result = self._result(root, answer, weak)
            if progress and solving:
                progress(result)
            return result

        kernels = [solving] if time is None and nodes is None else [False, True][: 1 + solving]
        return self._ask(game, moves, ask, kernels, time, nodes)

    def _result(self, root: Root, answer: Answer, weak: bool) -> Result:
        session, move = root.session, root.moves[answer.place]
        line = _LineFinder(self, _snapshot(root.game, root.binding), move, answer, weak)
        depth = session.deepest if answer.depth is None else answer.depth
        seconds, compiled = perf_counter() - session.started, root.binding.entry is not None
        return Result(
            move, answer.score, answer.exact, depth, session.total_nodes(), seconds, compiled, line
        )

    def _solve_run(self, games: list[Game], weak: bool) -> list[Result]:
        """Solves the first game, and as many of the next as share its compiled program."""
        first = games[0]
        arguments.check_game(first)
        if first.PLAYERS != 2 or not first.ZERO_SUM or len(games) == 1 or self._book is not None:
            return [self.solve(first, weak=weak)]

        def ask(root: Root) -> list[Result]:
            states = list(_states_like(root.binding, games))
            if len(states) < 2:
                return []
            results, timed = [], bool(first.QUICKEST_WIN)
            solved = solve_states(root.session, root.binding, states, weak)
            for game, (raw, place, nodes, depth, seconds) in zip(games, solved, strict=False):
                if place < 0:
                    results.append(_final_result(game, weak))
                    continue
                score, move = decode(raw, True, True, timed, weak), [*game.moves()][place]
                answer = Answer(place, raw, score, True, None)
                line = _LineFinder(self, _snapshot(game, root.binding), move, answer, weak)
                results.append(Result(move, score, True, depth, nodes, seconds, True, line))
            return results

        try:
            return self._ask(first, [], ask, [True]) or [self.solve(first, weak=weak)]
        except LimitReached:
            return [self.solve(game, weak=weak, nodes=0) for game in games]


def _legal_moves(game: Game) -> list[Any]:
    arguments.check_game(game)
    moves: list[Any] = []
    contract.moves(game, moves)
    return moves


def _final_result(game: Game, weak: bool) -> Result:
    values = contract.checked_values(game)
    raw = finished(values[contract.turn(game)], 0)
    score = decode(raw, True, True, bool(game.QUICKEST_WIN), weak)
    return Result(None, score, True, 0, 0, 0.0, False, ([], values))


def _snapshot(game: Game, binding: Binding) -> Game:
    flat = binding.entry and binding.entry.program.packer.is_flat
    return shallow_clone(game) if flat else clone(game)


def _states_like(binding: Binding, games: list[Game]) -> Iterator[bytes]:
    if binding.entry is None or binding.entry.program.packer.parameters:
        return
    kind, admits, pack = (
        type(binding.game),
        binding.entry.watch.admits,
        binding.entry.program.packer.pack,
    )
    try:
        for game in games:
            if type(game) is not kind or not admits(game, attributes(game)):
                return
            yield pack(game)
    except Misfit:
        return


class _LineFinder:
    """Works out a result's line, by searching each position along it. The table makes that quick."""

    __slots__ = ("answer", "engine", "game", "move", "weak")

    def __init__(
        self, engine: Engine | None, game: Game, move: Any, answer: Answer, weak: bool
    ) -> None:
        self.engine, self.game, self.move, self.answer, self.weak = engine, game, move, answer, weak

    def __reduce__(self) -> tuple[Any, ...]:
        return _LineFinder, (None, self.game, self.move, self.answer, self.weak)

    def __call__(self, with_moves: bool) -> Line:
        values, value = self.answer.values, self.answer.score.value
        if values is None and value is not None:
            values = ((-value, value) if self.game.turn() else (value, -value))[: self.game.PLAYERS]
        if values is not None and not with_moves:
            return [], values
        line, final = self._walk()
        return line, values or final

    def _walk(self) -> Line:
        engine = self.engine or _default_engine()
        if engine._session:  # asked for by a progress function
            engine = Engine(compiled=engine._resources.compiled)
            engine._resources._warned = self.engine._resources._warned if self.engine else set()
        game, line, depth = clone(self.game), [self.move], self.answer.depth
        seen = {position(game)}
        while self.answer.depth != 0:
            game.perform(line[-1])
            depth = depth and depth - 1
            if game.REPEATS and position(game) in seen:
                return line, (0,) * game.PLAYERS
            if game.is_over() or (depth == 0 and game.quiet()) or len(line) >= MAX_PLY:
                break
            if game.REPEATS:
                seen.add(position(game))
            line.append(self._next_move(engine, game, depth))
        return line, contract.checked_values(game)

    def _next_move(self, engine: Engine, game: Game, depth: int | None) -> Any:
        if depth is None:
            return engine.solve(game, weak=self.weak and not game.REPEATS).move

        def ask(root: Root) -> Any:
            answer = root.at_depth(depth, last=False)
            return root.moves[
                (root.break_tie(answer, False, None) if game.PLAYERS == 1 else answer).place
            ]

        return engine._ask(game, _legal_moves(game), ask, [False])


_defaults = threading.local()


def _default_engine() -> Engine:
    """Each thread has its own, so that none waits for another."""
    if not hasattr(_defaults, "engine"):
        _defaults.engine = Engine()
    return _defaults.engine  # type: ignore[no-any-return]


def solve(
    game: Game,
    *,
    weak: bool = False,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
) -> Result:
    """`Engine.solve` on a default engine."""
    engine = _default_engine()
    return engine.solve(game, weak=weak, time=time, nodes=nodes, progress=progress, seed=seed)


def search(
    game: Game,
    *,
    depth: int | None = None,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
) -> Result:
    """`Engine.search` on a default engine."""
    engine = _default_engine()
    return engine.search(game, depth=depth, time=time, nodes=nodes, progress=progress, seed=seed)


def analyse(game: Game, *, depth: int | None = None, time: float | None = None) -> dict[Any, Score]:
    """`Engine.analyse` on a default engine."""
    return _default_engine().analyse(game, depth=depth, time=time)


def solve_many(games: Iterable[Game], *, weak: bool = False, executor: Any = None) -> list[Result]:
    """`Engine.solve_many` on a default engine."""
    return _default_engine().solve_many(games, weak=weak, executor=executor)


def perft(game: Game, depth: int) -> int:
    """The number of move sequences of exactly this length."""
    plies = arguments.count("depth", depth, least=0)
    if plies is None or plies > MAX_PLY:
        raise ArgumentError(f"depth must be from 0 to {MAX_PLY}, not {depth!r}")
    moves = _legal_moves(game)

    def ask(root: Root) -> int:
        return int(root.session.run(root.binding, False, PERFT, depth=plies).s.score)

    return _default_engine()._ask(game, moves, ask, [False]) if plies else 1
