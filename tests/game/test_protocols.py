"""A user's game gets all that a built-in one does from the optional `outplay_` methods."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import Picture
from outplay.cli.boards import Players
from outplay.files import length, read_records
from outplay.games import Othello
from outplay.play import agent, proofs
from outplay.searches.answers import Answer
from tests import strip_game
from tests.cli.test_commands import OTHELLO_START, run  # noqa: F401 (a fixture)
from tests.strip_game import Strip

PEOPLE = "--players human,human"


@pytest.fixture
def command(run):  # noqa: F811
    shutil.copy(strip_game.__file__, "strip.py")
    return lambda verb, rest, typed="": run(f"{verb} strip.py --no-compile {rest}", typed)


def shapes(game, kind):
    return ElementTree.fromstring(game._repr_svg_()).findall(f"{{*}}{kind}")


def drawn_as(picture):
    return type("Drawn", (Strip,), {"outplay_picture": lambda self: picture})()


def test_the_picture_is_what_print_shows():
    assert str(Strip().after("2 1")) == ". m s . .\n0 1 2 3 4\nSun (s) to move, 3 <free>"


def test_the_terminal_colours_each_players_pieces(command, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    _, out, _ = command("play", f"'2 1' {PEOPLE}")
    assert ". \x1b[33m\x1b[1mm\x1b[0m \x1b[31m\x1b[1ms\x1b[0m . .\n" in out


def test_symbols_redraw_the_pieces_and_name_the_players(command):
    _, out, _ = command("play", f"{PEOPLE} --symbols A,B", "2\n1\n3\n")
    assert ". . A . .\n0 1 2 3 4\nMoon (B) to move, 4 <free>" in out
    assert "game over, 2 <free>\nSun (A) wins." in out


def test_a_player_may_have_several_kinds_of_piece():
    game = drawn_as(Picture(["pPr", "xyz"], marks=("pPr", "xy")))
    assert Players(game, "a,@").draw(game) == "a A r\n@ y z\na to move"


def test_a_notebook_draws_the_picture():
    game = Strip().after("2 1")
    assert [disc.get("fill") for disc in shapes(game, "circle")] == ["silver", "gold"]
    assert shapes(game, "text")[-1].text == "Sun (s) to move, 3 <free>"


def test_a_board_may_be_slanted_or_chequered():
    game = drawn_as(Picture(["ab", "cd"], "xy", "12", slanted=True, board_colours=("red", "tan")))
    assert str(game) == "1 a b\n 2 c d\n    x y\nplayer 1 to move"
    cells = [(int(cell.get("x")), cell.get("fill")) for cell in shapes(game, "rect")]
    assert cells == [(24, "red"), (64, "tan"), (44, "tan"), (84, "red")]


def test_a_picture_needs_no_board():
    game = drawn_as(Picture([], note="12-30"))
    assert str(game) == shapes(game, "text")[0].text == "player 1 to move, 12-30"


@pytest.mark.parametrize("wrong", ["X . O", Picture([1, 2])])
def test_a_wrong_picture_names_the_method(wrong):
    with pytest.raises(outplay.GameError, match=r"Drawn\.outplay_picture\(\) must"):
        str(drawn_as(wrong))


def test_a_game_without_a_picture_keeps_its_own_text():
    class Board:
        def __str__(self):
            return "mine"

        def _repr_svg_(self):
            return "<svg/>"

    class Mixed(Nim, Board):
        pass

    assert str(game := Nim()) == repr(game) and game._repr_svg_() is None
    assert str(game := Mixed()) == Players(game).draw(game) == "mine"
    assert game._repr_svg_() == "<svg/>"


def test_a_subclass_that_overrides_str_is_drawn_by_it():
    class Framed(Othello):
        def __str__(self):
            return f"[{super().__str__()}]"

    players = Players(game := Framed(), "A,B")
    assert players.draw(game) == f"[{Othello()}]" and players.name(0) == "Black (A)"
    assert game._repr_svg_() == Othello()._repr_svg_()


def test_a_picture_beside_str_is_what_the_terminal_draws():
    class Both(Strip):
        def __str__(self):
            return "short"

        def outplay_picture(self):
            return Picture(["ab"])

    assert Players(Both()).draw(Both()) == "a b\nplayer 1 to move"


@pytest.mark.parametrize("position", ["=.ms..", "=..s..; 1", "2 1"])
def test_position_text_works_on_the_command_line(command, position):
    status, out, _ = command("solve", f"'{position}' --json")
    assert (status, json.loads(out)["move"], json.loads(out)["plies"]) == (0, "3", 1)


@pytest.mark.parametrize(
    ("position", "reason"), [("=.s", "a board has five cells"), ("=..z..", "is not a position")]
)
def test_a_bad_board_is_bad_input(command, position, reason):
    status, _, err = command("solve", position)
    assert status == 2 and reason in err


def test_a_game_resumes_from_its_own_board(command):
    _, out, _ = command("play", f"=..s.. {PEOPLE}", "1\n")
    assert "Resume with: outplay play strip.py '=..s..; 1'" in out


def test_a_list_may_hold_position_text(command):
    status, out, err = command("solve", "--file - --json", "=.ms..\n=..z..\n2 1\n")
    assert [json.loads(line)["move"] for line in out.splitlines()] == ["3", "3"]
    assert status == 2 and "standard input, line 2" in err


def test_a_games_own_position_text_is_not_taken_for_another_games(tmp_path):
    class Reversed(Strip):
        def outplay_position(self, text):
            return self, ""

    (path := tmp_path / "list").write_text(OTHELLO_START)
    assert next(read_records(path, Reversed())).error is None
    assert next(read_records(path, Strip())).error


def test_a_games_own_format_is_read_through_file(command):
    Path("some").write_text("<strips>\nfirst: =.ms..\n=s....\nlast: =..s..; 3\n")
    status, out, err = command("solve", "--file some --json")
    assert [json.loads(line)["position"] for line in out.splitlines()] == ["=.ms..", "=..s..; 3"]
    assert (status, err) == (2, "outplay: some, line 3: a strip needs a name\n")
    *_, last = read_records("some", Strip())
    assert (last.start.cells, last.moves, last.tags) == ([0, 0, 1, 0, 0], [3], {"Name": "last"})


def test_a_games_own_binary_format_is_counted_in_games(command):
    Path("packed").write_bytes(b"\0STRIP.ms....s")
    _, out, err = command("solve", "--file packed --json")
    assert json.loads(out)["move"] == "3" and "packed, game 2: a board has five cells" in err
    assert length("packed", Strip()) == 2


def test_a_line_that_is_too_long_stops_a_games_own_reader(tmp_path):
    (path := tmp_path / "long").write_text("<strips>\n" + "s" * 1_000_001)
    with pytest.raises(outplay.OutplayError, match="line 2: this line is longer"):
        read_records(path, Strip())


@pytest.mark.parametrize("method", ["outplay_position", "outplay_read_file"])
def test_a_wrong_answer_names_the_method(tmp_path, method):
    (path := tmp_path / "list").write_text("2 1\n")
    wrong = type("Wrong", (Strip,), {method: lambda self, _: [self]})
    with pytest.raises(outplay.GameError, match=rf"Wrong\.{method}\(\) must"):
        read_records(path, wrong())


@pytest.mark.parametrize(("reach", "seconds", "tried"), [(5, 1, True), (3, 1, False), (3, 2, True)])
def test_play_tries_a_proof_only_within_the_games_reach(
    command, monkeypatch, reach, seconds, tried
):
    tries, solve = [], proofs.solve
    monkeypatch.setattr(proofs, "solve", lambda *given: tries.append(1) or solve(*given))
    monkeypatch.setattr(proofs, "perfected", lambda call, found, searched: found)
    guessing = SimpleNamespace(go_on=lambda: Answer(0, 0, outplay.Score(None, 0), False, 1))
    monkeypatch.setattr(agent.Agent, "_search", lambda *_: guessing)
    command("play", f"--players computer,human --set reach={reach} --time {seconds}")
    assert bool(tries) == tried


def test_a_games_own_names_are_left_alone(tmp_path):
    names = "picture _picture position parse_position read_file proof_in_reach play_position"
    game = type("Busy", (Nim,), {name: lambda *_: 1 / 0 for name in names.split()})()
    (path := tmp_path / "list").write_text("1 2\n")
    outplay.check(game, games=1)
    assert Players(game).draw(game) == Players(Nim()).draw(Nim())
    assert next(read_records(path, game)).moves == [1, 2]


def test_check_catches_a_misspelt_protocol():
    game = type("Slip", (Nim,), {"outplay_pictures": lambda self: None})()
    with pytest.raises(outplay.GameError, match="meant to be outplay_picture,"):
        outplay.check(game, games=1)
