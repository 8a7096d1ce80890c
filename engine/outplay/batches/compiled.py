"""Runs of positions that share one compiled program, and need no Python between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from outplay.compiler.forms import Misfit
from outplay.kernel.search import Search, Task
from outplay.model.game import Game
from outplay.model.states import attributes, slot_names
from outplay.runtime.native import NativeRunner
from outplay.runtime.runner import Binding, Runner
from outplay.session.answers import own_move
from outplay.session.searcher import Searcher
from outplay.session.session import Session

T = TypeVar("T")

CHUNK_BYTES = 8 << 20  # of states, each padded to the largest


def as_compiled(searcher: Searcher, games: list[Game]) -> list[Game]:
    """With a model, a solve compiles a class of its own, which the games of a run must be of."""
    if not searcher.settings.network:
        return games
    loans = zip(games, map(searcher.loan_for, games), strict=True)
    return [loan.plan.twin(game, False) if loan else game for game, loan in loans]


def states_like(binding: Binding, games: Iterable[Game]) -> Iterator[bytes]:
    """Up to the first game that the binding's program does not fit."""
    if binding.entry is None:
        return
    kind: type = type(binding.game)
    admits, pack = binding.entry.watch.admits, binding.entry.program.packer.pack
    own: Callable[[Any], dict[str, Any]] = attributes if slot_names(kind) else vars
    try:
        for game in games:
            if type(game) is not kind or not admits(game, own(game)):
                return
            state, parameters, changing = pack(game)
            if parameters != binding.parameters:
                return
            if changing and binding.entry.watch.shares(own(game), changing):
                return
            yield state
    except Misfit:
        return


def own(game: Game, move: Any) -> Any:
    """The game's own object for a move from compiled code."""
    moves = [*game.moves()]
    return moves[own_move(game, move, moves)]


def each_chunk(
    session: Session,
    search: Search,
    task: Task,
    given: Callable[[NativeRunner], dict[str, Any]],
    states: list[bytes],
    most: int,
    take: Callable[[NativeRunner, int, list[bytes]], T],
) -> list[T]:
    """Runs a task on the states. Each thread does a chunk at a time, and `take`s its answers."""
    call, binding = session.call, session.binding
    assert binding.entry is not None
    most = max(min(most, CHUNK_BYTES // binding.entry.program.sizes.state_size), 1)
    threads = min(call.resources.threads, len(states))
    size = most if threads == 1 else max(min(len(states) // (32 * threads), most), 1)
    starts, taken = iter(range(0, len(states), size)), dict[int, T]()

    def work(runner: Runner) -> int:
        assert isinstance(runner, NativeRunner)
        for start in starts:
            runner.set_batch(chunk := states[start : start + size])
            if halted := call.work(runner):
                return halted
            taken[start] = take(runner, start, chunk)
        return 0

    runners = [call.resources.runner(binding, search, thread) for thread in range(threads)]
    for runner in runners:
        assert isinstance(runner, NativeRunner)
        runner.load(binding, task, given(runner))
    call.run_each(binding, runners, work)
    return [taken[start] for start in sorted(taken)]
