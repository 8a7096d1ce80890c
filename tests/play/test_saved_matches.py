"""A saved match reads back as the games that were played, or is refused."""

import json
import random
import re
from pathlib import Path

import numpy
import pytest

import outplay
from docs.examples.newcomer_games import DotsAndBoxes, Nim
from outplay.cli.loaders import load_position
from outplay.files import read_records
from outplay.game.states import differences
from outplay.games import MNK, Checkers, Chess, ConnectFour, Hex, Kalah, Othello, Pig, TicTacToe
from tests.cli.test_commands import run  # noqa: F401 (a fixture)


def played(start, **more):
    luck = random.Random(0)
    players = [lambda game: luck.choice([*game.moves()])] * start.PLAYERS
    return outplay.match(start, players, **{"games": 4, "opening": 0, "limit": 70} | more)


def after(start, moves):
    game = start.copy()
    for move in moves:
        game.play(move)
    return game


def wandered(game, plies):
    return after(game, played(game, games=1).games[0].moves[:plies])


def assert_read_back(path, origin, start, standings):
    records = [*read_records(path, origin)]
    assert [record.error for record in records] == [None] * len(standings.games)
    for record, game in zip(records, standings.games, strict=True):
        assert not differences(record.game, after(start, game.moves))


@pytest.mark.parametrize(
    ("origin", "plies"),
    [
        (ConnectFour(), 0),
        (ConnectFour(), 13),
        (ConnectFour(5, 4), 5),
        (TicTacToe(), 3),
        (MNK(5, 4, 4, players=3), 7),
        (Hex(5), 8),
        (Kalah(), 3),
        (Kalah(4, 3), 0),
        (Kalah(4, 3), 2),
        (Othello(4), 0),
        (Othello(6), 9),
        (Checkers(), 31),
        (Chess(), 20),
        (Pig(20), 5),
        (Nim(), 1),
        (Nim(), 2),
        (DotsAndBoxes(), 2),
    ],
)
def test_a_match_reads_back_from_a_new_game_and_from_its_own_start(origin, plies, tmp_path):
    standings = played(start := wandered(origin, plies))
    standings.save(tmp_path / "games")
    assert_read_back(tmp_path / "games", origin, start, standings)
    assert_read_back(tmp_path / "games", start, start, standings)


@pytest.mark.parametrize(
    ("start", "other"),
    [(Pig(20), Pig(50)), (Nim(8), Nim(12)), (ConnectFour(6, 6), ConnectFour()), (Hex(3), Hex(4))],
)
def test_a_match_is_not_read_with_other_settings(start, other, tmp_path):
    played(start).save(path := tmp_path / "games")
    assert all(record.error for record in read_records(path, other))
    path.write_text(re.sub("#.*", "", path.read_text()))
    assert not any(record.error for record in read_records(path, start))


def test_the_lines_of_a_new_game_hold_only_what_was_played(tmp_path):
    (standings := played(Nim(8))).save(tmp_path / "games")
    lines = (tmp_path / "games").read_text().splitlines()[1::3]
    assert [[*map(int, line.split())] for line in lines] == [one.moves for one in standings.games]


def test_remarks_and_lines_may_be_added_to_a_saved_match(tmp_path):
    played(ConnectFour()).save(path := tmp_path / "games")
    path.write_text(f"# Friday\n\n{path.read_text()}4453 # mine\n4453 2\n", newline="\r\n")
    *games, mine, scored = read_records(path, ConnectFour())
    assert [game.error for game in games] == [None] * 4 and mine.moves == [3, 3, 4, 2]
    assert "may hold scores" in str(scored.error)
    assert "other settings" in str(next(read_records(path, ConnectFour(8, 6))).error)


def test_a_start_that_cannot_be_written_is_refused_unless_it_is_the_origin(tmp_path):
    start = TicTacToe()
    start.player = 1
    standings = played(start)
    with pytest.raises(outplay.NotationError, match="origin=game"):
        standings.save(tmp_path / "games")
    assert not [*tmp_path.iterdir()]
    standings.save(tmp_path / "games", origin=start)
    assert_read_back(tmp_path / "games", start, start, standings)


def test_a_match_of_the_first_release_is_read_and_may_be_replaced(tmp_path):
    (path := tmp_path / "games").write_text(
        "# a v b: 1, -1\n4 4 5 5 6 6 7\n\n# b v a: 0, 0\n44 1\n"
    )
    assert [record.moves for record in read_records(path, ConnectFour())] == [
        [3, 3, 4, 4, 5, 5, 6],
        [3, 3, 0],
    ]
    played(Hex(3)).save(path)
    assert len([*read_records(path, Hex(3))]) == 4


@pytest.mark.parametrize(
    ("name", "origin", "position"),
    [
        ("connect4", ConnectFour(), "4453"),
        ("pig --set goal=15", Pig(15), "roll"),
        ("checkers", Checkers(), "W:W18,K10:B1-3"),
        ("chess", Chess(), "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 e4 Kd7"),
        ("othello", Othello(), "-----OX--XO----- X; b1"),
    ],
)
def test_the_command_saves_its_position(run, name, origin, position):  # noqa: F811
    words = f"match {name} '{position}' -p random,random -n 2 --limit 20 --save games --json"
    status, out, _ = run(words)
    start = load_position(origin, json.loads(out)["position"])
    ends = [start.after(" ".join(game["moves"])) for game in json.loads(out)["games"]]
    records = [*read_records("games", origin)]
    assert status == 0 and [str(record.game) for record in records] == [*map(str, ends)]


LUCKY = """
import random, outplay
class Draft(outplay.Game):
    def __init__(self):
        self.cards, self.totals = [*range(12)], [0, 0]
        {}
    def turn(self): return len(self.cards) % 2
    def moves(self): return [0, -1] if self.cards else []
    def perform(self, end): self.totals[self.turn()] += self.cards.pop(end) * {}
    def value(self): return self.totals[0] - self.totals[1], self.totals[1] - self.totals[0]
def bot(game): raise SystemError
"""


@pytest.mark.parametrize(
    "parts", [("self.cards = [random.random() for _ in range(12)]", "1"), ("", "random.random()")]
)
def test_a_game_that_would_not_read_back_is_refused_before_the_match(run, parts):  # noqa: F811
    Path("draft.py").write_text(LUCKY.format(*parts))
    status, _, err = run("match draft.py -p draft.py:bot,draft.py:bot --save games")
    assert status == 2 and "would not read back" in err and not Path("games").exists()


def test_labels_hold_positions_that_need_no_tags(run):  # noqa: F811
    Path("turned.pdn").write_text('[GameType "21,B,8,8,A0,0"]\n\n1. c3-d4 *\n')
    assert run("analyse checkers -f turned.pdn --depth 1 --no-compile -o out.npz")[0] == 0
    (text,), (record,) = numpy.load("out.npz")["positions"], read_records("turned.pdn", Checkers())
    assert not differences(load_position(Checkers(), str(text)), record.game)
