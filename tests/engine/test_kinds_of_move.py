"""Moves that are lists, records or None, in Nim. By Bouton's rule, 6 stones win by taking 2."""

import dataclasses
import json

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay.naive import minimax
from tests.cli.test_commands import run

__all__ = ["run"]


class Spending(Nim):
    """A move lists its stones, and `perform` empties the list."""

    def moves(self):
        return [[1] * take for take in super().moves()]

    def perform(self, stones):
        take = 0
        while stones:
            take += stones.pop()
        super().perform(take)


@dataclasses.dataclass
class Take:
    stones: int


class Recorded(Nim):
    def moves(self):
        return [Take(take) for take in super().moves()]

    def perform(self, move):
        super().perform(move.stones)


class Nameless(Nim):
    def moves(self):
        return [None if take == 2 else take for take in super().moves()]

    def perform(self, take):
        super().perform(take or 2)


def answer(run, tmp_path, verb, kind, more=""):
    (tmp_path / "nim.py").write_text(f"from {__name__} import {kind.__name__}")
    status, out, err = run(f"{verb} nim.py:{kind.__name__} {more} --no-compile --json")
    assert (status, err) == (0, "")
    return json.loads(out)


def test_a_move_that_perform_uses_up_is_handed_back_whole():
    game = Spending(6)
    for result in outplay.Engine(table_mb=1, compiled=False).solve(game), minimax(game, 6):
        assert sum(map(len, result.pv)) == 6
        assert result.move == result.pv[0] == [1, 1]
    assert outplay.Player(depth=3, table_mb=1, compiled=False).choose(game).move == [1, 1]


def test_the_command_gives_a_game_its_lists_as_lists(run, tmp_path):
    found = answer(run, tmp_path, "analyse", Spending, "--set stones=6")
    assert found["move"] == found["line"][0] == "[1, 1]"
    found = answer(run, tmp_path, "analyse", Spending, "'[1];[1]' --set stones=2 --depth 2")
    assert found["review"][0]["best"]["move"] == "[1, 1]"


def test_a_match_takes_moves_that_have_no_hash():
    players = [lambda game: Take(game.stones % 4 or 1), lambda game: Take(1)]
    assert outplay.match(Recorded(6), players, games=2, opening=0).points == [1, 0]
    with pytest.raises(outplay.IllegalMoveError, match=r"played Take\(stones=4\)"):
        outplay.match(Recorded(6), [lambda game: Take(4)] * 2, opening=0)


def test_the_command_tells_a_move_of_none_from_the_end_of_the_game(run, tmp_path):
    assert answer(run, tmp_path, "solve", Nameless, "--set stones=6")["move"] == "None"
    assert answer(run, tmp_path, "solve", Nameless, "--set stones=0")["move"] is None
