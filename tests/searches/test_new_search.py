"""A search declared in one file, outside the package, runs like the package's own."""

from __future__ import annotations

import pytest

from outplay.engine.state import EngineState, Settings
from outplay.games import ConnectFour, TicTacToe
from outplay.searches.answers import LimitReached
from outplay.searches.counters import Counted
from outplay.searches.nodes import enter_node, generate_moves
from outplay.searches.rule_calls import Slot
from outplay.searches.search import Search
from outplay.searches.worker import PLIES, Words, outlined, sized


class Census(Counted):
    drawn: int
    endings: Words = sized(lambda s: PLIES)


def take_census(s: Census) -> None:
    walk(s, s.slot(0), 1, 0)


@outlined
def walk(s: Census, node: Slot, free: int, ply: int) -> None:
    enter_node(s, ply)
    first, count = generate_moves(s, node, free, ply)
    if count == 0:
        s.endings[ply] += 1
        s.drawn += int(s.result(node) == 0)
    for move in range(count):
        s.perform(s.slot(first + move), node)
        walk(s, s.slot(first + move), first + count, ply + 1)


CENSUS = Search(
    "census", Census, (take_census,), ("moves", "perform", "result"), None, totals=("drawn",)
)


def census(game, compiled, **limits):
    def ask(call):
        endings = call.run(CENSUS, take_census).arrays["endings"].words
        return endings[:10].tolist(), call.totals["drawn"], call.nodes

    state = EngineState(Settings(compiled=compiled))
    return state.ask(game, [*game.moves()], ask, CENSUS, proving=True, **limits)


def test_it_finds_the_published_counts_of_tic_tac_toe():
    endings = [0, 0, 0, 0, 0, 1440, 5328, 47952, 72576, 127872]
    assert census(TicTacToe(), True) == (endings, 46080, 549946)


def test_it_runs_as_python_too():
    game = TicTacToe()
    for move in (4, 0, 1):
        game.play(move)
    assert census(game, False) == census(game, True)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("limit", [{"time": 0.01}, {"nodes": 1000}])
def test_it_keeps_to_limits(compiled, limit):
    with pytest.raises(LimitReached):
        census(ConnectFour(), compiled, **limit)
