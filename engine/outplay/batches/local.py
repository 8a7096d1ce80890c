"""Solving a list of positions in this process, on an engine's threads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from outplay import arguments
from outplay.compiler.schemas import Misfit
from outplay.game import Game
from outplay.lines import LineFinder, final_result, snapshot
from outplay.results import Result
from outplay.runtime.batches import solve_states
from outplay.runtime.resources import Binding
from outplay.runtime.root import Answer, Root, decode
from outplay.runtime.session import LimitReached
from outplay.states import attributes

if TYPE_CHECKING:
    from outplay.engine import Engine


def solve_group(engine: Engine, games: list[Game], weak: bool) -> list[Result]:
    results: list[Result] = []
    while len(results) < len(games):
        results += _solve_run(engine, games[len(results) :], weak)
    return results


def _solve_run(engine: Engine, games: list[Game], weak: bool) -> list[Result]:
    """Solves the first game, and as many of the next as share its compiled program."""
    first = games[0]
    arguments.check_game(first)
    if first.PLAYERS != 2 or not first.ZERO_SUM or len(games) == 1:
        return [engine.solve(first, weak=weak)]

    def ask(root: Root) -> list[Result]:
        states = list(_states_like(root.binding, games))
        if len(states) < 2:
            return []
        results, timed = [], bool(first.QUICKEST_WIN)
        solved = solve_states(root.session, root.binding, states, weak)
        for game, (raw, place, nodes, depth, seconds) in zip(games, solved, strict=False):
            if place < 0:
                results.append(final_result(game, weak))
                continue
            score, move = decode(raw, True, True, timed, weak), [*game.moves()][place]
            answer = Answer(place, raw, score, True, None)
            line = LineFinder(engine, snapshot(game, root.binding), move, answer, weak)
            results.append(Result(move, score, True, depth, nodes, seconds, True, line))
        return results

    try:
        return engine._ask(first, [], ask, [True]) or [engine.solve(first, weak=weak)]
    except LimitReached:
        return [engine.solve(game, weak=weak, nodes=0) for game in games]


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
