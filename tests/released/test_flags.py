"""The released verbs, arguments, flags and games' names stay. More may be added."""

from pathlib import Path

import pytest
import typer

from outplay.cli.app import app
from outplay.cli.loaders import load_game

LINES = Path(__file__).with_name("flags.txt").read_text().splitlines()
RELEASED = {verb: words for verb, *words in map(str.split, LINES)}


@pytest.mark.parametrize("verb", RELEASED)
def test_a_released_verb_keeps_its_flags_and_the_order_of_its_arguments(verb):
    top = typer.main.get_command(app)
    command = top if verb == "outplay" else top.commands[verb]
    words = [word for one in command.params for word in (*one.opts, *one.secondary_opts)]
    assert set(RELEASED[verb]) <= set(words)
    arguments = [word for word in RELEASED[verb] if not word.startswith("-")]
    assert [word for word in words if not word.startswith("-")][: len(arguments)] == arguments


def test_the_released_games_keep_their_names():
    names = "tictactoe mnk connect4 othello checkers kalah".split()
    kinds = "TicTacToe MNK ConnectFour Othello Checkers Kalah".split()
    assert [type(load_game(name)).__name__ for name in names] == kinds
