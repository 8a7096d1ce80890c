"""The public files of positions and games."""

import re

import pytest

from docs.examples.shared_data import connect_four_set, data_file
from outplay.files import read_records
from outplay.games import Checkers, ConnectFour, Othello


def test_every_othello_game_replays_to_its_recorded_result():
    records = list(read_records(data_file("othello/WTH_1977.pgn"), Othello()))
    assert len(records) == 12
    for record in records:
        black, white = map(int, record.tags["Result"].split("-"))
        assert record.game.is_over()
        assert record.game.value()[0] == black - white


@pytest.mark.parametrize("name", ["fforum-1-19.obf", "fforum-20-39.obf"])
def test_every_othello_problem_keeps_its_scores(name):
    path = data_file(f"othello/{name}")
    for record, line in zip(
        read_records(path, Othello()), path.read_text().strip().splitlines(), strict=True
    ):
        position, *pairs = line.strip("; ").split("; ")
        assert record.text == position
        found = [f"{record.game.format_move(m).upper()}:{n:+d}" for m, n in record.scores.items()]
        assert found == pairs


@pytest.mark.parametrize(("name", "games"), [("OCA_2.0.pdn", 43), ("raven_sample.pdn", 1)])
def test_every_checkers_game_replays_with_all_its_moves(name, games):
    path = data_file(f"checkers/{name}")
    records = list(read_records(path, Checkers()))
    assert [record.error for record in records] == [None] * games
    moves_only = re.sub(r"\[.*?\]|\{.*?\}|1/2-1/2|\b1-0|\b0-1\b", "", path.read_text(), flags=re.S)
    assert sum(len(r.moves) for r in records) == len(re.findall(r"\d+(?:[-x]\d+)+", moves_only))


def test_the_only_checkers_problem_refused_has_an_uncrowned_man_on_the_far_row():
    records = list(read_records(data_file("checkers/beginner.pdn"), Checkers()))
    (refused,) = (record for record in records if record.error)
    assert len(records) == 58
    assert "1" in refused.tags["FEN"].split(":")[1].split(",")  # among White's men
    assert "line 78: the man on 1 stands on the far row" in str(refused.error)


@pytest.mark.parametrize("name", ["Test_L1_R3", "Test_L3_R1"])
def test_every_connect_four_position_keeps_its_moves_and_score(name):
    records = read_records(data_file(f"connect4/{name}"), ConnectFour())
    found = [("".join(str(move + 1) for move in r.moves), r.score) for r in records]
    assert found == connect_four_set(name)
