"""Named tuples of two classes compare equal, and are other moves or other pieces all the same."""

from collections import namedtuple
from dataclasses import dataclass, field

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


def test_nor_one_that_its_own_equality_hides():
    @dataclass(frozen=True)
    class Card:
        is_trump: bool = field(compare=False)

    class Tricks(Stakes):
        def moves(self):
            return [] if self.ply else [Card(False), Card(True)]

        def perform(self, move):
            self.pot, self.ply = int(move.is_trump), 1

    with pytest.raises(GameError, match="compare equal"):
        Engine(1, compiled=False).analyse(Tricks())


@pytest.mark.parametrize("compiled", [True, False])
def test_each_class_has_its_own_columns(compiled):
    class InTurn(Stakes):
        def moves(self):
            return super().moves()[self.ply :][:1]

    found = Engine(1, compiled=compiled).analyse_many([InTurn(), InTurn().after("(1)")])
    assert [[*map(type, row)] for row in found] == [[Bet], [Raise]]
    assert found.legal.sum(0).tolist() == [1, 1]


class Shuttle(outplay.Game):
    """The second player has to step to and fro, and keeps the place in another type."""

    REPEATS = True

    def __init__(self):
        self.at, self.steps, self.player, self.is_won = (0,), 0, 0, False

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.is_won else ["go"] if self.player else ["wait", "win"]

    def perform(self, move):
        if move == "go":
            self.at, self.steps = Bet(1 - self.at[0]), 1.0 - self.steps
        self.is_won, self.player = move == "win", 1 - self.player

    def value(self):
        return (1, -1) if self.is_won else (0, 0)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_type_that_no_rule_looks_at_hides_no_repetition(compiled):
    history = [Shuttle().after(" ".join((["wait", "go"] * 4)[:plies])) for plies in range(8)]
    assert str(Engine(1, compiled=compiled).solve(history.pop(), history=history).score) == "draw"


def test_one_that_a_rule_looks_at_makes_another_position():
    class Placing(outplay.Game):
        PLAYERS, REPEATS = 1, True

        def __init__(self):
            self.cell = False

        def moves(self):
            return [0] if self.cell is False else [] if self.cell else [1]

        def perform(self, move):
            self.cell = move

        def value(self):
            return [int(self.cell)]

    assert str(Engine(1, compiled=False).solve(Placing()).score) == "win in 2"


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
