"""Text that is written for moves reads back as those moves, or is refused."""

import contextlib
import random

import pytest

from outplay import CHANCE, Game, IllegalMoveError, NotationError
from outplay.files import read_records
from outplay.game.notation import replay, shown, written
from outplay.games import Chess, ConnectFour


class Listed(Game):
    """Offers the same moves at every turn, and keeps those played."""

    def __init__(self, *offered):
        self.offered, self.played = offered, []

    def turn(self):
        return CHANCE if len(self.played) % 3 == 2 else 0

    def moves(self):
        return self.offered

    def perform(self, move):
        self.played.append(move)


class Named(Listed):
    def __init__(self, *names):
        super().__init__(*range(len(names)))
        self.names = names

    def format_move(self, move):
        return self.names[move]


AWKWARD = [
    *[
        "s1",
        "S1",
        "s 1",
        "1 12",
        "11 2",
        "112",
        "1",
        "2",
        "12",
        "1,2",
        "1, 2",
        "(1,2)",
        "(1)",
        "-1",
    ],
    *[
        "a",
        "b",
        "a b",
        "a;b",
        "a;",
        ";",
        " a",
        "",
        " ",
        "()",
        ")",
        "(a",
        "a\nb",
        "a\tb",
        "#1",
        "a #",
    ],
    *["pass", "Pass", "1.", "1-0", "+2", "moves", "position 1", "score", "sep=", '5"', '"a"', "%"],
    *["\x1b[31ma\x1b[0m", "\ud800", "é", "[a]", "{a}", "//", "a|", "1.0", "```", "4453", "0.5"],
]


def test_any_names_read_back_or_are_refused(tmp_path):
    luck, path, refused = random.Random(0), tmp_path / "line.txt", 0
    for _ in range(600):
        game = Named(*luck.choices(AWKWARD, k=luck.randint(1, 8)))
        for move, name in enumerate(game.names):
            if game.names.count(name) == 1:
                assert game.parse_move(name) == move
            with contextlib.suppress(NotationError, IllegalMoveError):
                assert game.after(name).played == [move] or not name
        moves = luck.choices(game.offered, k=luck.randint(1, 5))
        try:
            text = written(game, moves)
        except NotationError:
            refused += 1
            assert shown(game, moves).isprintable()
            continue
        assert game.after(text).played == moves
        path.write_text(text, encoding="utf-8")
        assert [record.error or record.moves for record in read_records(path, game)] == [moves]
    assert refused < 150


@pytest.mark.parametrize(
    "offered",
    [
        [((1, 2), (3, 4)), ((1,), (2, 3, 4)), (1, 2, 3, 4), (1, (2, 3), 4), ()],
        [[1, 2], [12], [[1], [2]], (1, 2), []],
        [1, True, 1.0, None, "none", -1],
        ["take 1", "take 11", "take", "1"],
        [3, 3, 4],
    ],
)
def test_the_usual_names_tell_moves_apart(offered):
    game = Listed(*offered)
    for moves in (offered, offered[::-1]):
        assert repr(game.after(written(game, moves)).played) == repr(moves)


def test_a_move_with_no_text_of_its_own_is_named_by_its_attributes():
    class Step:
        def __init__(self, start, end):
            self.start, self.end = start, end

    class Fresh(Listed):
        def moves(self):
            return [Step(0, end) for end in range(3)]

    assert written(Fresh(), [Step(0, 2), Step(0, 1)]) == "Step(0,2) Step(0,1)"
    assert [step.end for step in Fresh().after("Step(0,2) Step(0,1)").played] == [2, 1]


@pytest.mark.parametrize(
    ("game", "text"),
    [
        (Listed(1, "1"), "1"),
        (Named("x", "x"), "x"),
        (Named("Ab", "aB"), "ab"),
        (Named("1 12", "11 2"), "112"),
        (Named("a", "b", "a b"), "a b"),
        (Named("a", "a a"), "a " * 200),
    ],
)
def test_text_that_fits_several_moves_is_ambiguous(game, text):
    with pytest.raises(NotationError, match="ambiguous"):
        game.after(text)


@pytest.mark.parametrize(
    ("game", "text"), [(Named("11 2"), "1 12"), (Named("S0", "s1", "S1"), "s0")]
)
def test_an_illegal_move_is_not_taken_for_one_that_looks_like_it(game, text):
    with pytest.raises(IllegalMoveError):
        game.parse_move(text)


def test_one_loose_match_is_enough():
    assert Named("Take 2", "(a,b)").after("take2, TAKE 2; (A, B) (take 2)").played == [0, 0, 1, 0]


def test_a_parser_that_does_not_undo_the_names_stops_the_writing():
    class Shifted(Listed):
        def parse_move(self, text):
            return int(text) - 1

    with pytest.raises(NotationError, match="read as other moves"):
        written(Shifted(0, 1, 2), [1, 2])


def test_a_subclass_reads_the_names_that_it_gives():
    class FromZero(ConnectFour):
        def format_move(self, move):
            return str(move)

    class Algebraic(Chess):
        def format_move(self, move):
            return self.san(move)

    assert FromZero().parse_move("3") == 3
    assert replay(FromZero(), "336")[1] == [3, 3, 6]
    with pytest.raises(IllegalMoveError):
        FromZero().after("3333333")
    assert Algebraic().after("1. e4 e7e5").fen() == Chess().after("e4 e5").fen()
