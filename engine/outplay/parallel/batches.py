"""Runs of positions that share one compiled program, and need no Python between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from outplay.compiler.forms import Misfit
from outplay.engine.call import Call
from outplay.engine.native import NativeRunner
from outplay.engine.runner import Root, Runner
from outplay.engine.state import EngineState
from outplay.game.base import Game
from outplay.game.moves import own_move
from outplay.game.states import attributes, slot_names
from outplay.searches.search import Search, Task

T = TypeVar("T")

CHUNK_BYTES = 8 << 20  # of states, each padded to the largest


def as_compiled(state: EngineState, games: list[Game]) -> list[Game]:
    """With a model, a solve compiles a class of its own, which the games of a run must be of."""
    if not state.settings.network:
        return games
    pairs = zip(games, map(state.move_orderer, games), strict=True)
    return [evaluator.game_for(game) if evaluator else game for game, evaluator in pairs]


def states_like(root: Root, games: Iterable[Game]) -> Iterator[bytes]:
    """Up to the first game that the root's program does not fit."""
    if root.entry is None:
        return
    kind: type = type(root.game)
    admits, pack = root.entry.watch.admits, root.entry.program.packer.pack
    own: Callable[[Any], dict[str, Any]] = attributes if slot_names(kind) else vars
    try:
        for game in games:
            if type(game) is not kind or not admits(game, own(game)):
                return
            state, parameters, changing = pack(game)
            if parameters != root.parameters:
                return
            if changing and root.entry.watch.shares(own(game), changing):
                return
            yield state
    except Misfit:
        return


def own(game: Game, move: Any) -> Any:
    """The game's own object for a move from compiled code."""
    moves = [*game.moves()]
    return moves[own_move(game, move, moves)]


def each_chunk(
    call: Call,
    search: Search,
    task: Task,
    given: Callable[[NativeRunner], dict[str, Any]],
    states: list[bytes],
    most: int,
    take: Callable[[NativeRunner, int, list[bytes]], T],
) -> list[T]:
    """Runs a task on the states. Each thread does a chunk at a time, and `take`s its answers."""
    root = call.root
    assert root.entry is not None
    most = max(min(most, CHUNK_BYTES // root.entry.program.sizes.state_size), 1)
    threads = min(call.state.threads, len(states))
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

    runners = [call.runner(search, thread) for thread in range(threads)]
    for runner in runners:
        assert isinstance(runner, NativeRunner)
        runner.load(root, task, given(runner))
    call.run_each(root, runners, work)
    return [taken[start] for start in sorted(taken)]
