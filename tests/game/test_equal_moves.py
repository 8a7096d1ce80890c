"""Named tuples of two classes compare equal, and are other moves or other pieces all the same."""

from collections import namedtuple

import pytest

import outplay
from outplay import Engine, GameError, Player

Bet, Raise = namedtuple("Bet", "chips"), namedtuple("Raise", "chips")


class Stakes(outplay.Game):
    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self):
        self.pot, self.ply = 0, 0

    def moves(self):
        return [Bet(1), Raise(1)] if self.ply < 2 else []

    def perform(self, move):
        self.pot, self.ply = self.pot + (5 if isinstance(move, Raise) else 1), self.ply + 1

    def value(self):
        return [self.pot]


@pytest.mark.parametrize("compiled", [True, False])
def test_the_best_move_is_of_its_own_class(compiled, tmp_path):
    engine = Engine(1, compiled=compiled)
    for found in (
        engine.solve(Stakes()),
        engine.search(Stakes(), depth=2),
        engine.solve(Stakes(), checkpoint=tmp_path / "a"),
        engine.solve_many([Stakes()] * 2)[1],
        Player(nodes=100, method="mcts", compiled=compiled).choose(Stakes()),
    ):
        assert {type(move) for move in (found.move, *found.pv)} == {Raise}


def test_the_move_that_is_given_is_the_one_played():
    (game := Stakes()).play(Raise(1))
    standings = outplay.match(Stakes(), [lambda game: Raise(1)], games=1, opening=0)
    assert game.pot == 5 and standings.games[0].values == (10,)


def test_no_dict_or_book_drops_one(tmp_path):
    for ask in (
        outplay.analyse,
        lambda game: outplay.analyse_many([game, game]),
        lambda game: Player(nodes=100, method="mcts").choose(game).policy,
        lambda game: outplay.Book(tmp_path / "a.book").build(game, plies=1),
    ):
        with pytest.raises(GameError, match=r"Bet.* and Raise.* compare equal"):
            ask(Stakes())


class Promotion(outplay.Game):
    PLAYERS, REPEATS = 1, True
    RANKS = (*(namedtuple(f"Rank{n}", "cell") for n in range(4)),)

    def __init__(self):
        self.piece = self.RANKS[0](1)

    def moves(self):
        return [] if isinstance(self.piece, self.RANKS[-1]) else ["promote"]

    def perform(self, move):
        self.piece = self.RANKS[self.RANKS.index(type(self.piece)) + 1](1)

    def value(self):
        return [int(not self.moves())]


def test_a_promotion_is_no_repetition():
    scores = Engine(1, compiled=False).solve(Promotion()), outplay.naive.minimax(Promotion())
    assert {str(found.score) for found in scores} == {"win in 3"}
