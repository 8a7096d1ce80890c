"""The easyAI adapter, against the real package and its own twelve games."""

import inspect
import pickle
import random
import threading

import pytest

import outplay
from docs.examples.easyai_games import DEPTHS, SCORINGS, start
from outplay.adapters.easyai import Negamax, as_game
from outplay.errors import ArgumentError
from outplay.naive import minimax

easyAI = pytest.importorskip("easyAI")


def after_random_play(name, plies, seed):
    """Stops short rather than end the game."""
    game, chance = start(name), random.Random(seed)
    for _ in range(plies):
        child = game.copy()
        child.play_move(chance.choice(game.possible_moves()))
        if child.is_over():
            break
        game = child
    return game


@pytest.mark.thorough
@pytest.mark.parametrize("name", DEPTHS)
def test_each_game_compiles_and_agrees_with_minimax(name):
    engine = outplay.Engine(table_mb=1, compiled=True)
    # The second position is a move from an end, so that more than estimates of 0 are compared.
    for plies in (3, 200):
        game = as_game(after_random_play(name, plies, seed=1), SCORINGS.get(name))
        depth = 2 if len(game.moves()) > 8 else 3
        result = engine.search(game, depth=depth)
        assert result.compiled
        assert result.score == minimax(game, depth).score
        assert result.move in game.moves()


def test_negamax_plays_a_whole_game_as_an_ai_player():
    game = start("TicTacToe", [easyAI.AI_Player(Negamax(9)), easyAI.AI_Player(easyAI.Negamax(6))])
    while not game.is_over():
        before = list(game.board)
        move = game.get_move()
        assert game.board == before
        assert move in game.possible_moves()
        game.play_move(move)
    assert not game.lose()  # a draw


@pytest.mark.parametrize(("name", "depth"), [("TicTacToe", 5), ("Awele", 3), ("Reversi", 2)])
@pytest.mark.parametrize("plies", [3, 4])
def test_negamax_agrees_with_easyais_own(name, depth, plies):
    game, scoring = after_random_play(name, plies, seed=2), SCORINGS.get(name)
    ours, theirs = Negamax(depth, scoring), easyAI.Negamax(depth, scoring)
    move = ours(game)
    assert game.ai_move == move
    theirs(game)
    # easyAI adds a thousandth of the score for each ply by which a game ends early.
    assert ours.alpha == pytest.approx(theirs.alpha, rel=0.001 * depth)
    # Moves may tie, so ours has only to be as good as theirs by easyAI's own measure.
    game.play_move(move)
    reply = easyAI.Negamax(depth - 1, scoring)
    reply(game)
    assert -reply.alpha == theirs.alpha


def test_as_game_plays_on_a_copy():
    theirs = start("TicTacToe")
    game = as_game(theirs)
    game.perform(5)
    assert (game.turn(), list(game.moves())) == (1, [1, 2, 3, 4, 6, 7, 8, 9])
    assert (theirs.current_player, theirs.board) == (1, [0] * 9)


def test_a_players_search_is_no_part_of_the_position():
    ai = easyAI.Negamax(2, tt=threading.Lock())  # which cannot be copied
    theirs = start("TicTacToe", [easyAI.AI_Player(ai), easyAI.Human_Player()])
    assert pickle.loads(pickle.dumps(as_game(theirs))).turn() == 0
    assert theirs.players[0].AI_algo is ai


def test_a_game_without_scoring_is_valued_by_its_result():
    game = as_game(start("Hexapawn"))
    assert game.value() == (0, 0)
    while not game.is_over():
        game.perform(game.moves()[0])
    assert game.value()[game.turn()] == -100 == -game.value()[1 - game.turn()]


def test_bad_arguments_are_named():
    class Unscored(easyAI.TwoPlayerGame):
        current_player = 1
        possible_moves = make_move = is_over = None

    with pytest.raises(outplay.GameError, match="not a game of easyAI"):
        as_game(object())
    with pytest.raises(outplay.GameError, match="not a game of easyAI"):
        as_game(Unscored)
    with pytest.raises(outplay.GameError, match="pass scoring="):
        as_game(Unscored())
    with pytest.raises(ArgumentError, match="scoring"):
        as_game(start("Nim"), scoring=3)
    with pytest.raises(ArgumentError, match="depth"):
        Negamax(0)
    with pytest.raises(ArgumentError, match="win_score"):
        Negamax(4, None, easyAI.TranspositionTable())
    with pytest.raises(ArgumentError, match="tt must be"):
        Negamax(4, tt=easyAI.TranspositionTable)


def test_negamax_has_the_parameters_of_easyais_own():
    def parameters(kind):
        return [(p.name, p.default, p.kind) for p in inspect.signature(kind).parameters.values()]

    assert parameters(Negamax) == parameters(easyAI.Negamax)


def test_a_table_that_easyai_has_solved_is_followed_beyond_the_depth():
    game, table = start("Nim"), easyAI.TranspositionTable()
    game.piles = [1, 3, 4]
    theirs = easyAI.Negamax(9, tt=table)
    move = theirs(game)
    ours = Negamax(1, None, 90, table)
    assert (ours(game), ours.alpha) == (move, theirs.alpha)
    assert ours.alpha > 90


def test_an_empty_table_and_a_win_score_change_no_move():
    game = after_random_play("TicTacToe", 4, seed=2)
    assert Negamax(5, win_score=90, tt=easyAI.TranspositionTable())(game) == Negamax(5)(game)
