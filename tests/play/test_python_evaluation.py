"""An evaluation that cannot compile is called from the compiled search."""

import zlib

import pytest

import outplay
from docs.examples.newcomer_games import ArrayConnectThree, GridTicTacToe
from outplay.game.states import position
from outplay.games import ConnectFour
from outplay.naive import minimax


def in_c(game):
    worth = zlib.crc32(repr(position(game)).encode()) % 199 / 200
    return worth - 0.5, 0.5 - worth


def played(kind, moves):
    game = kind()
    for place in moves:
        game.play(sorted(game.moves())[place])
    return game


@pytest.mark.parametrize("kind", [ArrayConnectThree, GridTicTacToe, ConnectFour])
def test_alpha_beta_gives_the_score_of_minimax(kind):
    class Judged(kind):
        def value(self):
            return super().value() if self.is_over() else in_c(self)

    found = outplay.Player(depth=3, evaluation=in_c).choose(played(kind, [1]))
    assert found.compiled
    assert found.score.value == pytest.approx(minimax(played(Judged, [1]), 3).score.value)


@pytest.mark.parametrize("threads", [1, 2])
def test_mcts_hands_it_whole_positions_of_its_own(threads):
    kept = []

    def keeping(game):
        kept.append((game, position(game)))
        return in_c(game)

    player = outplay.Player(nodes=500, method="mcts", evaluation=keeping, seed=1, threads=threads)
    assert player.choose(played(ArrayConnectThree, [1])).compiled
    assert len({text for _, text in kept}) > 50
    assert all(type(game) is ArrayConnectThree and position(game) == text for game, text in kept)


@pytest.mark.parametrize("method", ["mcts", "alphabeta"])
def test_its_error_reaches_the_caller(method):
    calls = []

    def failing(game):
        calls.append(in_c(game))
        if len(calls) >= 50:
            raise ConnectionError("no more")
        return calls[-1]

    with pytest.raises(ConnectionError, match="no more"):
        outplay.Player(nodes=5000, method=method, evaluation=failing).choose(ArrayConnectThree())


@pytest.mark.parametrize("answer", [(float("nan"), 0), (1, 2, 3), None])
def test_an_answer_that_is_no_value_is_named(answer):
    calls = []

    def wrong(game):
        calls.append(in_c(game))
        return answer if len(calls) >= 50 else calls[-1]

    with pytest.raises(outplay.GameError, match=r"NaN|one number for each"):
        outplay.Player(nodes=5000, method="mcts", evaluation=wrong).choose(ArrayConnectThree())
