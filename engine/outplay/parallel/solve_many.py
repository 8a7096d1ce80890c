"""Solving a list of positions in this process, on an engine's threads."""

from __future__ import annotations

from itertools import chain, repeat
from time import perf_counter
from typing import Any

from outplay.engine.call import Call
from outplay.engine.native import NativeRunner
from outplay.engine.pv import PackedLine, read_part
from outplay.engine.queries import final_result, solve
from outplay.engine.state import EngineState
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.results import Result, read_proven, weakened
from outplay.game.states import attributes, clone
from outplay.parallel.batches import as_compiled, each_chunk, own, states_like
from outplay.searches.answers import Goal, LimitReached
from outplay.searches.solver import SOLVER
from outplay.searches.solver.root import solve_batch
from outplay.searches.solver.state import ANSWER_FIELDS, BATCH

# The score, the move's place or -1 if the game is over, nodes, depth, the move, seconds for a node.
Solved = tuple[int, int, int, int, Any, float]


def solve_group(state: EngineState, games: list[Game], weak: bool) -> list[Result]:
    games, results = as_compiled(state, games), list[Result]()
    while len(results) < len(games):
        results += _solve_run(state, games, len(results), weak)
    return results


def _solve_run(state: EngineState, games: list[Game], start: int, weak: bool) -> list[Result]:
    """Solves the game at `start`, and as many of the next as share its compiled program."""
    first, places = games[start], range(start, len(games))
    arguments.check_game(first)
    if first.PLAYERS != 2 or not first.ZERO_SUM or len(places) == 1 or contract.over(first):
        return [solve(state, first, weak)]

    def ask(call: Call) -> list[Result]:
        if call.spec.has_chance or call.root.is_real:
            return []
        if len(states := [*states_like(call.root, map(games.__getitem__, places))]) < 2:
            return []
        entry, timed = call.root.entry, bool(first.QUICKEST_WIN)
        assert entry is not None
        template = read_part(entry, first)
        shared = state.origin, entry, template, timed, weak
        has_unread, nothing = len(attributes(first)) > len(attributes(template)), dict[str, Any]()
        offered = [type(move) for move in first.moves()]
        as_words = entry.program.has_word_moves and {*offered} == {int}
        solved = _solve_states(call, states, weak)

        def line(game: Game, packed: bytes, move: Any, raw: int) -> PackedLine:
            if entry.program.packer.is_lossy:
                return PackedLine(
                    (state.origin, entry, clone(game), timed, weak), b"", {}, move, raw
                )
            return PackedLine(
                shared, packed, {**attributes(game)} if has_unread else nothing, move, raw
            )

        return [
            Result(
                move := found if as_words else own(game, found),
                weakened(read_proven(raw, True, timed)) if weak else read_proven(raw, True, timed),
                True,
                depth,
                nodes,
                nodes * pace,
                True,
                line(game, state, move, raw),
            )
            if place >= 0
            else final_result(game, weak)
            for game, state, (raw, place, nodes, depth, found, pace) in zip(
                games[start : start + len(states)], states, solved, strict=True
            )
        ]

    try:
        return state.ask(first, [], ask, Goal.SOLVE, proving=True) or [solve(state, first, weak)]
    except LimitReached:
        return [solve(state, game, weak, nodes=0) for game in games[start:]]


def _solve_states(call: Call, states: list[bytes], weak: bool) -> list[Solved]:
    """The clock is read once for each chunk, and its time is shared out by nodes. An answer has
    room for one word of a move, so a wider move is read after listing the position's again."""
    began, last = perf_counter(), dict[NativeRunner, tuple[float, int]]()

    def take(runner: NativeRunner, _: int, chunk: list[bytes]) -> list[Solved]:
        since, before = last.get(runner, (began, 0))
        each = (perf_counter() - since) / max(runner.s.nodes - before, 1)
        words = runner.arrays["answers"].words[: ANSWER_FIELDS * len(chunk)].tolist()
        if not runner.program.has_word_moves:
            words[4::ANSWER_FIELDS] = runner.moves_chosen(chunk, words[1::ANSWER_FIELDS])
        last[runner] = perf_counter(), runner.s.nodes
        return [*zip(*[iter(words)] * ANSWER_FIELDS, repeat(each))]

    chunks = each_chunk(call, SOLVER, solve_batch, lambda _: {"weak": weak}, states, BATCH, take)
    return [*chain.from_iterable(chunks)]
