"""A book gives the answers of plain minimax, without a search."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from docs.examples.positions import child
from outplay import Book, Engine, OutplayError
from outplay.games import ConnectFour, Kalah, TicTacToe
from outplay.naive import minimax
from tests.storage.book_games import Heaps, Ring, Scramble, exactly, within


def plain(book=None):
    return Engine(table_mb=1, compiled=False, book=book)


def built(path, root, plies):
    return Book(path).build(root, plies=plies, engine=plain())


def assert_answers_as_minimax(path, root, plies):
    engine, unaided = plain(path), plain()
    for game in within(root, plies):
        result, expected = engine.solve(game), minimax(game)
        assert exactly(result.score) == exactly(expected.score)
        assert result.exact and result.nodes == 0
        assert result.values == expected.values
        scores, searched = engine.analyse(game), unaided.analyse(game)
        assert [(m, exactly(s)) for m, s in scores.items()] == [
            (m, exactly(s)) for m, s in searched.items()
        ]
        assert not scores or scores[result.move] == result.score


@pytest.mark.parametrize(
    ("root", "plies"),
    [
        (Heaps(), 2),
        (Kalah(2, 2), 3),
        (Kalah(2, 3), 0),
        (TicTacToe().after("5 1 9 3"), 2),
        (TicTacToe().after("1 4 2 5 3"), 2),
        (Ring(), 3),
        (Ring((1, 2, 5), 6), 2),
    ],
)
def test_every_position_and_move_up_to_the_edge_is_answered(tmp_path, root, plies):
    built(tmp_path / "book", root, plies)
    assert_answers_as_minimax(tmp_path / "book", root, plies)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 100), st.integers(1, 3), st.booleans(), st.booleans(), st.integers(0, 2))
def test_any_kind_of_game(tmp_path_factory, seed, players, opposed, quickest, plies):
    path, start = (
        tmp_path_factory.mktemp("any") / "book",
        Scramble(seed, players, opposed, quickest),
    )
    built(path, root := child(start, 0), plies)
    assert_answers_as_minimax(path, root, plies)
    result, expected = plain(path).solve(start), minimax(start)
    assert (exactly(result.score), result.values) == (exactly(expected.score), expected.values)


def test_tic_tac_toe_has_its_known_number_of_positions(tmp_path):
    book = Book(tmp_path / "book")
    assert len(book) == 0
    assert len(book.build(TicTacToe(), plies=2)) == 1 + 9 + 72
    assert len(book.build(TicTacToe(), plies=20)) == 5478
    assert Engine(book=book).solve(TicTacToe()).score.outcome == "draw"


def test_symmetric_positions_are_solved_once(tmp_path, monkeypatch):
    from outplay.storage.books import builder

    solve, asked = builder._solve, []
    monkeypatch.setattr(builder, "_solve", lambda e, games: asked.extend(games) or solve(e, games))
    Book(tmp_path / "book").build(TicTacToe(), plies=1)
    assert len(asked) == 12  # of 72 ways to play two moves


def test_a_search_from_before_the_root_uses_the_book(tmp_path):
    start = ConnectFour(5, 4)
    Book(tmp_path / "book").build(start.after("33"), plies=1)
    for game in (start, start.after("3")):
        aided, unaided = Engine(book=tmp_path / "book"), Engine()
        assert exactly(aided.solve(game).score) == exactly(unaided.solve(game).score)
        assert aided.analyse(game) == unaided.analyse(game)
    Book(tmp_path / "won").build(Heaps(9, 7).after("(0,2)"), plies=0, engine=plain())
    result = plain(tmp_path / "won").solve(Heaps(9, 7), weak=True)
    assert (result.move, result.score.outcome, result.nodes) == ((0, 2), "win", 0)


def test_a_depth_still_scores_as_minimax_does(tmp_path):
    engine = plain(built(tmp_path / "book", Kalah(2, 3), 3))
    for depth in (1, 2, 3):
        found = engine.search(Kalah(2, 3), depth=depth)
        assert exactly(found.score) == exactly(minimax(Kalah(2, 3), depth).score)
    timed = engine.search(Kalah(2, 3), time=60)
    assert timed.exact and timed.nodes == 0


def test_seeds_weak_solves_lines_and_batches(tmp_path):
    engine = Engine(book=Book(tmp_path / "book").build(TicTacToe(), plies=2))
    replies = {engine.solve(TicTacToe().after("5"), seed=seed).move for seed in range(40)}
    assert replies == {0, 2, 6, 8}
    won = TicTacToe().after("5 2")
    assert exactly(engine.solve(won, weak=True).score) == ("win", None, None)
    assert len(engine.solve(won).pv) == 5
    games = [won, won.after("1 9"), TicTacToe().after("1 4 2 5 3"), won]
    results = engine.solve_many(games)
    assert [r.score for r in results] == [minimax(game).score for game in games]
    assert results[0].nodes == results[3].nodes == 0


def test_progress_counts_what_is_saved_and_a_second_build_does_nothing(tmp_path):
    path, seen = tmp_path / "book", []
    Book(path).build(TicTacToe(), plies=2, progress=lambda *n: seen.append((*n, len(Book(path)))))
    assert seen[0] == (0, 82, 0) and seen[-1] == (82, 82, 82)
    assert all(done == saved for done, _, saved in seen)
    before = path.read_bytes()
    Book(path).build(TicTacToe(), plies=1)
    assert path.read_bytes() == before


def test_speed_hooks_leave_no_mark_on_the_file(tmp_path):
    class Bare(Kalah):
        table_key = score_bounds = None

    contents = []
    for kind in (Kalah, Bare):
        built(tmp_path / kind.__name__, kind(3, 2), 3)
        with closing(sqlite3.connect(tmp_path / kind.__name__)) as file:
            contents.append(file.execute("SELECT line, moves FROM positions ORDER BY 1").fetchall())
    assert contents[0] == contents[1]
    assert plain(tmp_path / "Kalah").solve(Bare(3, 2).after("1")).nodes == 0


@pytest.mark.parametrize(
    "misuse",
    [
        lambda path: Book(None),
        lambda path: Book(path.parent),
        lambda path: Engine(book=path),
        lambda path: Book(path / "nowhere").build(Heaps(), plies=1),
        lambda path: Book(path).build(Heaps, plies=1),
        lambda path: Book(path).build(Heaps(), plies=-1),
        lambda path: Book(path).build(Heaps(), plies=1, progress=True),
    ],
)
def test_bad_arguments_are_refused_before_a_file_is_made(tmp_path, misuse):
    with pytest.raises(OutplayError):
        misuse(tmp_path / "book")
    assert not list(tmp_path.iterdir())


def test_the_command_builds_a_book_and_refuses_one_for_another_game(tmp_path, capsys):
    from outplay.cli import main

    path = str(tmp_path / "book")
    assert main(["book", "tictactoe", path, "--from", "5 2", "--plies", "1", "--json"]) == 0
    fields = json.loads(capsys.readouterr().out)
    assert (fields["positions"], fields["outcome"], fields["plies"]) == (8, "win", 5)
    assert main(["book", "kalah", path, "--plies", "1"]) == 2
    assert "another game" in capsys.readouterr().err


def test_importing_the_library_loads_neither_sqlite_nor_dask():
    code = f"import sys, {outplay.__name__}; print({{'sqlite3', 'dask'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
