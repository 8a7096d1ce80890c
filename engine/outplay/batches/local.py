"""Solving a list of positions in this process, on an engine's threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from outplay.batches.compiled import solve_states
from outplay.compiler.forms import Misfit
from outplay.model import arguments, contract
from outplay.model.game import Game
from outplay.model.results import Result, read_proven, weakened
from outplay.model.states import attributes, clone, slot_names
from outplay.runtime.halts import LimitReached
from outplay.runtime.runner import Binding
from outplay.searches import to_the_end
from outplay.session.answers import own_move
from outplay.session.lines import PackedLine
from outplay.session.queries import final_result, solve
from outplay.session.searcher import Searcher
from outplay.session.session import Session


def solve_group(searcher: Searcher, games: list[Game], weak: bool) -> list[Result]:
    results: list[Result] = []
    if searcher.settings.network:  # the games of one run must be of the class that is compiled
        loans = zip(games, map(searcher.loan_for, games), strict=True)
        games = [loan.plan.twin(game, False) if loan else game for game, loan in loans]
    while len(results) < len(games):
        results += _solve_run(searcher, games, len(results), weak)
    return results


def _solve_run(searcher: Searcher, games: list[Game], start: int, weak: bool) -> list[Result]:
    """Solves the game at `start`, and as many of the next as share its compiled program."""
    first, places = games[start], range(start, len(games))
    arguments.check_game(first)
    if first.PLAYERS != 2 or not first.ZERO_SUM or len(places) == 1 or contract.over(first):
        return [solve(searcher, first, weak)]

    def ask(session: Session) -> list[Result]:
        states = list(_states_like(session.binding, map(games.__getitem__, places)))
        if len(states) < 2 or session.has_chance:
            return []
        entry, timed = session.binding.entry, bool(first.QUICKEST_WIN)
        assert entry is not None
        shared = searcher.origin, entry, clone(first), timed, weak
        offered = [type(move) for move in first.moves()]
        as_words = entry.program.has_word_moves and {*offered} == {int}
        solved = solve_states(session.call, session.binding, states, weak)
        return [
            Result(
                move := found if as_words else _own(game, found),
                weakened(read_proven(raw, True, timed)) if weak else read_proven(raw, True, timed),
                True,
                depth,
                nodes,
                nodes * pace,
                True,
                PackedLine(shared, state, move, raw),
            )
            if place >= 0
            else final_result(game, weak)
            for game, state, (raw, place, nodes, depth, found, pace) in zip(
                games[start : start + len(states)], states, solved, strict=True
            )
        ]

    try:
        return searcher.ask(first, [], ask, to_the_end, proving=True) or [
            solve(searcher, first, weak)
        ]
    except LimitReached:
        return [solve(searcher, game, weak, nodes=0) for game in games[start:]]


def _own(game: Game, move: Any) -> Any:
    moves = [*game.moves()]
    return moves[own_move(game, move, moves)]


def _states_like(binding: Binding, games: Iterable[Game]) -> Iterator[bytes]:
    if binding.entry is None or binding.parameters or binding.is_real:
        return
    kind: type = type(binding.game)
    admits, pack = binding.entry.watch.admits, binding.entry.program.packer.pack
    own: Callable[[Any], dict[str, Any]] = attributes if slot_names(kind) else vars
    try:
        for game in games:
            if type(game) is not kind or not admits(game, own(game)):
                return
            state, _, changing = pack(game)
            if changing and binding.entry.watch.shares(own(game), changing):
                return
            yield state
    except Misfit:
        return
