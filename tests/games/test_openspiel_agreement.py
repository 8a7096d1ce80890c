"""Random games, played side by side with OpenSpiel. Nothing here uses the adapter's mapping."""

import random
import re

import pytest

from outplay import CHANCE
from outplay.games import MNK, Checkers, ConnectFour, Hearts, Kalah, LeducPoker, Othello, TicTacToe

pyspiel = pytest.importorskip("pyspiel")

GAMES = {
    "tic_tac_toe": TicTacToe(),
    "othello": Othello(),
    "mancala": Kalah(),
    **{
        f"mnk(m={m},n={n},k={k})": MNK(m, n, k)
        for m, n, k in [(4, 3, 3), (3, 5, 3), (5, 5, 4), (7, 2, 4), (9, 6, 5), (15, 15, 5)]
    },
    **{
        f"connect_four(columns={w},rows={h},x_in_row={k})": ConnectFour(w, h, k)
        for w, h, k in [(7, 6, 4), (4, 4, 4), (5, 4, 3), (9, 7, 4), (4, 9, 4), (15, 15, 6)]
    },
}


def sign(value):
    return (value > 0) - (value < 0)


def action_of(game, move):
    return move + (8 if game.turn() else 1) if isinstance(game, Kalah) else move


def pictures(game, state):
    """Both boards as lists of cells, top row first."""
    if isinstance(game, Kalah):
        rows = [re.findall(r"\d+", row) for row in str(state).splitlines()[:3]]
        theirs = [rows[1][0], *rows[0], *rows[2], rows[1][1]]
        return [
            cell.strip("[]") for row in game.outplay_picture().rows for cell in row if cell != " "
        ], theirs
    rows = [row for row in str(state).splitlines() if re.fullmatch(r"[-.xo\d ]+", row)]
    theirs = re.findall("[.XO]", "".join(rows).upper().replace("-", "."))
    return [cell for row in game.outplay_picture().rows for cell in row], theirs


@pytest.mark.parametrize("name", GAMES)
def test_random_games_agree_move_for_move(name):
    spiel_game, rng = pyspiel.load_game(name), random.Random(name)
    for _ in range(6 if "15" in name else 40):
        game, state = GAMES[name].copy(), spiel_game.new_initial_state()
        while not state.is_terminal():
            assert game.turn() == state.current_player()
            assert sorted(action_of(game, move) for move in game.moves()) == state.legal_actions()
            move = rng.choice(list(game.moves()))
            state.apply_action(action_of(game, move))
            game.perform(move)
        ours, theirs = pictures(game, state)
        assert ours == theirs
        assert game.is_over()
        assert [sign(value) for value in game.value()] == state.returns()


@pytest.mark.parametrize(
    ("name", "kind", "lift"), [("leduc_poker", LeducPoker, 0), ("hearts", Hearts, 26)]
)
def test_random_card_games_agree_move_for_move(name, kind, lift):
    """OpenSpiel gives a player of Hearts the points that it did not take."""
    spiel_game, rng, totals = pyspiel.load_game(name), random.Random(0), set()
    for _ in range(400):
        game, state = kind(), spiel_game.new_initial_state()
        while not state.is_terminal():
            assert game.turn() == (CHANCE if state.is_chance_node() else state.current_player())
            assert sorted(game.moves()) == state.legal_actions()
            state.apply_action(move := rng.choice(state.legal_actions()))
            game.perform(move)
        assert game.is_over() and [value + lift for value in game.value()] == state.returns()
        totals.add(sum(game.value()))
    assert totals == ({-26, -78} if lift else {0})  # so the moon has been shot


def square_number(name):
    """OpenSpiel's first player starts on ranks 1 to 3, and square 1 is g1."""
    return 4 * (int(name[1]) - 1) + (ord("h") - ord(name[0])) // 2 + 1


def whole_turns(state, route=()):
    """OpenSpiel takes one action for each jump. Yields each turn's squares and its last state."""
    for action in state.legal_actions():
        text, child = state.action_to_string(action), state.child(action)
        longer = (*(route or [square_number(text[:2])]), square_number(text[2:]))
        if child.current_player() == state.current_player():
            yield from whole_turns(child, longer)
        else:
            yield longer, child


def test_random_checkers_games_agree_turn_for_turn():
    spiel_game, rng = pyspiel.load_game("checkers"), random.Random(0)
    decided = longest = 0
    for _ in range(60):
        game, state = Checkers(), spiel_game.new_initial_state()
        while not state.is_terminal():
            theirs = dict(whole_turns(state))
            ours = {
                tuple(map(int, re.split("[-x]", game.format_move(move)))): move
                for move in game.moves()
            }
            assert game.turn() == state.current_player()
            assert sorted(ours) == sorted(theirs)
            route = rng.choice(sorted(ours))
            game.perform(ours[route])
            state, longest = theirs[route], max(longest, len(route) - 1)
        if any(state.returns()):  # it also stops after 40 plies without a capture; we play on
            assert game.is_over()
            assert list(game.value()) == state.returns()
            decided += 1
    assert decided > 30
    assert longest >= 3
