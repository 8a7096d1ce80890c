"""Othello's own formats: GGF, and the binary WTHOR."""

import io
import json
import sys

import pytest

from outplay import OutplayError
from outplay.cli import main
from outplay.files import length, read_records
from outplay.games import Othello
from tests.files.test_reading import BOARD, GGF, pipe, read, written

__all__ = ["read"]

WITH_PASS = "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"
BEFORE_PASS = "B[d3]W[c3]B[b3]W[b2]B[f5]W[a3]B[a1]W[c1]"
WIPE_OUT = "e6 f4 e3 f6 g5 d6 e7 f5 c5"  # the shortest game: Black has every disc
WIPE_OUT_CODES = [65, 46, 35, 66, 57, 64, 75, 56, 53]


def test_ggf_gives_the_moves_and_the_other_properties(read):
    first, second = read(GGF, Othello())
    assert (first.text, written(first), written(second)) == ("F5 d6", "f5 d6", "f5 f6")
    assert (first.tags["PB"], first.tags["RE"], second.line) == ("Café", "+2.00:r", 2)


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("2 (;GM[Othello]TY[s8]B[f5];)(;GM[Othello]TY[s8]B[d3];)", ["f5", "d3"]),
        (f"(;GM[Othello]{BEFORE_PASS}B[PA//0.1]W[e3];)", [WITH_PASS]),
        (f"(;GM[Othello]{BEFORE_PASS}W[e3];)", [WITH_PASS]),
        ("(;GM[Othello]TY[8k]KB[f5/2.0]KW[f5/-1.0]KM[0.5]B[f5];)", ["f5"]),
        ("(;GM[Othello]PB[a (b) ;) #1]\n\nB[f\n5/1.5]W\n[d6]\n;)", ["f5 d6"]),
        ("1. f5 d6\n(;GM[Othello]B[d3];) c4\nf5f6", ["f5 d6", "d3", "c4", "f5 f6"]),
        (
            "(;GM[Othello]B[e6]W[f4]B[e3]W[f6]B[g5]W[d6]B[e7]W[f5]B[c5]W[pass];)",
            [WIPE_OUT],
        ),
    ],
)
def test_ggf_as_programs_write_it(read, text, games):
    assert [written(record) for record in read(text, Othello())] == games


def test_a_ggf_board_sets_the_position_and_the_size(read):
    text = f"(;GM[Othello]BO[8 {BOARD.replace('X', '*')} O]W[d6];)\n"
    text += "(;GM[Othello]TY[4]BO[4\n----\n-O*-\n-*O-\n----\n*]B[a2];)"
    large, small = read(text, Othello())
    assert (large.text, str(large.game)) == (f"{BOARD} O; d6", str(Othello().after("f5d6")))
    assert str(small.game) == str(Othello(4).after("a2"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(;GM[Othello]B[f5]\nW[a1];)", 'line 2: move 2 ("a1"): a1 turns no disc'),
        ("(;GM[Othello]B[f5]B[d6];)", "is marked B, but White is to move"),
        ("(;GM[Othello]TY[8a]B[f5];)", "anti-Othello"),
        ("(;GM[Othello]TY[s10r20]B[f5];)", 'size is "10"'),
        ("(;GM[Othello]TY[6]B[e4];)", "needs a board, BO, of 6 by 6"),
        (f"(;GM[Othello]B[f5]BO[8 {BOARD} O];)", "comes before the moves"),
        ("(;GM[Othello]B[f5] d6 ;)", "is not a property"),
        ("(;GM[Othello]B[f5]", 'stops before its ";)"'),
        ("(;GM[Othello]B[f5]W[d", 'stops before its ";)"'),
    ],
)
@pytest.mark.parametrize("good", ["f5", "(;GM[Othello]B[f5];)", '[Event "a"] f5'])
def test_a_bad_ggf_game_is_named_and_the_next_is_read(read, text, message, good):
    bad, after = read(f"{text}\n{good}", Othello())
    assert bad.game is None and message in str(bad.error)
    assert written(after) == "f5"


def wthor(*games, count=None, size=8, puzzles=0):
    count = len(games) if count is None else count
    header = [20, 10, 10, 13, count, 0, 0, 0, 0, 0, 0xD1, 0x07, size, puzzles, 22, 0]
    return bytes(header) + b"".join(
        bytes([3, 0, 1, 1, 10, 0, 64, 40, *codes]).ljust(68, b"\0") for codes in games
    )


def test_wthor_gives_the_moves_the_result_and_the_players_numbers(read):
    short, passing = read(wthor(WIPE_OUT_CODES, [34, 33, 32, 22, 56, 31, 11, 13, 35]), Othello(6))
    assert (written(short), written(passing), passing.line) == (WIPE_OUT, WITH_PASS, 2)
    assert short.text == WIPE_OUT.replace(" ", "") and short.game.value()[0] == 64
    assert short.tags == {
        "Date": "2001",
        "EventNumber": "3",
        "BlackNumber": "257",
        "WhiteNumber": "10",
        "Result": "64-0",
        "TheoreticalResult": "40-24",
    }


def test_joined_wthor_files_may_trickle_through_a_pipe(monkeypatch):
    content = wthor([56], size=0) + wthor() + wthor([34])
    pipe(monkeypatch, (bytes([byte]) for byte in content))
    assert [(r.line, written(r)) for r in read_records("-", Othello())] == [(1, "f5"), (2, "d3")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wthor([56], [56, 11]), 'game 2: move 2 ("a1"): a1 turns no disc'),
        (wthor([56], [56, 0, 64]), "game 2: move 2 is stored as 0"),
        (wthor([56], [59]), "game 2: move 1 is stored as 59"),
        (wthor([56], [56])[:-1], "game 2: the file ends after 1 of its 2 games"),
        (wthor([56], count=200), "game 2: the file ends after 1 of its 200 games"),
        (wthor([56], [56], [56], count=1), "game 2: the file goes on past"),
    ],
)
def test_a_bad_wthor_game_is_named_by_its_number(read, content, message):
    good, bad = read(content, Othello())
    assert written(good) == "f5" and message in str(bad.error)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (wthor([56], size=10), "10x10 games"),
        (wthor([56], puzzles=1), "puzzles"),
        (bytes([20, 1, 1, 1, 0, 0, 0, 0, 1]) + bytes(7) + b"Somebody".ljust(20, b"\0"), "names"),
        (wthor()[:9], "too short"),
    ],
)
def test_the_other_wthor_files_are_named(read, content, kind):
    with pytest.raises(OutplayError, match=kind):
        read(content, Othello())


@pytest.mark.parametrize("content", [wthor([56, 64], [56, 66]), GGF.encode("utf-16")])
@pytest.mark.parametrize("piped", [False, True])
def test_the_command_reads_both(tmp_path, monkeypatch, capsys, content, piped):
    path = tmp_path / "games"
    path.write_bytes(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    file = "-" if piped else str(path)
    assert main(["search", "othello", "--file", file, "-d", "1", "--json", "--no-compile"]) == 0
    positions = [json.loads(line)["position"] for line in capsys.readouterr().out.splitlines()]
    assert [text.lower().replace(" ", "") for text in positions] == ["f5d6", "f5f6"]
    assert length(str(path), Othello()) == 2
