"""`outplay play`, with its input scripted."""

import inspect
import re

import pytest

from docs.examples.azul import Azul
from outplay import Player, naive
from outplay.games import TicTacToe
from tests.cli.test_commands import NIM, OTHELLO_START, run  # noqa: F401 (a fixture)

PEOPLE = "--players human,human"


@pytest.fixture
def play(run):  # noqa: F811
    def play(words, typed=""):
        status, out, err = run(f"play {words}", typed.replace(" ", "\n") + "\n")
        assert (status, err) == (0, "")
        return out

    return play


def moves(out):
    return re.search("^Moves: (.*)", out, re.M)[1]


def test_dice_are_rolled_undone_and_kept_for_resuming(play):
    out = play(f"pig {PEOPLE} --seed 3", "hold roll undo roll quit")
    assert out.count("chance gives") == 2
    assert re.fullmatch("hold roll [1-6]", moves(out))
    assert re.search(r"player \d wins", play("pig --set goal=9 --players easy,hard --seed 1"))


def test_two_people_play_with_their_own_symbols(play):
    out = play(f"tictactoe {PEOPLE} --symbols [,@", "1 4 2 5 3")
    assert out.endswith("[ [ [\n@ @ 6\n7 8 9\ngame over\n[ wins.\nMoves: 1 4 2 5 3\n")


def test_wide_symbols_keep_the_columns_straight(play):
    assert "猫 犬  3\n 4  5  6\n" in play(f"tictactoe 12 {PEOPLE} --symbols 猫犬")


def test_a_typo_asks_again(play):
    out = play(f"tictactoe {PEOPLE}", "5 five 5 10  1")
    assert out.count("Try again") == 3 and moves(out) == "5 1"


def test_a_hint_finds_the_win_and_plays_nothing(play):
    out = play("tictactoe 1425 --time 60", "hint moves")
    assert "Hint: 3 (win in 1)" in out and "Legal moves: 3 6 7 8 9" in out
    assert moves(out) == "1 4 2 5"


def test_undo_takes_back_the_reply_too(play):
    out = play("tictactoe", "5 undo undo")
    assert moves(out) == "none" and out.count("no move to undo") == 1


@pytest.mark.parametrize(
    ("words", "before", "after"),
    [
        ("connect4 --set width=12 --symbols A,B", "12 1", "11"),
        (f"othello '{OTHELLO_START}'", "f5", "d6"),
        ("checkers W:W30,K10:B1,K32", "30-25", "32-27"),
        ("kalah 3", "6", "1"),
        ("chess '7k/8/5K2/8/8/8/8/R7 w - - moves f6g6'", "h8g8", "a1a2"),
    ],
)
def test_the_printed_command_resumes_the_game(play, words, before, after):
    resume = play(f"{words} {PEOPLE}", f"{before} quit").split("Resume with: outplay play ")[1]
    whole = play(f"{words} {PEOPLE}", f"{before} {after}")
    assert play(resume, after).split("\n\n")[-1] == whole.split("\n\n")[-1]
    assert moves(whole).endswith(f"{before} {after}")


def test_computers_at_full_strength_draw_by_different_routes(play):
    games = [play(f"tictactoe -p computer,computer --time 60 --seed {n}") for n in range(6)]
    assert all("Draw." in out for out in games) and len(set(map(moves, games))) > 2
    assert play("tictactoe -p computer,computer --time 60 --seed 0") == games[0]


@pytest.mark.parametrize("seat", [0, 1])
def test_full_strength_never_loses_at_tic_tac_toe(seat):
    computer = Player(60, table_mb=1, seed=seat)

    def worst(game):
        if game.is_over():
            return game.value()[seat]
        own = game.turn() == seat
        choices = [computer.choose(game).move] if own else game.moves()
        return min(worst(game.after(str(move + 1))) for move in choices)

    assert worst(TicTacToe()) == 0


def test_the_easy_level_makes_mistakes():
    game, computer = TicTacToe().after("1425"), Player(60, level="easy", table_mb=1, seed=1)
    chosen = [computer.choose(game).move for _ in range(40)]
    assert 20 < chosen.count(naive.minimax(game).move) < 40


def test_three_players_take_turns(play):
    size = "--set width=4 --set height=4 --set k=3 --set players=3"
    out = play(f"mnk {size} -p easy,human,medium --no-compile", "quit")
    assert "X plays" in out and "O> " in out and "Y plays" not in out


def test_a_forced_pass_is_played_and_the_margin_is_given(play):
    out = play(f"othello 'OX-- OOO- OOOO OOOO X' {PEOPLE}", "c1")
    assert "Black (X) passes" in out and "White (O) wins by 16." in out


def test_a_third_occurrence_is_a_draw(play):
    out = play(f"checkers B:WK32:BK1 {PEOPLE}", " ".join(["1-5 32-28 5-1 28-32"] * 3))
    assert "Draw by repetition." in out and len(moves(out).split()) == 8


def test_a_game_that_does_not_draw_itself_shows_its_state(play, tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    out = play("nim.py --set stones=4 --time 60", "1")
    assert "stones = 3" in out and "player 2 plays 3" in out and "player 2 wins." in out


def test_a_mistyped_command_gets_a_suggestion(play):
    assert "Try again: did you mean hint?" in play("tictactoe", "hnit")


def test_a_game_that_is_dealt_anew_gets_no_command_to_resume_it(run, tmp_path):  # noqa: F811
    (tmp_path / "dealt.py").write_text(
        "import uuid\nfrom outplay.games import TicTacToe\n"
        "class Dealt(TicTacToe):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.deck = uuid.uuid4().int\n"
    )
    _, out, err = run(f"play {tmp_path / 'dealt.py'}:Dealt {PEOPLE}", "5\nquit\n")
    assert out.endswith("Moves: 5\n") and "another self.deck" in err


def test_a_deal_takes_a_line_and_a_long_move_is_typed_by_its_number(play):
    out = play(f"{inspect.getfile(Azul)} -p human,human,human --seed 1", "2 quit")
    first = out.partition("player 1> ")[0]
    assert first.count("chance gives") == 1 and len(first.splitlines()) < 110
    assert sum(map(int, re.findall(r"(\d+) times", first))) in range(26, 29)
    assert moves(out).endswith(re.search(r" 2\) (\S+)", first)[1])


def test_a_number_is_no_move_until_the_numbers_have_been_shown(play):
    out = play(f"othello {PEOPLE}", "1 moves 1 1")
    assert out.count("Try again") == 2 and moves(out) == re.search(r"1\) (\w+)", out)[1]
